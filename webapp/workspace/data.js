// Keeps the stored data files and Python's disk in step. The store has the last word: Python's
// writes go to it as edits, and before a run Python gets whatever else has changed.

import { HOME } from "../disk/copy.js";
import { warn, notify } from "../page/messages.js";
import { newWriter, OWN, versionOf } from "../store/edits.js";
import { isCached } from "../store/paths.js";

const SAVE_MILLISECONDS = 500;
export const MAX_FILES = 2000;

export class DataFiles {
  #table;
  #python;
  /**
   * @type {Map<string, {writer: string, revision: number, base?: string, version?: string}>}
   *   by path, the version that Python has, and how to write the next
   */
  #known = new Map();
  #mounted = Promise.resolve();
  #timer = 0;

  /**
   * @param {import("../store/table.js").Table} table
   * @param {import("../python.js").Python} python
   */
  constructor(table, python) {
    this.#table = table;
    this.#python = python;
    python.disk.onChange = () => (this.#timer ||= setTimeout(() => this.#save(), SAVE_MILLISECONDS));
    python.disk.onSettled = () => this.#save();
    table.addEventListener("change", () => this.#tellOfCopies());
    addEventListener("beforeunload", (event) => {
      if (this.#save()) event.preventDefault();
    });
  }

  /** Give Python the files as they are now, in this tab and in others. */
  mount() {
    const work = () => this.#mount();
    return (this.#mounted = this.#mounted.then(work, work));
  }

  async #mount() {
    this.#save();
    await this.#table.sync();
    const isBusy = (/** @type {string} */ path) => this.#python.disk.changed.has(HOME + path);
    for (const [path, { version }] of this.#known) {
      if (!version || this.#table.all.has(OWN + path) || isBusy(path)) continue;
      this.#known.delete(path);
      this.#python.putFile(HOME + path);
    }
    for (const row of this.#table.all.values()) {
      const [path, version] = [row.id.slice(OWN.length), versionOf(row)];
      const known = this.#known.get(path);
      if (!row.content || version === known?.version) continue;
      const bytes = await row.content.arrayBuffer().catch((error) => {
        warn(`${path} cannot be read from this browser's storage: ${error.message}`);
      });
      if (isBusy(path) || known !== this.#known.get(path)) continue; // a script wrote it meanwhile
      this.#python.putFile(HOME + path, bytes ? new Uint8Array(bytes) : undefined, row.mtime);
      if (bytes) this.#known.set(path, { writer: newWriter(), revision: 0, base: version, version });
    }
  }

  /** Store what scripts have written, and return whether there was any. */
  #save() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const { entries, changed, unfinished } = this.#python.disk;
    /** @type {import("../store/edits.js").Edit[]} */
    const edits = [];
    let room = MAX_FILES - this.#table.all.size;
    let isCrowded = false;
    for (const place of changed) {
      const path = place.slice(HOME.length);
      const known = this.#known.get(path);
      // Half of a file must not replace a whole one.
      if (known?.version && unfinished.has(place)) continue;
      changed.delete(place);
      if (!place.startsWith(HOME) || isCached(path)) continue;
      const entry = entries.get(place);
      const isFile = entry && !entry.isFolder && !entry.link;
      if (!isFile && !known?.version) continue;
      if (!isFile) room++;
      else if (!known?.version && room-- <= 0) {
        isCrowded = true;
        continue;
      }
      const { writer, revision, base } = known ?? { writer: newWriter(), revision: 0 };
      const bytes = isFile && /** @type {Uint8Array<ArrayBuffer>} */ (entry.content.subarray(0, entry.size));
      const file = bytes && { content: new Blob([bytes]), mtime: entry.mtime };
      const edit = { id: OWN + path, name: path, writer, revision: revision + 1, base, ...file };
      this.#known.set(path, { writer, revision: edit.revision, base, version: versionOf(edit) });
      edits.push(edit);
    }
    if (isCrowded) warn(`Only ${MAX_FILES} data files are listed and stored. The others last until a reload.`);
    if (edits.length) this.#table.save(...edits);
    return edits.length > 0;
  }

  /** @type {Set<string>} */
  #told = new Set();

  #tellOfCopies() {
    const paths = new Map([...this.#known].map(([path, { writer }]) => [writer, path]));
    for (const { id, writer } of this.#table.all.values()) {
      const path = paths.get(writer);
      if (path === undefined || id === OWN + path || this.#told.has(writer)) continue;
      this.#told.add(writer);
      const copy = id.slice(OWN.length);
      notify(`${path} changed while the script ran. Both are kept: the script's is now ${copy}.`);
    }
  }
}
