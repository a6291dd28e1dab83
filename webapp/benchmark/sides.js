// A Python for each back end, since each Python chooses one for good.

import { NAMES } from "../page/backends.js";
import { showProgress } from "../page/loading.js";
import { Python } from "../python.js";

const SOFTWARE = /SwiftShader|llvmpipe|lavapipe|softpipe|Basic Render|Software/i;

/**
 * @typedef {object} Side
 * @property {string} name
 * @property {Python} [python] missing, with the renderer, if this browser lacks the back end
 * @property {string} [renderer]
 * @property {string} [warning]
 *
 * @typedef {import("../page/backends.js").Device & {python: Python}} Started
 */

/** @returns {Promise<Side[]>} WebGL2's, and then WebGPU's */
export async function startSides() {
  // A Python that cannot have WebGPU takes WebGL2 and says why, so then one is enough.
  const forWebGPU = await start("webgpu");
  const forWebGL = forWebGPU.backend === "webgl" ? forWebGPU : await start("webgl");
  return [sideOf("webgl", forWebGL), sideOf("webgpu", forWebGPU)];
}

/** @type {(backend: string) => Promise<Started>} */
function start(backend) {
  return new Promise((resolve, reject) => {
    const python = new Python(backend, {
      progress: showProgress,
      ready: (device) => resolve({ ...device, python }),
      unavailable: (message) => reject(new Error(message)),
    });
  });
}

/** @type {(wanted: string, started: Started) => Side} */
function sideOf(wanted, { backend, reason, renderer, python }) {
  const name = NAMES[wanted];
  if (backend !== wanted) return { name, warning: `${name} is not measured, because ${reason}.` };
  const imitation = `${name} runs on a software renderer here, so its times are not a GPU's.`;
  return { name, python, renderer, warning: SOFTWARE.test(renderer) ? imitation : undefined };
}
