// The page behind `serve.py run`. It posts the worker's messages to the host, and stays
// responsive while Python is busy.

import { ask, BACKLOG, SIGNAL, weight } from "./channel.js";

const SIGINT = 2;

const channel = new URL(`../../${location.search.slice(1)}/`, location.href).href;
const shared = new Int32Array(new SharedArrayBuffer(8));
const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

/** @type {import("./channel.js").Message[]} */
const waiting = [];
let isPosting = false;

/** @param {import("./channel.js").Message} message */
async function forward(message) {
  waiting.push(message);
  if (isPosting) return;
  isPosting = true;
  while (waiting.length) {
    // A batch is one line of JSON, and then the bytes of each message in turn.
    const batch = waiting.splice(0);
    const heads = batch.map(({ bytes, ...head }) => ({ ...head, length: bytes?.length ?? 0 }));
    const body = new Blob([JSON.stringify(heads), "\n", ...batch.map(({ bytes }) => bytes ?? "")]);
    await ask(`${channel}messages`, body);
    for (const sent of batch) Atomics.sub(shared, BACKLOG, weight(sent));
    Atomics.notify(shared, BACKLOG);
  }
  isPosting = false;
}

worker.onmessage = (event) => forward(event.data);
worker.onerror = (event) => forward({ type: "failed", text: event.message });
worker.postMessage({ channel, shared, job: await (await ask(`${channel}job`)).json() });

Object.assign(globalThis, {
  interrupt() {
    Atomics.store(shared, SIGNAL, SIGINT); // which a busy Python sees
    worker.postMessage("interrupt"); // and this, an idle one
  },
});
