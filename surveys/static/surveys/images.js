// An image that fails to load says so and offers another try, where the browser would leave a dark box.

function offerRetry(image) {
  const link = image.parentElement;
  if (link.hidden) return;
  const notice = Object.assign(document.createElement("div"), { className: "notice error failed", role: "alert" });
  const button = Object.assign(document.createElement("button"), { className: "small", textContent: "Load it again" });
  button.addEventListener("click", () => {
    notice.remove();
    link.hidden = false;
    image.src = `${link.href}?again=${Date.now()}`;
  });
  notice.append("An image could not be loaded.", button);
  link.hidden = true;
  link.after(notice);
}

document.addEventListener("error", (event) => event.target.matches?.(".images img") && offerRetry(event.target), true);
for (const image of document.querySelectorAll(".images img")) if (image.complete && !image.naturalWidth) offerRetry(image);
