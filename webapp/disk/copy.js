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
 *   | {type: "removed", path: string}
 *   | {type: "written", path: string, at: number, bytes: Uint8Array} & Omit<Entry, "content">
 * } Change
 */

const GROWTH = 1.25; // so that appending does not copy the whole file each time

export class DiskCopy {
  /** @type {Map<string, Entry>} by absolute path */
  entries = new Map();

  /** @param {Change} change */
  apply(change) {
    if (change.type === "removed") this.entries.delete(change.path);
    else if (change.type === "moved") this.#move(change.path, change.to);
    else {
      const { path, isFolder, link, mtime, size, at, bytes } = change;
      const content = bytes.length === size ? bytes : resized(this.entries.get(path), size);
      if (content !== bytes) content.set(bytes, at);
      this.entries.set(path, { isFolder, link, mtime, size, content });
    }
  }

  /** @type {(from: string, to: string) => void} */
  #move(from, to) {
    for (const [path, entry] of [...this.entries]) {
      if (path !== from && !path.startsWith(`${from}/`)) continue;
      this.entries.delete(path);
      this.entries.set(to + path.slice(from.length), entry);
    }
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
