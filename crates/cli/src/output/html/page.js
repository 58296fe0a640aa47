// Each type's source waits as plain text in a `noscript` element, because a browser takes seconds to build the
// elements of a thousand types. Where scripts are off, it builds them all, and the page works the same.

/** @returns {void} */
function buildChosenType() {
  const type = /^#t\d+/.exec(location.hash);
  const waiting = type && document.querySelector(`noscript${type[0]}-source`);
  if (!waiting) return;
  waiting.outerHTML = waiting.textContent ?? "";
  // Only now is there an element for the address to point to.
  location.replace(location.hash);
}

addEventListener("hashchange", buildChosenType);
buildChosenType();

// The tests of a line may open past the window's edge. The event does not bubble, so it is caught on its way down.
addEventListener("toggle", (event) => {
  if (!(event.target instanceof HTMLDetailsElement) || !event.target.open || event.target.name !== "tests") return;
  event.target.querySelector("ul")?.scrollIntoView({ block: "nearest" });
}, { capture: true });
