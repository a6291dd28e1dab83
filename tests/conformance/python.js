// Starts bridge.py, on this thread or in a worker.
//
// A read on WebGPU suspends Python, which it cannot do beneath a spec's synchronous call. So the
// specs that need that run again with Python in a worker, while the page waits for each answer.

import { bootPython, fetchFromSite } from "../../webapp/boot.js";

const ANSWER_BYTES = 2 ** 26;
const HEADER_BYTES = 4;
const PATIENCE_MILLISECONDS = 20_000;

/** @param {string} backend */
export async function startHere(backend) {
  const pyodide = await bootPython();
  const globals = pyodide.toPy({});
  const source = await (await fetchFromSite("tests/conformance/bridge.py")).text();
  pyodide.runPython(source, { globals, filename: "bridge.py" });
  return globals.get("start")(backend);
}

/** @param {string} backend */
export async function startInWorker(backend) {
  const shared = new SharedArrayBuffer(HEADER_BYTES + ANSWER_BYTES);
  const length = new Int32Array(shared, 0, 1);
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.postMessage({ backend, shared });
  await new Promise((resolve, reject) => Object.assign(worker, { onmessage: resolve, onerror: reject }));

  /** @type {(method: string) => (...args: unknown[]) => unknown} */
  const blocking = (method) => (...args) => {
    Atomics.store(length, 0, 0);
    worker.postMessage({ method, args });
    const deadline = performance.now() + PATIENCE_MILLISECONDS;
    // A page may not sleep.
    while (!Atomics.load(length, 0)) {
      if (performance.now() > deadline) throw new Error(`the worker did not answer ${method}`);
    }
    const bytes = new Uint8Array(shared, HEADER_BYTES, length[0]).slice();
    const { result, typed, error } = JSON.parse(new TextDecoder().decode(bytes));
    if (error) throw new Error(error);
    return typed ? new /** @type {any} */ (globalThis)[typed](Uint8Array.from(result).buffer) : result;
  };
  const names = ["kernel_names", "write", "read", "release", "run"];
  const methods = Object.fromEntries(names.map((name) => [name, blocking(name)]));

  /** A canvas cannot be posted, so what Python puts on it comes back, to be put on it here. */
  function run(/** @type {string} */ name, /** @type {any} */ inputs, /** @type {any} */ attrs) {
    if (name !== "Draw") return methods.run(name, inputs, attrs);
    const { canvas, ...rest } = attrs;
    const { width, height, pixels, ...result } = /** @type {any} */ (blocking("draw")(inputs, rest));
    if (result.error) return result;
    const context = Object.assign(canvas, { width, height }).getContext("2d");
    context.putImageData(new ImageData(Uint8ClampedArray.from(pixels), width), 0, 0);
    return result;
  }

  return { ...methods, run, read_async: methods.read };
}

/** The worker's side. */
export function serve() {
  onmessage = async ({ data: { backend, shared } }) => {
    const bridge = await startHere(backend);
    onmessage = async ({ data: { method, args } }) => {
      const call = method === "draw" ? draw(bridge, args) : bridge[method].callPromising(...args);
      const answer = await call.then(portable, failed);
      const bytes = new TextEncoder().encode(JSON.stringify(answer));
      new Uint8Array(shared, HEADER_BYTES).set(bytes);
      Atomics.store(new Int32Array(shared, 0, 1), 0, bytes.length);
    };
    postMessage("ready");
  };
}

/** It takes the place of a canvas and its context, and keeps what is put on it. */
class Relay {
  width = 0;
  height = 0;
  /** @type {number[]} */
  pixels = [];

  getContext() {
    return this;
  }

  /** @param {ImageData} image */
  putImageData(image) {
    this.pixels = [...image.data];
  }
}

/** @type {(bridge: any, args: any[]) => Promise<object>} */
async function draw(bridge, [inputs, attrs]) {
  const canvas = new Relay();
  return { ...(await bridge.run.callPromising("Draw", inputs, { ...attrs, canvas })), ...canvas };
}

/** JSON has no NaN, so a typed array goes as its bytes. */
function portable(/** @type {unknown} */ result) {
  if (!ArrayBuffer.isView(result)) return { result };
  const bytes = new Uint8Array(result.buffer, result.byteOffset, result.byteLength);
  return { typed: result.constructor.name, result: [...bytes] };
}

function failed(/** @type {Error} */ error) {
  return { error: error.message };
}
