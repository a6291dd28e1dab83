// Where an edit goes, so that it never overwrites text that its author has not seen.

export const OWN = "own/"; // starts the id of a document that is no example

/**
 * @typedef {object} Draft a stored document
 * @property {string} id
 * @property {string} writer names one opening of it, in one tab
 * @property {number} revision counts that writer's edits
 * @property {string} [code] an example has none while it is unedited
 * @property {string} [reverted] the text that Revert last took away
 *
 * @typedef {Draft & {name: string, base?: string}} Edit `base` is the text that the writer found,
 *   and `name` names a copy. An edit with no text deletes the draft.
 */

/** @param {{code?: string, reverted?: string} | undefined} draft */
export function textOf(draft) {
  return draft?.code ?? draft?.reverted;
}

export function newWriter() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-"); // randomUUID needs HTTPS
}

/** @type {(drafts: Map<string, Draft>, writer: string | null) => Draft | undefined} */
export function writtenBy(drafts, writer) {
  return [...drafts.values()].find((draft) => draft.writer === writer);
}

/**
 * Put an edit in its document or, if someone else has changed that, in a copy. Doing so twice
 * changes nothing.
 * @type {(drafts: Map<string, Draft>, edit: Edit) => void}
 */
export function applyEdit(drafts, edit) {
  const { writer, revision, code, reverted } = edit;
  const text = textOf(edit);
  const own = writtenBy(drafts, writer);
  if (own && own.revision >= revision) return;
  const id = own?.id ?? edit.id;
  if (own || [undefined, edit.base, text].includes(textOf(drafts.get(id)))) {
    if (text === undefined) drafts.delete(id);
    else drafts.set(id, { id, writer, revision, code, reverted });
  } else if (text !== undefined) {
    let number = 2;
    while (drafts.has(`${OWN}${edit.name} ${number}`)) number++;
    const copy = `${OWN}${edit.name} ${number}`;
    drafts.set(copy, { id: copy, writer, revision, code: text });
  }
}
