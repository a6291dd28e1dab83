// Keeps the stored data files and Python's disk in step. The store has the last word: Python's
// writes go to it as edits, and before a run Python gets whatever else has changed.

import { HOME } from "../disk/copy.js";
import { notify, warn } from "../page/messages.js";
import { newWriter, OWN, versionOf } from "../store/edits.js";
import { folderOf, isCached } from "../store/paths.js";

const SAVE_MILLISECONDS = 500;
export const MAX_FILES = 2000;
const CROWDED = `Only ${MAX_FILES} data files are listed and stored. The others last until a reload.`;

export class DataFiles {
  #table;
  #python;
  /**
   * @type {Map<string, {writer: string, revision: number, base?: string, version?: string}>}
   *   by path, the version that Python has, and how to write the next
   */
  #known = new Map();
  /** @type {Set<string>} the writers whose copies the user has been told of */
  #told = new Set();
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
    const emptied = new Set();
    for (const [path, { version }] of this.#known) {
      if (!version || this.#table.all.has(OWN + path) || isBusy(path)) continue;
      this.#known.delete(path);
      this.#python.putFile(HOME + path);
      for (let folder = folderOf(path); folder; folder = folderOf(folder)) emptied.add(HOME + folder);
    }
    // The list shows no empty folder, so Python must not keep one that the user has deleted.
    for (const folder of emptied) if (!this.#python.disk.hasFiles(folder)) this.#python.putFile(folder);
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
      const file = isFile && { content: blobOf(entry), mtime: entry.mtime };
      const edit = { id: OWN + path, name: path, writer, revision: revision + 1, base, ...file };
      this.#known.set(path, { writer, revision: edit.revision, base, version: versionOf(edit) });
      edits.push(edit);
    }
    if (isCrowded) warn(CROWDED);
    if (edits.length) this.#table.save(...edits);
    return edits.length > 0;
  }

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

function blobOf(/** @type {import("../disk/copy.js").Entry} */ { content, size }) {
  return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (content.subarray(0, size))]);
}
