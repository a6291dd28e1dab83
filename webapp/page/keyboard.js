// Keeps the page clear of an on-screen keyboard.

import { find } from "./find.js";

/** Other browsers shrink the page as its viewport tag asks. Safari lays its keyboard over it. */
export function fitAboveKeyboard() {
  const view = /** @type {VisualViewport} */ (visualViewport);
  view.addEventListener("resize", () => {
    const height = Math.round(view.height * view.scale); // a zoom leaves this as it was
    const isCovered = height < document.documentElement.clientHeight - 1;
    document.body.style.height = isCovered ? `${height}px` : "";
    if (isCovered && view.scale === 1) scrollTo(0, 0);
  });
  // On iOS alone, this stops the zoom into small text that has the focus, and still allows a pinch.
  if (CSS.supports("-webkit-touch-callout: none")) {
    find("meta[name=viewport]", HTMLMetaElement).content += ", maximum-scale=1";
  }
}

/** A real keyboard keeps its place in the code. */
export function dismissKeyboard() {
  const { activeElement } = document;
  const isTyping = activeElement instanceof HTMLElement && activeElement.isContentEditable;
  if (isTyping && matchMedia("(pointer: coarse)").matches) activeElement.blur();
}
