// Starts bridge.py, on this thread or in a worker.
//
// A read on WebGPU suspends Python, which it cannot do beneath a spec's synchronous call. So the
// specs that need that run again with Python in a worker, while the page waits for each answer.

import { bootPython, fetchFromSite } from "../../webapp/boot.js";

const ANSWER_BYTES = 2 ** 26;
const HEADER_BYTES = 4;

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
    while (!Atomics.load(length, 0)); // a page may not sleep
    const bytes = new Uint8Array(shared, HEADER_BYTES, length[0]).slice();
    const { result, typed, error } = JSON.parse(new TextDecoder().decode(bytes));
    if (error) throw new Error(error);
    return typed ? new /** @type {any} */ (globalThis)[typed](Uint8Array.from(result).buffer) : result;
  };
  const names = ["kernel_names", "write", "read", "release", "run"];
  const methods = Object.fromEntries(names.map((name) => [name, blocking(name)]));
  return { ...methods, read_async: methods.read };
}

/** The worker's side. */
export function serve() {
  onmessage = async ({ data: { backend, shared } }) => {
    const bridge = await startHere(backend);
    onmessage = async ({ data: { method, args } }) => {
      const answer = await bridge[method].callPromising(...args).then(portable, failed);
      const bytes = new TextEncoder().encode(JSON.stringify(answer));
      new Uint8Array(shared, HEADER_BYTES).set(bytes);
      Atomics.store(new Int32Array(shared, 0, 1), 0, bytes.length);
    };
    postMessage("ready");
  };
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
