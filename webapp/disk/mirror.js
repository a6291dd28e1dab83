// In the worker: keeps Emscripten's file system and the page's copy of it in step.

const SYSTEM_PATH = /^\/(lib|dev|proc)\//;

/**
 * Bring back the files of the last Python.
 * @param {any} FS
 * @param {Map<string, import("./copy.js").Entry>} entries
 */
export function restoreFiles(FS, entries) {
  for (const [path, { isFolder, link, mtime, size, content }] of entries) {
    FS.mkdirTree(isFolder ? path : path.slice(0, path.lastIndexOf("/")));
    if (link) FS.symlink(link, path);
    else if (!isFolder) {
      FS.writeFile(path, content.subarray(0, size), { canOwn: true });
      FS.utime(path, mtime, mtime);
    }
  }
}

/**
 * Report each change as it is made, since a busy worker is ended without warning.
 * FS.trackingDelegate would not do: it tells neither where a write went nor of a truncation.
 * @param {any} FS
 * @param {(change: import("./copy.js").Change) => void} report
 */
export function watchFiles(FS, report) {
  /** @type {(name: string, listener: (result: any, ...args: any[]) => void) => void} */
  function after(name, listener) {
    const plain = FS[name];
    FS[name] = (/** @type {unknown[]} */ ...args) => {
      const result = plain(...args);
      listener(result, ...args);
      return result;
    };
  }

  /** @type {(node: any, at?: number, length?: number) => void} */
  function written(node, at = 0, length = 0) {
    // Pipes, sockets and files that were deleted while open are in no folder.
    if (node.parent?.contents?.[node.name] !== node) return;
    const path = FS.getPath(node);
    if (SYSTEM_PATH.test(path)) return;
    const { link, mtime, usedBytes: size = 0 } = node;
    const bytes = size ? node.contents.slice(at, Math.min(at + length, size)) : new Uint8Array();
    report({ type: "written", path, isFolder: FS.isDir(node.mode), link, mtime, size, at, bytes });
  }

  after("mknod", (node) => written(node));
  after("symlink", (node) => written(node));
  after("doSetAttr", (_, stream, node) => written(node));
  after("utime", (_, path) => written(FS.lookupPath(path, { follow: true }).node));
  after("msync", (_, stream, buffer, at, length) => written(stream.node, at, length));
  after("write", (length, stream, buffer, offset, asked, at) => {
    written(stream.node, at ?? stream.position - length, length);
  });
  after("destroyNode", (_, node) => report({ type: "removed", path: FS.getPath(node) }));

  const { rename } = FS;
  FS.rename = (/** @type {string} */ from, /** @type {string} */ to) => {
    const { node } = FS.lookupPath(from);
    const path = FS.getPath(node);
    rename(from, to);
    report({ type: "moved", path, to: FS.getPath(node) });
  };
}
