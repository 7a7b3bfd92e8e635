// Keeps "Experts see it" in step with a column's role, and sums up the roles beside the button.

const list = document.querySelector(".column-list");
const images = document.querySelector("[name=images]");
const roleOf = (line) => line.querySelector("select").value;
const setRole = (line, role) => (line.querySelector("select").value = role);
const isFeature = (line) => ["number", "category", "text"].includes(roleOf(line));

function summarise() {
  const lines = [...list.children];
  const labels = lines.filter((line) => roleOf(line) === "label").map((line) => line.dataset.name);
  const features = lines.filter(isFeature).reduce((sum, line) => sum + Number(line.dataset.columns), 0);
  const own = lines.some((line) => roleOf(line) === "probability");
  const inputs = features || !images.checked ? [`${features} feature${features === 1 ? "" : "s"}`] : [];
  if (images.checked) inputs.push("images");
  document.getElementById("role-summary").textContent = labels.length
    ? `Audits ${labels.join(", ")} with ${own ? "your model" : inputs.join(" and ")}`
    : "Choose a label to audit";
}

// After `p_cat` or `cat_prob`, the columns named alike follow: a model can have hundreds.
function markSiblings(line) {
  const others = [...list.children].filter((other) => other !== line);
  if (others.some((other) => roleOf(other) === "probability")) return;
  const { name } = line.dataset;
  const [start] = name.match(/^\D+?(?:[_ .:(-]|(?=\d))/) ?? [];
  const [end] = name.match(/[_ .][^_ .]+$/) ?? [];
  const rangeOf = (each) => each.querySelector(".if-probability")?.dataset ?? {};
  const top = rangeOf(line).high > 1 ? 100 : 1;
  const open = others.filter((other) => rangeOf(other).low >= 0 && rangeOf(other).high <= top && roleOf(other) !== "label");
  const alike = open.filter((other) => other.dataset.name.startsWith(start ?? name));
  for (const other of alike.length ? alike : open.filter((each) => each.dataset.name.endsWith(end ?? name))) {
    setRole(other, "probability");
  }
}

list.addEventListener("change", (event) => {
  if (!event.target.name.startsWith("role-")) return;
  const line = event.target.closest("li");
  const shown = line.querySelector("[type=checkbox]");
  shown.checked = isFeature(line) && shown.defaultChecked;
  if (roleOf(line) === "probability") {
    markSiblings(line);
    for (const split of [...list.children].filter((each) => roleOf(each) === "split")) setRole(split, "test_split");
  }
  summarise();
});
images.addEventListener("change", summarise);
summarise();
