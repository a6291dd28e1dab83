// What the browser remembers. The keys are a lasting format, which docs/playground.md describes.

const PREFIX = "pykernels.v1.";

/** @type {Map<string, string | null>} what could not be stored, kept until the page closes */
const unsaved = new Map();

/** @param {string} key */
export function recall(key) {
  if (unsaved.has(key)) return unsaved.get(key) ?? null;
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null; // storage is turned off
  }
}

/**
 * Store a value, or with null forget it. Returns whether the browser allowed that.
 * @type {(key: string, value: string | null) => boolean}
 */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, value);
    unsaved.delete(key);
    return true;
  } catch {
    unsaved.set(key, value);
    return false;
  }
}

/** The rest of each key that starts with `start`. */
export function recallKeys(/** @type {string} */ start) {
  const keys = new Set([...unsaved.keys()].map((key) => PREFIX + key));
  try {
    Object.keys(localStorage).forEach((key) => keys.add(key));
  } catch {
    // storage is turned off
  }
  const chosen = [...keys].filter((key) => key.startsWith(PREFIX + start));
  return chosen.map((key) => key.slice((PREFIX + start).length)).sort();
}
