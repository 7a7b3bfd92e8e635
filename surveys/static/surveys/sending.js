// Talks to the server. Each resolves to the next page, {address, html}, or to what went wrong, {reason}.

const TIMEOUT_MS = 20000;
const SIGNED_OUT = { reason: "You have been signed out. Sign in, come back to this tab and send again.", signedOut: true };
const NO_CONNECTION = { reason: "The server could not be reached. Check your connection and try again." };
const NOT_YOURS = { reason: "This survey has been deleted, or someone else is signed in." };
const SERVER_FAULT = { reason: "The server had a problem. Wait a moment and try again." };
const AS_JSON = { Accept: "application/json" };

const request = (address, options) =>
  fetch(address, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS), ...options });

// With keepalive, an answer still arrives if the page is closed meanwhile.
const post = (address, body) => request(address, { method: "POST", body, headers: AS_JSON, keepalive: true });

const isJson = (response) => response.headers.get("Content-Type") === "application/json";

// Signing in again changes the CSRF token, so the one on this page has gone stale.
async function postWithFreshToken(address, answer) {
  const page = await request(document.getElementById("sign-in").href); // the inbox
  if (!page.ok) return page;
  const fresh = new DOMParser().parseFromString(await page.text(), "text/html");
  answer.set("csrfmiddlewaretoken", fresh.querySelector("[name=csrfmiddlewaretoken]").value);
  return post(address, answer);
}

export async function sendAnswer(address, form) {
  const answer = new URLSearchParams(form);
  try {
    let response = await post(address, answer);
    if (response.status === 403) response = await postWithFreshToken(address, answer);
    if (response.type === "opaqueredirect") return SIGNED_OUT;
    if (isJson(response)) return { ...(await response.json()), outdated: response.status === 409 };
    return [403, 404].includes(response.status) ? NOT_YOURS : SERVER_FAULT;
  } catch {
    return NO_CONNECTION;
  }
}

// Anything but an item is left to the browser, now that the server is known to answer.
export async function fetchPage(address) {
  try {
    const response = await request(address, { headers: AS_JSON });
    if (response.status >= 500) return SERVER_FAULT;
    return isJson(response) ? await response.json() : { address };
  } catch {
    return NO_CONNECTION;
  }
}
