// The page's handle on the Python worker: calls, events, and stopping it whatever it is doing.

import { DiskCopy } from "./disk/copy.js";

const SIGINT = 2;
const INTERRUPT_MILLISECONDS = 50;
const PATIENCE_MILLISECONDS = crossOriginIsolated ? 4000 : 1500;

export class Python {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Map<number, (reply: {result?: any, error?: string}) => void>} */
  #pending = new Map();
  #calls = 0;
  #interrupt = crossOriginIsolated ? new Uint8Array(new SharedArrayBuffer(1)) : undefined;
  /** @type {Promise<void> | undefined} */
  #stopping;
  #backend;
  #listeners;
  isReady = false;
  disk = new DiskCopy();

  /**
   * @param {string} backend a value of pk.flags.BACKEND
   * @param {Record<string, (detail: any) => void>} listeners by event. "starting" is given the
   *   port of each new worker's stage.
   */
  constructor(backend, listeners) {
    this.#backend = backend;
    this.#listeners = listeners;
    this.#start();
  }

  /**
   * Write a file, or without content remove it. Any later call finds that done.
   * @type {(path: string, content?: Uint8Array, mtime?: number) => void}
   */
  putFile(path, content, mtime = Date.now()) {
    const entry = content && { isFolder: false, mtime, size: content.length, content };
    this.disk.put(path, entry);
    this.#worker?.postMessage({ files: [[path, entry]] });
  }

  /**
   * Call a method of session.Session. The result is undefined if Python restarts first.
   * @type {(method: string, ...args: unknown[]) => Promise<any>}
   */
  call(method, ...args) {
    return new Promise((resolve, reject) => {
      this.#pending.set(++this.#calls, ({ result, error }) =>
        error ? reject(new Error(error)) : resolve(result),
      );
      this.#worker?.postMessage({ id: this.#calls, method, args });
    });
  }

  /** End whatever runs: by asking, by an interrupt where that is allowed, or by a restart. */
  stop() {
    return (this.#stopping ??= this.#stop().finally(() => (this.#stopping = undefined)));
  }

  /**
   * Start a new Python, since each chooses its back end once.
   * @param {string} backend
   */
  async switchTo(backend) {
    this.#backend = backend;
    await this.stop();
    if (this.isReady) await this.#insist("close");
    this.#replace();
  }

  async #stop() {
    if (this.isReady) await this.#insist("stop");
  }

  /** @param {string} method */
  async #insist(method) {
    // Repeated, since Python ignores an interrupt that finds it outside the user's code.
    const interrupts = setInterval(() => this.#interrupt?.fill(SIGINT), INTERRUPT_MILLISECONDS);
    const deadline = setTimeout(() => this.#restart("did not stop"), PATIENCE_MILLISECONDS);
    await this.call(method).finally(() => {
      clearInterval(interrupts);
      clearTimeout(deadline);
      this.#interrupt?.fill(0);
    });
  }

  /** @param {string} reason */
  #restart(reason) {
    this.#replace();
    this.#listeners.restarted?.(reason);
  }

  #replace() {
    this.#worker?.terminate();
    this.#pending.forEach((settle) => settle({}));
    this.#pending.clear();
    this.disk.settle();
    this.#start();
  }

  #start() {
    this.isReady = false;
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = () => {
      if (!this.isReady) this.#listeners.unavailable("Python's worker did not start. Reload.");
    };
    const { port1, port2 } = new MessageChannel();
    const files = this.disk.entries;
    const setup = { port: port2, backend: this.#backend, interrupt: this.#interrupt, files };
    this.#worker.postMessage(setup, [port2]);
    this.#listeners.starting?.(port1);
  }

  /** @param {any} message */
  #receive(message) {
    const { id, event, detail } = message;
    this.#pending.get(id)?.(message);
    this.#pending.delete(id);
    if (event === "ready") this.isReady = true;
    if (event === "disk") this.disk.apply(detail);
    if (event === "state" && detail.state !== "running") this.disk.settle();
    if (event === "crashed") this.#restart("crashed");
    else if (Object.hasOwn(this.#listeners, event)) this.#listeners[event](detail);
  }
}
