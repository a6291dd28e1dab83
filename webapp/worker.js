// Starts Python off the page's thread, and passes the page's calls to the session.

import { bootPython, fetchSite } from "./boot.js";
import { restoreFiles, watchFiles } from "./disk/mirror.js";
import { sendChange } from "./disk/sender.js";
import { watchingDownloads } from "./downloads.js";

const NO_WEBGL =
  "This browser gave no WebGL2 context, so there is no GPU to compute on. Turn on its hardware " +
  "acceleration, or use a current Chrome, Edge, Firefox or Safari (17 or later).";

/** @type {(event: string, detail?: unknown) => void} */
const emit = (event, detail) => postMessage({ event, detail });

/**
 * @param {object} setup
 * @param {MessagePort} setup.port
 * @param {Uint8Array} [setup.interrupt]
 * @param {Map<string, import("./disk/copy.js").Entry>} setup.files
 */
async function start({ port, interrupt, files }) {
  const site = await fetchSite();
  const booting = watchingDownloads(
    () => bootPython(site),
    (received) => emit("progress", { received, total: site.bytes }),
  ).catch((error) => {
    throw new Error(`Python did not load. Check the connection, then reload. ${error.message}`);
  });
  const [pyodide] = await Promise.all([booting, checkWebGL()]);
  pyodide.setStdin({ stdin: () => null });
  Object.assign(/** @type {any} */ (pyodide)._api, { on_fatal: () => emit("crashed") });
  const session = pyodide.pyimport("session").Session(port, emit);
  // Only now, or a file of the user's could stand in for a module that the session imports.
  restoreFiles(pyodide.FS, files);
  watchFiles(pyodide.FS, sendChange);
  if (interrupt) pyodide.setInterruptBuffer(interrupt);
  emit("ready", session.renderer);
  return session;
}

/** Found out now, this saves waiting for all of Python. */
async function checkWebGL() {
  const gl = globalThis.OffscreenCanvas && new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) throw new Error(NO_WEBGL);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
}

onmessage = ({ data: setup }) => {
  const started = start(setup);
  started.catch((error) => emit("unavailable", error.message));
  onmessage = async ({ data: { id, method, args } }) => {
    const session = await started.catch(() => {});
    try {
      postMessage({ id, result: await session?.call(method, args) });
    } catch (error) {
      postMessage({ id, error: String(error) });
    }
  };
};
