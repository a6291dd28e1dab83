// The page behind `serve.py run`: it holds the worker's messages until the host takes them.

/** @type {object[]} */
const messages = [];

Object.assign(globalThis, {
  /** @param {object} job */
  start(job) {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => messages.push(event.data);
    worker.onerror = (event) => messages.push({ type: "failed", text: event.message });
    worker.postMessage(job);
  },
  takeMessages: () => messages.splice(0),
});
