// Where an edit goes, so that it never overwrites what its author has not seen.

import { freePath } from "./paths.js";

export const OWN = "own/"; // starts the id of all that is no example

/**
 * @typedef {object} Row a stored document or data file
 * @property {string} id
 * @property {string} writer names one opening of it, in one tab
 * @property {number} revision counts that writer's edits
 * @property {string} [code] an example has none while it is unedited
 * @property {string} [reverted] the text that Revert last took away
 * @property {Blob} [content] of a data file
 * @property {number} [mtime] of a data file, in milliseconds
 *
 * @typedef {Row & {name: string, base?: string, moves?: {id: string, base?: string}}} Edit
 *   `base` is the version that the writer found, `name` is the path for a copy, and `moves` is the
 *   row that a rename takes away. An edit with no text or content deletes the row.
 */

/** @param {{code?: string, reverted?: string} | undefined} row */
export function textOf(row) {
  return row?.code ?? row?.reverted;
}

/** What tells one state of a row from another. A deleted one has none. */
export function versionOf(/** @type {Row | undefined} */ row) {
  return row?.content ? `${row.writer}.${row.revision}` : textOf(row);
}

export function newWriter() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-"); // randomUUID needs HTTPS
}

/** @type {(rows: Map<string, Row>, writer: string | null) => Row | undefined} */
export function writtenBy(rows, writer) {
  for (const row of rows.values()) if (row.writer === writer) return row;
  return undefined;
}

/**
 * Put an edit in its row or, if someone else has changed that, in a copy. Doing so twice changes
 * nothing.
 * @type {(rows: Map<string, Row>, edit: Edit) => void}
 */
export function applyEdit(rows, edit) {
  const { name, base, moves, ...row } = edit;
  const version = versionOf(row);
  const own = writtenBy(rows, row.writer);
  if (own && own.revision >= row.revision) return;
  const id = own?.id ?? row.id;
  if (own || [undefined, base, version].includes(versionOf(rows.get(id)))) {
    if (version === undefined) rows.delete(id);
    else rows.set(id, { ...row, id });
  } else if (version !== undefined) {
    const copy = OWN + freePath(name, (path) => rows.has(OWN + path));
    rows.set(copy, { ...row, id: copy, code: textOf(row), reverted: undefined });
  }
  if (moves && versionOf(rows.get(moves.id)) === moves.base) rows.delete(moves.id);
}
