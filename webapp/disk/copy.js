// The page's copy of Python's files, which outlives the worker.

/**
 * @typedef {object} Entry a file, unless it is a folder or a link
 * @property {boolean} isFolder
 * @property {string} [link] what it points to
 * @property {number} mtime
 * @property {number} size
 * @property {Uint8Array} content which may have room beyond `size`
 *
 * @typedef {{type: "moved", path: string, to: string}
 *   | {type: "removed", path: string} | {type: "closed", path: string}
 *   | {type: "written", path: string, at: number, bytes: Uint8Array} & Omit<Entry, "content">
 * } Change
 */

export const HOME = "/home/pyodide/";
const GROWTH = 1.25; // so that appending does not copy the whole file each time

export class DiskCopy {
  /** @type {Map<string, Entry>} by absolute path */
  entries = new Map();
  /** @type {Set<string>} the paths that Python has changed, until a listener takes them out */
  changed = new Set();
  /** @type {Set<string>} those that it may be in the middle of writing */
  unfinished = new Set();
  onChange = () => {};
  onSettled = () => {};

  /** @param {Change} change */
  apply(change) {
    if (change.type === "moved") this.#move(change.path, change.to);
    else if (change.type === "closed") this.unfinished.delete(change.path);
    else if (change.type === "removed") this.#set(change.path, undefined);
    else {
      const { path, isFolder, link, mtime, size, at, bytes } = change;
      const content = bytes.length === size ? bytes : resized(this.entries.get(path), size);
      if (content !== bytes) content.set(bytes, at);
      this.#set(path, { isFolder, link, mtime, size, content });
      this.unfinished.add(path);
    }
    this.onChange();
  }

  /** A script has ended, so its files are as whole as they will be. */
  settle() {
    this.unfinished.clear();
    this.onSettled();
  }

  /** @type {(path: string, entry: Entry | undefined) => void} as the page changes a file */
  put(path, entry) {
    if (this.entries.get(path)?.isFolder) {
      for (const [inside] of this.#under(path)) this.entries.delete(inside);
    }
    if (entry) this.entries.set(path, entry);
    else this.entries.delete(path);
  }

  /** @param {string} folder */
  hasFiles(folder) {
    return this.#under(folder).some(([, entry]) => !entry.isFolder);
  }

  /** @type {(path: string, entry: Entry | undefined) => void} */
  #set(path, entry) {
    if (entry) this.entries.set(path, entry);
    else this.entries.delete(path);
    this.changed.add(path);
    this.unfinished.delete(path);
  }

  /** @type {(from: string, to: string) => void} */
  #move(from, to) {
    for (const [path, entry] of this.#under(from)) {
      this.#set(path, undefined);
      this.#set(to + path.slice(from.length), entry);
    }
  }

  /** @param {string} top */
  #under(top) {
    return [...this.entries].filter(([path]) => path === top || path.startsWith(`${top}/`));
  }
}

/** @type {(entry: Entry | undefined, size: number) => Uint8Array} */
function resized(entry, size) {
  if (!entry) return new Uint8Array(size);
  if (size < entry.size) return entry.content.slice(0, size);
  if (size <= entry.content.length) return entry.content;
  const content = new Uint8Array(Math.max(size, GROWTH * entry.size));
  content.set(entry.content);
  return content;
}
