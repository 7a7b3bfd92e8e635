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
