// When the focused control is removed, hidden or disabled, a browser drops the keyboard on the
// body. This hands it to the nearest element of the same view that is marked `data-refuge`.

const usable = (element) =>
  element.isConnected && !element.disabled && !element.closest("[hidden]");

export function keepFocus() {
  let trail = []; // the focused element and its ancestors, as they were when it took the focus

  addEventListener("focusin", (event) => {
    trail = event.composedPath().filter((node) => node.closest?.("main"));
  });
  addEventListener("pointerdown", ({ target }) => {
    if (!trail[0]?.contains(target)) trail = [];
  });

  function rescue() {
    if (!trail.length || usable(trail[0])) return;
    const refuge = trail.filter(usable).map(refugeIn).find(Boolean);
    trail = [];
    refuge?.focus({ preventScroll: true });
  }

  const watched = { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] };
  new MutationObserver(rescue).observe(document.body, watched);
}

function refugeIn(element) {
  if (element.matches("[data-refuge]")) return element;
  return [...element.querySelectorAll("[data-refuge]")].findLast(usable);
}
