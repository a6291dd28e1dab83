// Starts Python off the page's thread, and passes the page's calls to the session.

import { bootPython, fetchSite } from "./boot.js";
import { putFiles, watchFiles } from "./disk/mirror.js";
import { sendChange } from "./disk/sender.js";
import { watchingDownloads } from "./downloads.js";
import { signalBuffer } from "./signals.js";

const NO_GPU =
  "This browser gave neither WebGL2 nor WebGPU, so there is no GPU to compute on. Turn on its " +
  "hardware acceleration, or use a current Chrome, Edge, Firefox or Safari (17 or later).";

/** @type {(event: string, detail?: unknown) => void} */
const emit = (event, detail) => postMessage({ event, detail });

/**
 * @param {object} setup
 * @param {MessagePort} setup.port
 * @param {string} setup.backend a value of pk.flags.BACKEND
 * @param {Uint8Array} [setup.interrupt]
 * @param {Map<string, import("./disk/copy.js").Entry>} setup.files
 */
async function start({ port, backend, interrupt, files }) {
  const site = await fetchSite();
  const booting = watchingDownloads(
    () => bootPython(site),
    (received) => emit("progress", { received, total: site.bytes }),
  ).catch((error) => {
    throw new Error(`Python did not load. Check the connection, then reload. ${error.message}`);
  });
  const [pyodide] = await Promise.all([booting, checkGPU()]);
  pyodide.setStdin({ stdin: () => null });
  Object.assign(/** @type {any} */ (pyodide)._api, { on_fatal: () => emit("crashed") });
  const session = pyodide.pyimport("session").Session(port, emit);
  const device = await session.call("take", [backend]).catch((/** @type {any} */ error) => {
    throw error.type === "WebGLUnavailableError" ? new Error(NO_GPU) : error;
  });
  const checkSoon = pyodide.pyimport("_suspension").check_soon;
  putFiles(pyodide.FS, files);
  watchFiles(pyodide.FS, sendChange);
  if (interrupt) pyodide.setInterruptBuffer(signalBuffer(interrupt, checkSoon));
  emit("ready", device);
  return { session, FS: pyodide.FS };
}

/** Found out now, this saves waiting for all of Python. */
async function checkGPU() {
  const gl = globalThis.OffscreenCanvas && new OffscreenCanvas(1, 1).getContext("webgl2");
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  if (!gl && !(await navigator.gpu?.requestAdapter())) throw new Error(NO_GPU);
}

onmessage = ({ data: setup }) => {
  const started = start(setup);
  started.catch((error) => emit("unavailable", error.message));
  onmessage = async ({ data: { id, method, args, files } }) => {
    const { session, FS } = (await started.catch(() => {})) ?? {};
    if (files) return putFiles(FS, files);
    try {
      postMessage({ id, result: await session?.call(method, args) });
    } catch (error) {
      postMessage({ id, error: String(error) });
    }
  };
};
