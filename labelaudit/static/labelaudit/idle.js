// Where sessions end after an idle time: typing counts as activity, and a page whose session has ended is
// covered but kept, so that what was entered can be sent after signing in again.

const cover = document.getElementById("idle");
const { address, account, seconds } = cover.dataset;
const REPORT_EVERY_MS = Math.min(30000, seconds * 50);
const RETRY_MS = 3000;

// Early by the server's slack. A time and not a timer, since timers stand still while a laptop sleeps.
let checkAt = Date.now() + seconds * 950;
let reportedAt = Date.now();
let unreported = false;
let asking = false;

async function ask(active) {
  asking = true;
  checkAt = Date.now() + RETRY_MS;
  let session = null;
  try {
    const options = { redirect: "manual", signal: AbortSignal.timeout(20000) };
    const response = await fetch(address, { ...options, headers: active ? {} : { "X-Idle": "1" } });
    if (response.ok) session = await response.json();
    else if (response.type !== "opaqueredirect") return;
  } catch {
    return; // whoever is offline is told so when they send something
  } finally {
    asking = false;
  }
  if (String(session?.account) !== account) return cover.open || cover.showModal();
  for (const input of document.querySelectorAll("[name=csrfmiddlewaretoken]")) input.value = session.token;
  checkAt = Date.now() + session.seconds * 1000;
  cover.close();
}

function tick() {
  if (asking) return;
  if (unreported && Date.now() - reportedAt > REPORT_EVERY_MS) {
    [unreported, reportedAt] = [false, Date.now()];
    ask(true);
  } else if (Date.now() >= checkAt) ask(false);
}

for (const type of ["keydown", "pointerdown", "wheel"]) {
  document.addEventListener(type, () => cover.open || ((unreported = true), tick()), { capture: true, passive: true });
}
// Another tab may have signed out, or in again.
addEventListener("focus", () => asking || ask(false));
// Keeps the page's own shortcuts from answering behind the cover, and Escape from lifting it.
cover.addEventListener("keydown", (event) => {
  event.stopPropagation();
  if (event.key === "Escape") event.preventDefault();
});
cover.addEventListener("cancel", (event) => event.preventDefault());
setInterval(tick, 500);
