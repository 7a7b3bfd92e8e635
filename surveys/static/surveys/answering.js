// One click or key saves an answer and shows the next item. Without this script the form still posts.

import { noteAnswer, noteInput, startLooking } from "./pace.js";
import { focusSearch, prepareSearch } from "./search.js";
import { fetchPage, sendAnswer } from "./sending.js";

const page = document.getElementById("item");
const byId = (id) => document.getElementById(id);

let form; // of the item on screen
let questions, active; // the active one takes the keys
let pending; // those not yet answered in this viewing
let leaving; // the next page is on its way
let tooEarly, submission, revision, savedRevision, shownMs, visibleSince;
let arrowHeld = false;

const unsaved = () => revision !== savedRevision;
const isComplete = () => questions.every((question) => question.querySelector(":checked"));

function begin() {
  form = page.querySelector("form");
  questions = [...form.querySelectorAll("fieldset")];
  pending = [...questions];
  leaving = false;
  tooEarly = startLooking();
  submission = randomId();
  revision = savedRevision = shownMs = 0;
  visibleSince = document.hidden ? null : performance.now();
  activate(questions[0]);
  prepareSearch();
}

function activate(question) {
  active = question;
  for (const each of questions) each.classList.toggle("active", each === active);
  if (questions.some((each) => each !== active && each.contains(document.activeElement))) active.focus();
}

function reopenQuestion() {
  const last = questions.findLast((question) => !pending.includes(question));
  if (!last) return;
  pending.unshift(last);
  activate(last);
}

// Time in another tab, or with the phone locked, is not time spent on the item.
function countTime() {
  if (visibleSince !== null) shownMs += performance.now() - visibleSince;
  visibleSince = document.hidden ? null : performance.now();
}

// crypto.randomUUID needs HTTPS, which a clinic's own network may lack.
const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

async function save() {
  countTime();
  const [sent, sentRevision, answer] = [form, revision, new FormData(form)];
  answer.set("submission", submission);
  answer.set("revision", revision);
  answer.set("seconds", (shownMs / 1000).toFixed(2));
  const reply = await sendAnswer(form.action, answer);
  if (sent === form && !reply.reason) savedRevision = Math.max(savedRevision, sentRevision);
  return reply;
}

// A change to an answered item is saved where it is made, as the expert may leave by any way.
async function saveInPlace() {
  if (leaving || !unsaved() || !isComplete()) return;
  const sent = form;
  const reply = await save();
  if (sent !== form || leaving) return;
  if (reply.reason) return showTrouble("Not saved.", reply);
  byId("not-saved").hidden = true;
  byId("saved").textContent = "✓ Your change is saved.";
}

// Go to `address`, or to the next unanswered item.
async function leave(address) {
  if (leaving) return;
  const saves = !address || (unsaved() && isComplete());
  if (!saves && unsaved() && !confirm("This item is not fully answered, so nothing on it is saved. Leave it?")) return;
  noteInput();
  setLeaving(true);
  let reply = saves ? await save() : {};
  if (reply.reason) return showTrouble("Not saved.", reply);
  if (address) reply = await fetchPage(address);
  if (reply.reason) return showTrouble("Still on this item.", reply, false);
  savedRevision = revision;
  if (!reply.html) return location.assign(reply.address);
  page.innerHTML = reply.html;
  history.pushState(null, "", reply.address);
  begin();
  if (scrollY > 0) page.scrollIntoView();
  page.querySelector("h1").focus({ preventScroll: true });
  focusSearch(active);
}

function setLeaving(value) {
  leaving = form.elements.note.readOnly = value;
  form.classList.toggle("sending", value);
}

function showTrouble(trouble, { reason, signedOut, outdated }, canSend = !outdated) {
  setLeaving(false);
  if (outdated) savedRevision = revision; // nothing here can be saved any more
  byId("trouble").textContent = trouble;
  byId("reason").textContent = reason;
  byId("sign-in").hidden = !signedOut;
  byId("reload").hidden = !outdated;
  byId("send-again").hidden = !canSend;
  byId("not-saved").hidden = false;
  byId(outdated ? "reload" : "send-again").focus();
}

function choose(radio) {
  const question = radio.closest("fieldset");
  pending = pending.filter((each) => each !== question);
  // After the browser's own input event.
  if (!pending.length) return setTimeout(() => form.requestSubmit());
  noteAnswer();
  activate(pending.find((each) => questions.indexOf(each) > questions.indexOf(question)) ?? pending[0]);
  active.scrollIntoView({ block: "nearest" });
  setTimeout(() => focusSearch(active));
  setTimeout(saveInPlace);
}

page.addEventListener("submit", (event) => {
  event.preventDefault();
  leave();
});

page.addEventListener("input", (event) => form.contains(event.target) && event.target.name && (revision += 1));
page.addEventListener("change", (event) => event.target === form.elements.note && saveInPlace());
page.addEventListener("focusin", (event) => {
  const question = event.target.closest("fieldset");
  if (question) activate(question);
});

page.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-move]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (!tooEarly()) leave(link.href);
  }
  if (event.target.type !== "radio") return;
  if (leaving || tooEarly()) return event.preventDefault();
  if (!arrowHeld) choose(event.target); // browsers report moving through the choices as clicks
});

document.addEventListener("keydown", (event) => {
  arrowHeld = event.key.startsWith("Arrow");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === form.elements.note || event.target.closest(".search")) {
    if (event.key === "Escape") page.querySelector("h1").focus({ preventScroll: true });
    return;
  }
  const key = event.key.toLowerCase();
  if (key === "backspace") return reopenQuestion();
  if (key === "/" && active.querySelector(".search")) {
    event.preventDefault();
    return active.querySelector(".search input").focus();
  }
  if (key === " " && event.target.type === "radio" && event.target.checked) {
    event.preventDefault(); // browsers ignore the space bar on a choice that the arrows have selected
    return event.target.click();
  }
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const target = active.querySelector(selector) ?? form.querySelector(`a${selector}`);
  const saves = key === "enter" && !event.target.closest("a, button, summary");
  if (!target && !saves && key !== "n") return;
  event.preventDefault();
  if (event.repeat || leaving) return;
  if (target) target.click();
  else if (saves) tooEarly() || form.requestSubmit();
  else {
    form.querySelector(".note").open = true;
    form.elements.note.focus();
  }
});

for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (arrowHeld = false));
document.addEventListener("visibilitychange", () => {
  countTime();
  if (document.hidden) saveInPlace();
});
addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
addEventListener("popstate", () => location.pathname !== new URL(form.action).pathname && location.reload());
addEventListener("pageshow", (event) => event.persisted && location.reload());

begin();
focusSearch(active);
