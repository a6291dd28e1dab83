// Which back end is in use and why, and the visitor's choice of one.

import { recall, remember } from "../store/settings.js";
import { find } from "./find.js";

/** @typedef {{backend: string, reason: string, renderer: string}} Device */

/** @type {Record<string, string>} */
export const NAMES = { webgl: "WebGL2", webgpu: "WebGPU" };

/** A value of pk.flags.BACKEND. */
export function rememberedBackend() {
  const choice = recall("backend") ?? "";
  return Object.hasOwn(NAMES, choice) ? choice : "auto";
}

/** @param {Device} device */
export function explain({ backend, reason }) {
  return `Running on ${NAMES[backend]}, because ${reason}.`;
}

export class BackendMenu {
  choice = rememberedBackend();

  /** @param {(choice: string) => void} onChoose */
  constructor(onChoose) {
    find(`#backends [value=${this.choice}]`, HTMLInputElement).checked = true;
    find("#backends").onchange = ({ target }) => {
      this.choice = /** @type {HTMLInputElement} */ (target).value;
      remember("backend", this.choice);
      onChoose(this.choice);
    };
  }

  /** @param {Device} [device] none while Python starts */
  show(device) {
    find("#backend").textContent = device ? NAMES[device.backend] : "Back end";
    find("#reason").textContent = device ? explain(device) : "";
    find("#renderer").textContent = find("#backends small").textContent = device?.renderer ?? "";
  }

  /** @param {Device} device */
  isFallback({ backend }) {
    return this.choice !== "auto" && this.choice !== backend;
  }
}
