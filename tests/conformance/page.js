// Runs TensorFlow.js's op specs, which specs.js has put in `globalThis.peer`, under Jasmine.

import { registerForwardingBackend } from "./backend.js";
import { startHere, startInWorker } from "./python.js";

/**
 * @typedef {object} Settings
 * @property {string[]} patterns regular expressions; a spec runs if its name matches one
 * @property {number} share
 * @property {number} shares
 * @property {number} run how many neighbours go to one share
 * @property {string} backend
 * @property {string[]} [names] only these run, with Python in a worker
 * @property {boolean} peer whether to test TensorFlow.js's own WebGL backend instead
 */

const { peer, report } = /** @type {any} */ (globalThis);

// Some specs expect less of a backend by this name, such as no error for an index out of range.
const BACKEND_NAME = "webgl";
const PEER_FLAGS = { SOFTWARE_WEBGL_ENABLED: true, WEBGL_CPU_FORWARD: false };
// Some specs set these flags of that backend. Here they have no effect.
const TUNING_FLAGS = ["TOPK_LAST_DIM_CPU_HANDOFF_SIZE_THRESHOLD", "TOPK_K_CPU_HANDOFF_THRESHOLD"];
const SPEC_TIMEOUT_MILLISECONDS = 300_000;

/** @param {string} fullName with the backend's name and flags after each suite's name */
const plainName = (fullName) => fullName.replaceAll(/ webgl \{.*?\}/g, "");

/** @param {Settings} settings */
function specFilter({ patterns, names, share, shares, run }) {
  const wanted = new RegExp(patterns.join("|"), "i");
  let count = 0;
  return (/** @type {any} */ spec) =>
    (names?.includes(plainName(spec.getFullName())) ?? wanted.test(plainName(spec.getFullName()))) &&
    Math.floor(count++ / run) % shares === share;
}

/** @param {any} result of a spec, a suite or the whole run */
function reportResult({ fullName = "outside any spec", status, failedExpectations }) {
  const messages = failedExpectations.map((/** @type {Error} */ failure) => failure.message);
  return report(plainName(fullName), messages.length ? "failed" : status, messages);
}

/** @param {Settings} settings */
async function runSpecs(settings) {
  const jasmine = peer.jasmineCore.core(peer.jasmineCore);
  const runner = jasmine.getEnv();
  Object.assign(globalThis, peer.jasmineCore.interface(jasmine, runner));
  jasmine.DEFAULT_TIMEOUT_INTERVAL = SPEC_TIMEOUT_MILLISECONDS;
  runner.configure({ random: false, specFilter: specFilter(settings) });

  const reportFailure = (/** @type {any} */ result) =>
    result.failedExpectations.length && reportResult(result);
  runner.addReporter({
    specDone: (/** @type {any} */ result) => result.status !== "excluded" && reportResult(result),
    suiteDone: reportFailure,
    jasmineDone: reportFailure,
  });

  const start = settings.names ? startInWorker : startHere;
  if (settings.peer) await peer.loadWebGLBackend();
  else registerForwardingBackend(peer.tf, BACKEND_NAME, await start(settings.backend));
  if (!settings.peer) for (const name of TUNING_FLAGS) peer.tf.env().registerFlag(name, () => 0);
  const flags = settings.peer ? PEER_FLAGS : {};
  peer.setTestEnvs([{ name: BACKEND_NAME, backendName: BACKEND_NAME, flags, isDataSync: true }]);
  await peer.loadSpecs();
  await runner.execute();
}

Object.assign(globalThis, {
  /** @param {Settings} settings */
  start(settings) {
    runSpecs(settings)
      .catch((error) => report("setting up", "failed", [String(error.stack ?? error)]))
      .then(() => Object.assign(globalThis, { finished: true }));
  },
});
