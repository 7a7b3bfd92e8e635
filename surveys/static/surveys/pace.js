// The second half of a double tap or a bouncing key must not land on a page that nobody has seen yet.

const AFTER_INPUT_MS = 500;
const AFTER_SHOWING_MS = 200;

let lastInput = 0; // what loaded this page

export const noteInput = () => (lastInput = performance.now());

// Call it when something new is on screen. The function that it returns says whether input is too early.
export function startLooking() {
  const ready = Math.max(lastInput + AFTER_INPUT_MS, performance.now() + AFTER_SHOWING_MS);
  return () => performance.now() < ready;
}

// Nor may it answer the next question of the same item. Another key, or a tap elsewhere, counts at once.
const SAME_KEY_MS = 250;
const SAME_SPOT_PX = 24;

let latest; // key press or touch
let answeredBy;

const isEcho = (event, ms) => answeredBy?.type === event.type && performance.now() - answeredBy.time < ms;
const remember = ({ type, key, clientX, clientY }) => (latest = { type, key, clientX, clientY, time: performance.now() });

export const noteAnswer = () => (answeredBy = latest);

function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onKey(event) {
  if (isEcho(event, SAME_KEY_MS) && event.key === answeredBy.key) ignore(event);
  else remember(event);
}

// The next question may have scrolled under the finger.
function onClick(event) {
  if (!event.detail) return; // made by a key
  const isNear = () => Math.hypot(event.clientX - answeredBy.clientX, event.clientY - answeredBy.clientY) < SAME_SPOT_PX;
  if (event.target.type === "radio" && isEcho(event, AFTER_INPUT_MS) && isNear()) ignore(event);
  else remember(event);
}

addEventListener("keydown", onKey, { capture: true });
addEventListener("click", onClick, { capture: true });
