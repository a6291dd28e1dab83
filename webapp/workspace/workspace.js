// The user's scripts and data files, as one tree of paths, and what can be done to them.

import { notify } from "../page/messages.js";
import { newWriter, OWN, versionOf } from "../store/edits.js";
import { faultOfPath, freePath, isWithin, nameOf, numbered, seenFrom, within } from "../store/paths.js";
import { MAX_FILES } from "./data.js";
import { importedBy } from "./imports.js";

/** @typedef {import("../store/edits.js").Row} Row */
/** @typedef {import("../store/edits.js").Edit} Edit */
/** @typedef {string | Blob} Content a script's code, or a data file's bytes */

/**
 * @typedef {object} Entry
 * @property {string} path
 * @property {Content} content
 * @property {Row} row
 *
 * @typedef {object} Project all that a script needs. Paths start at the folder that it runs in.
 * @property {string} name of its file, such as "silk.py"
 * @property {string} code
 * @property {Map<string, string>} imports the scripts that it imports, directly or not
 * @property {Map<string, Blob>} data
 */

const MAX_UNDOS = 20;

/** It sends a "change" event when the files may have changed. */
export class Workspace extends EventTarget {
  #documents;
  #data;
  /** @type {{label: string, edits: Edit[], reopens?: string}[]} the latest is last */
  #undos = [];

