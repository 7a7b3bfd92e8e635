// Behaviour that pages ask for with data attributes, as the content security policy allows no inline script.

// For the server, which writes times in this zone.
document.cookie = `timezone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A second tap would cancel the first request after it has used up the link, and lose its cookie.
const RESEND_AFTER_MS = 15000;
document.addEventListener("submit", (event) => {
  const data = event.target.dataset;
  if (!("once" in data)) return;
  if (Date.now() - Number(data.once) < RESEND_AFTER_MS) event.preventDefault();
  else data.once = Date.now();
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const input = document.getElementById(button.dataset.copy);
  input.select();
  // Browsers offer the clipboard only over HTTPS and on loopback; elsewhere the text stays selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(input.value);
  button.textContent = "Copied";
});
