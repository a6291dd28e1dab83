// Keeps every call inside error scopes, and notes what has failed. The file is one expression.

/**
 * @typedef {{cause: string, isOutOfMemory: boolean}} Failure
 * @typedef {object} Health
 * @property {Failure} [failure]
 * @property {boolean} isLost
 * @property {(cause: string) => void} fail
 * @property {(detail?: {message: string}) => void} noteLoss
 * @property {() => Promise<Failure | undefined>} verdict
 * @typedef {(device: GPUDevice, onFailure: () => void) => Health} MakeHealth
 */

/** @satisfies {MakeHealth} */ ((device, onFailure) => {
  /** @type {GPUErrorFilter[]} */
  const FILTERS = ["validation", "internal", "out-of-memory"];
  /** @type {Health} */
  const health = { failure: undefined, isLost: false, fail, noteLoss, verdict };
  /** @type {Promise<unknown>} */
  let lastVerdict = Promise.resolve();

  /** @type {(cause: string, isOutOfMemory?: boolean) => void} */
  function fail(cause, isOutOfMemory = false) {
    if (!health.failure || isOutOfMemory) health.failure = { cause, isOutOfMemory };
    onFailure();
  }

  /** @param {{message: string}} [detail] */
  function noteLoss(detail) {
    health.isLost = true;
    fail(detail?.message ? `was lost (${detail.message})` : "was lost");
  }

  /** Settles the errors of every call so far, since a command that failed leaves old data. */
  async function verdict() {
    const errors = FILTERS.map(() => device.popErrorScope().then(noteError, noteLoss));
    FILTERS.forEach((filter) => device.pushErrorScope(filter));
    await (lastVerdict = Promise.all([lastVerdict, ...errors]).then(() => {}));
    return health.failure;
  }

  /** @param {GPUError | null} error */
  function noteError(error) {
    if (error) fail(`failed: ${error.message}`, error instanceof GPUOutOfMemoryError);
  }

  FILTERS.forEach((filter) => device.pushErrorScope(filter));
  device.lost.then(noteLoss);
  return health;
});
