// Work waits for its pipelines to compile in the background, and all later work behind it.
// The file is one expression.

/**
 * @typedef {object} Order
 * @property {(shaders: Kernel[], work: () => void) => void} inTurn
 * @property {<T>(work: () => T) => Promise<Awaited<T>>} whenDue
 * @property {() => boolean} isWaiting
 * @property {() => void} resume does the work that has become ready
 * @property {() => void} hurry does all of it, and leaves the waiting to the GPU's process
 * @typedef {(device: GPUDevice, health: Health) => Order} MakeOrder
 */

/** @satisfies {MakeOrder} */ ((device, health) => {
  const MOST_WAITING_MILLISECONDS = 250;
  /** @type {{shaders: Kernel[], work: () => void}[]} */
  const waiting = [];
  let waitingSince = 0;

  /** @type {(shaders: Kernel[], work: () => void) => void} */
  function inTurn(shaders, work) {
    if (!waiting.length && shaders.every(isReady)) return work();
    if (!waiting.length) waitingSince = performance.now();
    waiting.push({ shaders, work });
    // Python may not yield for a long time, and no promise settles until it does.
    if (performance.now() - waitingSince > MOST_WAITING_MILLISECONDS) hurry();
  }

  /** @param {Kernel} shader */
  function isReady(shader) {
    return Boolean(shader.pipeline || health.failure);
  }

  function resume() {
    while (waiting[0]?.shaders.every(isReady)) waiting.shift()?.work();
  }

  function hurry() {
    for (const { shaders } of waiting) {
      for (const shader of shaders) shader.pipeline ??= device.createComputePipeline(shader.recipe);
    }
    resume();
  }

  /** @type {<T>(work: () => T) => Promise<Awaited<T>>} */
  function whenDue(work) {
    return new Promise((resolve) => inTurn([], () => resolve(/** @type {any} */ (work()))));
  }

  return { hurry, inTurn, isWaiting: () => waiting.length > 0, resume, whenDue };
});
