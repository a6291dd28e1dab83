// Reports each change to a folder's files as it happens, so that they outlive a Python that
// never returns.

/** @typedef {any} Node a file, link or folder of Emscripten's file system */

export class Mirror {
  isPaused = false;
  #FS;
  #prefix;
  #send;
  /** @type {WeakSet<Node>} the files that the host has whole, and can patch */
  #sent = new WeakSet();

  /**
   * @param {any} FS Emscripten's file system
   * @param {(message: import("./channel.js").Message) => void} send
   */
  constructor(FS, send) {
    this.#FS = FS;
    this.#prefix = `${FS.cwd()}/`;
    this.#send = send;

    // FS.trackingDelegate misses truncation and memory maps, and names files by their old paths.
    /** @type {(name: string, wrapper: (call: () => any, ...args: any[]) => any) => void} */
    const wrap = (name, wrapper) => {
      const original = FS[name];
      FS[name] = (/** @type {any[]} */ ...args) => wrapper(() => original.apply(FS, args), ...args);
    };
    wrap("mknod", (call) => {
      const node = call();
      this.#changed(node);
      return node;
    });
    wrap("write", (call, stream, _buffer, _offset, _length, position) => {
      const length = call();
      this.#changed(stream.node, position ?? stream.position - length, length);
      return length;
    });
    wrap("msync", (call, stream, _buffer, position, length) => {
      const result = call();
      this.#changed(stream.node, position, length);
      return result;
    });
    wrap("doTruncate", (call, _stream, node) => {
      call();
      this.#changed(node);
    });
    wrap("unlink", (call, path) => {
      const name = this.#nameOf(this.#nodeAt(path));
      call();
      if (name) send({ type: "removed", name });
    });
    wrap("rename", (call, path) => {
      const moved = this.#under(this.#nodeAt(path));
      const oldNames = moved.map((node) => this.#nameOf(node));
      call();
      moved.forEach((node, index) => {
        const name = oldNames[index];
        if (name === this.#nameOf(node)) return;
        this.#sent.delete(node);
        this.#changed(node);
        if (name) send({ type: "removed", name });
      });
    });
  }

  /** Reports each link to a file as a copy, since not every host can make links. */
  sendLinks() {
    const FS = this.#FS;
    for (const node of this.#under(this.#nodeAt(this.#prefix))) {
      const target = FS.isLink(node.mode) && FS.analyzePath(FS.getPath(node)).object;
      if (target && FS.isFile(target.mode)) {
        const [name, bytes] = [this.#nameOf(node), FS.readFile(FS.getPath(target))];
        this.#send({ type: "written", name, size: bytes.length, start: 0, bytes });
      }
    }
  }

  /** @param {Node} node */
  #changed(node, start = 0, length = 0) {
    const name = !this.isPaused && this.#FS.isFile(node.mode) && this.#nameOf(node);
    if (!name) return;
    const size = node.usedBytes;
    if (!this.#sent.has(node)) [start, length] = [0, size];
    this.#sent.add(node);
    const bytes = new Uint8Array(node.contents?.subarray(start, start + length) ?? 0);
    this.#send({ type: "written", name, size, start, bytes });
  }

  /**
   * @param {Node} node
   * @returns {string | null} null outside the folder, and for an open file that was deleted
   */
  #nameOf(node) {
    const path = node ? this.#FS.getPath(node) : "";
    const isInside = path.startsWith(this.#prefix) && this.#nodeAt(path) === node;
    return isInside ? path.slice(this.#prefix.length) : null;
  }

  /** @param {string} path */
  #nodeAt(path) {
    return this.#FS.analyzePath(path, true).object;
  }

  /**
   * @param {Node} node
   * @returns {Node[]}
   */
  #under(node) {
    if (!node) return [];
    if (!this.#FS.isDir(node.mode)) return [node];
    return Object.values(node.contents ?? {}).flatMap((child) => this.#under(child));
  }
}
