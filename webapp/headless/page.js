// The page behind `serve.py run`: it holds the worker's messages until the host takes them.

/** @type {object[]} */
const messages = [];

Object.assign(globalThis, {
  /** @param {string[]} argv */
  start(argv) {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => messages.push(event.data);
    worker.onerror = (event) => messages.push({ type: "failed", text: event.message });
    worker.postMessage(argv);
  },
  takeMessages: () => messages.splice(0),
});
