// Check against NumPy: whether it is offered, and what it found.

import { find } from "./find.js";
import { duration, speedUp } from "./format.js";
import { notify } from "./messages.js";

/**
 * @typedef {object} Outcome
 * @property {string} [obstacle] if there is one, there is nothing else
 * @property {"matches" | "differs" | "unsure"} verdict
 * @property {string} difference
 * @property {{name: string, compared: number, total: number}[]} samples of kernels, and of pk.vmap
 * @property {string} timed
 * @property {number} gpu milliseconds
 * @property {number} [numpy]
 */

const VERDICTS = /** @type {const} */ ({
  matches: ["Matches NumPy", "good"],
  differs: ["Differs from NumPy", "bad"],
  unsure: ["The check cannot tell", "plain"],
});

export class Offer {
  #code = "";
  #obstacle = "";

  /** @type {(code: string, obstacle: string) => void} */
  set(code, obstacle) {
    [this.#code, this.#obstacle] = [code, obstacle];
    find("#compare").textContent = obstacle ? "Why no NumPy check?" : "Check against NumPy";
  }

  /** Give the reason, if this code is known not to be checkable. */
  refuses(/** @type {string} */ code) {
    const isRefused = code === this.#code && this.#obstacle !== "";
    if (isRefused) refuse(this.#obstacle);
    return isRefused;
  }
}

/** @param {Outcome} outcome */
export function showComparison({ obstacle, verdict, difference, samples, timed, gpu, numpy }) {
  if (obstacle) return refuse(obstacle);
  const [heading, tone] = VERDICTS[verdict];
  const isPartial = verdict === "matches" && samples.some((each) => each.compared < each.total);
  const sentences = [
    `${heading}${isPartial ? " where compared" : ""}: ${difference}.`,
    ...samples.map(describeSample),
    numpy === undefined
      ? `The GPU takes ${duration(gpu)} for ${timed}.`
      : `${speedUp(numpy, gpu)}, at ${duration(gpu)} against ${duration(numpy)} for ${timed}.`,
  ];
  notify(sentences.join(" "), tone);
}

/** @param {Outcome["samples"][0]} sample */
function describeSample({ name, compared, total }) {
  const [some, all] = [compared, total].map((count) => count.toLocaleString("en"));
  if (compared === total) return `Python computed all ${all} results of ${name}, one at a time.`;
  return `Python computed ${some} of the ${all} results of ${name}, and took the rest from the GPU.`;
}

/** @param {string} obstacle */
function refuse(obstacle) {
  notify(`This code cannot be checked: ${obstacle}`);
}
