// This page follows the last answer, so "Hand in" can appear under a finger that is still tapping.

import { startLooking } from "./pace.js";

const tooEarly = startLooking();
document.querySelector("#hand-in button")?.addEventListener("click", (event) => tooEarly() && event.preventDefault());
