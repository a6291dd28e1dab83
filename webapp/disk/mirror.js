// In the worker: keeps Emscripten's file system and the page's copy of it in step.

const UNREPORTED = /^\/(lib|dev|proc)\/|\/\.pykernels-arriving$/;

let isPutting = false;

/**
 * Write the page's files, or those of the last Python, and report none of it.
 * @param {any} FS
 * @param {Iterable<[string, import("./copy.js").Entry | undefined]>} entries undefined removes one
 */
export function putFiles(FS, entries) {
  isPutting = true;
  for (const [path, entry] of entries) {
    try {
      if (!entry?.isFolder) remove(FS, path);
      if (entry) create(FS, path, entry);
    } catch {
      // A file is where its folder should be. A script that opens it is told so.
    }
  }
  isPutting = false;
}

/** @type {(FS: any, path: string, entry: import("./copy.js").Entry) => void} */
function create(FS, path, { isFolder, link, mtime, size, content }) {
  FS.mkdirTree(isFolder ? path : path.slice(0, path.lastIndexOf("/")));
  if (link) FS.symlink(link, path);
  else if (!isFolder) {
    FS.writeFile(path, content.subarray(0, size), { canOwn: true });
    FS.utime(path, mtime, mtime);
  }
}

/** @type {(FS: any, path: string) => void} */
function remove(FS, path) {
  const { exists, object } = FS.analyzePath(path, true);
  if (!exists) return;
  if (!FS.isDir(object.mode)) return FS.unlink(path);
  for (const name of Object.keys(object.contents)) remove(FS, `${path}/${name}`);
  FS.rmdir(path);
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
      if (!isPutting) listener(result, ...args);
      return result;
    };
  }

  /** @type {(node: any) => string | undefined} */
  function reportedPath(node) {
    // Pipes, sockets and files that were deleted while open are in no folder.
    if (node.parent?.contents?.[node.name] !== node) return undefined;
    const path = FS.getPath(node);
    return UNREPORTED.test(path) ? undefined : path;
  }

  /** @type {(node: any, at?: number, length?: number) => void} */
  function written(node, at = 0, length = 0) {
    const path = reportedPath(node);
    if (!path) return;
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
  after("close", (_, stream) => {
    const path = stream.isWrite && stream.node && reportedPath(stream.node);
    if (path) report({ type: "closed", path });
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
