// Edits that wait in localStorage to enter the database: the drafts of format 1, and what a
// closing page had not yet stored. Both are lasting formats, which docs/playground.md describes.

import { newWriter, OWN } from "./edits.js";
import { asScript, nameOf } from "./paths.js";

/** @typedef {import("./edits.js").Edit} Edit */

const FORMAT_1 = "pykernels.v1.draft.";
const UNSAVED = "pykernels.v2.unsaved.";

/** @type {Map<Edit, {key: string, value: string}>} where each waiting edit is */
const places = new Map();

/** The waiting edits, oldest first. */
export function readInbox() {
  /** @type {(Edit & {time?: number})[]} */
  const edits = [];
  for (const key of attempt(() => Object.keys(localStorage)) ?? []) {
    const value = localStorage.getItem(key) ?? "";
    const edit = attempt(() => parse(key, value));
    if (typeof edit?.id !== "string") continue;
    places.set(edit, { key, value });
    edits.push(edit);
  }
  return edits.sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
}

/** Unlike the database, this is done at once, so a closing page can rely on it. */
export function leaveInInbox(/** @type {Edit[]} */ edits) {
  for (const [order, edit] of edits.entries()) {
    if (places.has(edit)) continue;
    const value = JSON.stringify({ ...edit, time: Date.now() + order });
    places.set(edit, { key: UNSAVED + edit.writer, value });
    attempt(() => localStorage.setItem(UNSAVED + edit.writer, value));
  }
}

/** Call it once the database has this edit. It stands for all earlier ones by its writer. */
export function dropFromInbox(/** @type {Edit} */ stored) {
  for (const [edit, { key, value }] of places) {
    if (edit.writer !== stored.writer) continue;
    places.delete(edit);
    // Another tab may have put newer text there.
    attempt(() => localStorage.getItem(key) === value && localStorage.removeItem(key));
  }
}

/** @type {(key: string, value: string) => Edit | undefined} */
function parse(key, value) {
  if (key.startsWith(UNSAVED)) return JSON.parse(value);
  if (!key.startsWith(FORMAT_1)) return undefined;
  const id = key.slice(FORMAT_1.length);
  const name = asScript(id.startsWith(OWN) ? id.slice(OWN.length) : nameOf(id));
  return { id, name, writer: newWriter(), revision: 0, code: value };
}

/** @type {<Result>(work: () => Result) => Result | undefined} */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined; // storage is full or turned off, or the item is damaged
  }
}
