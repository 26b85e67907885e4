// WebKit brings a page back from its history with blank canvases, and empties each box whose
// autocomplete is off.

export function surviveHistory() {
  /** @type {Element[]} */
  let boxes = [];
  addEventListener("pagehide", ({ persisted }) => {
    boxes = persisted ? [...document.querySelectorAll("[autocomplete=off]")] : [];
    for (const box of boxes) box.removeAttribute("autocomplete");
  });
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    requestAnimationFrame(() => {
      for (const box of boxes) box.setAttribute("autocomplete", "off");
      for (const canvas of document.querySelectorAll("canvas")) {
        const context = canvas.width && canvas.height ? canvas.getContext("2d") : null;
        context?.putImageData(context.getImageData(0, 0, canvas.width, canvas.height), 0, 0);
      }
    });
  });
}
