// Small things that the browser remembers, and that the page can do without. The keys are a
// lasting format, which docs/playground.md describes.

const PREFIX = "pykernels.v1.";

/** @typedef {"localStorage" | "sessionStorage"} Area the second is this tab's alone */

/** @type {(key: string, area?: Area) => string | null} */
export function recall(key, area = "localStorage") {
  try {
    return window[area].getItem(PREFIX + key);
  } catch {
    return null; // storage is turned off
  }
}

/** @type {(key: string, value: string, area?: Area) => void} */
export function remember(key, value, area = "localStorage") {
  try {
    window[area].setItem(PREFIX + key, value);
  } catch {
    // storage is full, or turned off
  }
}