  /**
   * @param {import("../page/documents.js").Documents} documents
   * @param {import("../store/table.js").Table} data
   */
  constructor(documents, data) {
    super();
    this.#documents = documents;
    this.#data = data;
    for (const table of this.tables) table.addEventListener("change", () => this.#announce());
  }

  get tables() {
    return [this.#documents.drafts, this.#data];
  }

  /** Read what other tabs have stored. */
  async sync() {
    await Promise.all(this.tables.map((table) => table.sync()));
  }

  /** @returns {Entry[]} */
  get entries() {
    const data = [...this.#data.all.values()].flatMap((row) =>
      row.content ? { path: row.id.slice(OWN.length), content: row.content, row } : [],
    );
    return [...this.#documents.entries, ...data];
  }

  /** A file, or the files of a folder. */
  under(/** @type {string} */ path) {
    return this.entries.filter((entry) => isWithin(path, entry.path));
  }

  /** The code of the scripts that can be imported, by path. */
  get scripts() {
    const own = this.#documents.entries.filter(({ row }) => !this.#documents.examples.has(row.id));
    return new Map(own.map(({ path, content }) => [path, content]));
  }

  /** @type {(code: string) => Project} of the open script, whose text this is */
  project(code) {
    const { folder, name } = this.#documents;
    /** @type {<Value>(files: [string, Value][]) => Map<string, Value>} */
    const local = (files) => {
      const inside = files.filter(([path]) => isWithin(folder, path));
      return new Map(inside.map(([path, value]) => [seenFrom(folder, path), value]));
    };
    const imports = importedBy(code, local([...this.scripts]));
    imports.delete(name);
    /** @type {[string, Blob][]} */
    const data = this.entries.flatMap(({ path, row }) => (row.content ? [[path, row.content]] : []));
    return { name, code, imports, data: local(data) };
  }

  /** Why nothing new can go there, or "". */
  faultOf(/** @type {string} */ path) {
    const taken = inTheWay(path, this.entries);
    return faultOfPath(path) || (taken ? `${taken} is already there.` : "");
  }

  /** This path, or else the first of its numbered copies that nothing has. */
  free(/** @type {string} */ path) {
    const { entries } = this;
    return freePath(path, (each) => entries.some((entry) => isWithin(each, entry.path)));
  }

  /** Keep a script and open it. Resolves to its path, numbered if other code has that. */
  async addScript(/** @type {string} */ path, /** @type {string} */ code) {
    await this.#documents.drafts.sync();
    for (const each of numbered(path)) {
      const there = this.under(each);
      const same = there.find((entry) => entry.path === each && entry.content === code);
      if (there.length && !same) continue;
      await this.#documents.open(same?.row.id ?? (await this.#add([[each, code]]))[0]);
      return each;
    }
  }

  /** Keep a data file. Resolves to its path, and whether it replaced one, which can be undone. */
  async addData(/** @type {string} */ path, /** @type {Blob} */ content) {
    await this.#data.sync();
    const old = this.#data.all.get(OWN + path);
    this.#checkRoom(old ? 0 : 1);
    if (!old) path = this.free(path);
    const before = old && (await this.#restoring(path, old));
    const edit = { ...this.#writing(path, content), base: versionOf(old) };
    if (before) this.#offerUndo(`Replaced ${nameOf(path)}`, [{ ...before, base: versionOf(edit) }]);
    await this.#save([edit]);
    return { path, isReplaced: Boolean(old) };
  }

  /**
   * Keep files that belong together, under their own names and overwriting nothing. So they go in
   * a folder of their own, unless they may mingle with the others and none has a different namesake.
   * @param {Map<string, Content>} files
   * @param {{folder: string, mayMingle?: boolean, opens?: string}} options
   * @returns {Promise<string>} the folder
   */
  async addTogether(files, { folder: wanted, mayMingle, opens }) {
    await this.sync();
    /** @param {string} folder */
    const missingFrom = async (folder) => {
      const there = this.under(folder);
      const isForeign = (/** @type {Entry} */ { path, row }) =>
        path === folder || (!row.content && !files.has(path.slice(folder.length + 1)));
      if (folder && there.some(isForeign)) return undefined;
      /** @type {[string, Content][]} */
      const missing = [];
      for (const [name, content] of files) {
        const path = within(folder, name);
        const namesake = there.find((entry) => entry.path === path);
        if (namesake && (await areEqual(namesake.content, content))) continue;
        if (folder ? there.length : inTheWay(path, there)) return undefined;
        missing.push([path, content]);
      }
      return missing;
    };
    const folders = numbered(wanted);
    let folder = mayMingle ? "" : folders.next().value;
    let missing;
    while (!(missing = await missingFrom(folder))) folder = folders.next().value;
    await this.#add(missing);
    const opened = this.#documents.entries.find(({ path }) => opens && path === within(folder, opens));
    if (opened) await this.#documents.open(opened.row.id);
    return folder;
  }

  /** @type {(entries: Entry[], from: string, to: string) => Promise<void>} a file, or a folder's */
  async rename(entries, from, to) {
    const edits = entries.map(({ path, content, row }) => ({
      ...this.#writing(to + path.slice(from.length), content, row.mtime),
      moves: { id: row.id, base: versionOf(row) },
    }));
    const open = edits.find(({ code, moves }) => code !== undefined && moves.id === this.#documents.id);
    await Promise.all([this.#save(edits), open && this.#documents.follow(open.id)]);
  }

  /** @type {(entries: Entry[], from: string, to: string) => Promise<string[]>} the copies' ids */
  duplicate(entries, from, to) {
    return this.#add(entries.map(({ path, content }) => [to + path.slice(from.length), content]));
  }

  /** @type {(entries: Entry[], path: string) => Promise<void>} */
  async delete(entries, path) {
    const edits = await Promise.all(entries.map((entry) => this.#restoring(entry.path, entry.row)));
    const { id } = this.#documents;
    const isOpen = entries.some(({ row }) => !row.content && row.id === id);
    this.#offerUndo(`Deleted ${nameOf(path)}`, edits, isOpen ? id : undefined);
    const deletions = this.tables.map((table) => {
      const rows = entries.map(({ row }) => row).filter((row) => this.#tableOf(row) === table);
      return table.save(...rows.map((row) => ({ ...unwritten(row.id, ""), base: versionOf(row) })));
    });
    await Promise.all([...deletions, isOpen && this.#documents.openInstead()]);
    const kept = entries.find(({ row }) => this.#tableOf(row).all.has(row.id));
    if (kept) notify(`Another tab or a script changed ${kept.path}, so it is still there.`);
  }

  /** What Undo would take back. */
  get undoable() {
    return this.#undos.at(-1)?.label;
  }

  /** A file comes back as a numbered copy if another has taken its place. */
  async undo() {
    const { edits = [], reopens } = this.#undos.pop() ?? {};
    await this.#save(edits);
    const shown = edits.find(({ id, content }) => !content && id === (reopens ?? this.#documents.id));
    if (shown) await this.#documents.open(this.#documents.whereIs(shown));
  }

  forgetUndos() {
    this.#undos = [];
    this.#announce();
  }

  /** @type {(label: string, edits: Edit[], reopens?: string) => void} */
  #offerUndo(label, edits, reopens) {
    this.#undos = [...this.#undos, { label, edits, reopens }].slice(-MAX_UNDOS);
  }

  /** @type {(path: string, row: Row) => Promise<Edit>} */
  async #restoring(path, { id, code, content, mtime }) {
    // A copy, since the browser frees no stored file while it is in use.
    const copy = await content?.arrayBuffer().then((bytes) => new Blob([bytes]), () => content);
    const name = !content && this.#documents.examples.has(id) ? nameOf(path) : path;
    return { ...unwritten(id, name), code, content: copy, mtime };
  }

  /** @type {(path: string, content: Content, mtime?: number) => Edit} */
  #writing(path, content, mtime = Date.now()) {
    if (typeof content !== "string") return { ...unwritten(OWN + path, path), content, mtime };
    return { ...unwritten(this.#documents.idAt(path), path), code: content };
  }

  /** @type {(files: [string, Content][]) => Promise<string[]>} the ids of the scripts */
  async #add(files) {
    this.#checkRoom(files.filter(([, content]) => content instanceof Blob).length);
    const edits = files.map(([path, content]) => this.#writing(path, content));
    await this.#save(edits);
    return edits.filter(({ content }) => !content).map((edit) => this.#documents.whereIs(edit));
  }

  /** @param {Edit[]} edits */
  async #save(edits) {
    const saving = this.tables.map((table) => {
      const own = edits.filter((edit) => this.#tableOf(edit) === table);
      return own.length && table.save(...own);
    });
    await Promise.all(saving);
  }

  /** @param {Row} row */
  #tableOf(row) {
    return row.content ? this.#data : this.#documents.drafts;
  }

  /** @param {number} count */
  #checkRoom(count) {
    if (count && this.#data.all.size + count > MAX_FILES) {
      throw new Error(`At most ${MAX_FILES} data files are kept. Delete some first.`);
    }
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }
}

/** @type {(path: string, entries: Entry[]) => string | undefined} a file or a folder */
function inTheWay(path, entries) {
  const other = entries.find((each) => isWithin(path, each.path) || isWithin(each.path, path));
  return other && (isWithin(other.path, path) ? other.path : path);
}

/** @type {(id: string, name: string) => Edit} */
function unwritten(id, name) {
  return { id, name, writer: newWriter(), revision: 0 };
}

/** @type {(first: Content, second: Content) => Promise<boolean>} */
async function areEqual(first, second) {
  const blobs = [new Blob([first]), new Blob([second])];
  if (blobs[0].size !== blobs[1].size) return false;
  const buffers = await Promise.all(blobs.map((blob) => blob.arrayBuffer()));
  const [a, b] = buffers.map((buffer) => new Uint8Array(buffer));
  return a.every((byte, at) => byte === b[at]);
}
