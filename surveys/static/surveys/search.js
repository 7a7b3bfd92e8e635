// A long list of choices narrows as the expert types. Enter takes the marked one. Without this script it scrolls.

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_]+/g, " ").trim();
const isField = (element) => element.matches?.(".search input");
const listOf = (field) => field.closest("fieldset").querySelector(".options");
const marked = (field) => listOf(field).querySelector(".marked");
const LAST = 9;
const matches = new WeakMap(); // of a field: its matching choices, best first

function mark(field, label) {
  marked(field)?.classList.remove("marked");
  label?.classList.add("marked");
  label?.scrollIntoView({ block: "nearest" });
  const count = matches.get(field).length;
  const found = count ? `${count} choice${count === 1 ? "" : "s"}` : "Nothing matches";
  field.nextElementSibling.textContent = label ? `${found}. Enter takes “${label.dataset.text}”` : found;
}

function narrow(field) {
  const query = plain(field.value);
  const labels = [...listOf(field).children];
  const last = labels.at(-1); // "Cannot assess" never leaves
  const ranks = new Map();
  for (const label of labels) {
    const text = plain(label.dataset.text);
    const hasAll = (before, after) => query.split(" ").every((word) => ` ${text} `.includes(before + word + after));
    const rank = [text === query, hasAll(" ", " "), text.startsWith(query), hasAll(" ", ""), hasAll("", "")].indexOf(true);
    if (rank >= 0) ranks.set(label, label === last ? LAST : rank);
    label.hidden = rank < 0 && label !== last;
    label.style.order = label === last ? LAST : rank;
  }
  matches.set(field, [...ranks.keys()].sort((one, other) => ranks.get(one) - ranks.get(other)));
  listOf(field).scrollTop = 0;
  mark(field, query ? matches.get(field)[0] : null);
}

// Shows the fields, which are of no use without this script, and any choice that was made earlier.
export function prepareSearch() {
  for (const field of document.querySelectorAll(".search input")) {
    field.parentElement.hidden = false;
    narrow(field);
    const chosen = listOf(field).querySelector(":checked")?.parentElement;
    if (chosen) listOf(field).scrollTop = chosen.offsetTop;
  }
}

// On a phone that would cover the item with a keyboard.
export function focusSearch(question) {
  if (matchMedia("(hover: hover)").matches) question.querySelector(".search input")?.focus({ preventScroll: true });
}

document.addEventListener("input", (event) => isField(event.target) && narrow(event.target));

document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!isField(field) || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step && event.key !== "Enter") return;
  event.preventDefault();
  const found = matches.get(field);
  if (step) mark(field, found[Math.max(0, Math.min(found.length - 1, found.indexOf(marked(field)) + step))]);
  else if (!event.repeat) marked(field)?.querySelector("input").click();
});

// A phone's keyboard would hide the list, so the form moves up until the next tap on anything else.
// It moves on the click and not on focus, or the same tap would land on whatever slid under the finger.
document.addEventListener("click", (event) => {
  if (isField(event.target)) event.target.form.classList.add("searching");
  else if (!event.target.closest(".search")) document.querySelector(".searching")?.classList.remove("searching");
});

prepareSearch();
