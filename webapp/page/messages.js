// What the page says: the script's output, one notice at a time, and the status line.

import { make } from "../../pykernels/display/page/elements.js";
import { find } from "./find.js";

/** @type {Record<string, string>} */
const STATES = {
  loading: "Loading",
  ready: "Ready",
  running: "Running",
  animating: "Animating",
  stopped: "Stopped",
  failed: "Failed",
  done: "Finished",
};

const output = find("#output");
const notice = find("#notice");
let scrolling = 0;

find("#notice button").onclick = clearNotice;

/** @param {{kind: string, text: string}} piece */
export function print({ kind, text }) {
  const className = kind === "stdout" ? "" : kind === "notice" ? "remark" : "fault";
  output.append(make("span", { className }, String(text)));
  scrolling ||= requestAnimationFrame(() => {
    output.scrollTop = output.scrollHeight;
    scrolling = 0;
  });
}

export function clearOutput() {
  output.replaceChildren();
}

/** @type {(text: string, tone?: "plain" | "good" | "bad") => void} */
export function notify(text, tone = "plain") {
  Object.assign(notice, { hidden: false, className: tone });
  find("#notice p").textContent = text;
}

/** @param {string} text */
export function warn(text) {
  notify(text, "bad");
}

export function clearNotice() {
  notice.hidden = true;
  find("#notice p").textContent = "";
}

/** @type {(state: string, text?: string) => void} */
export function setStatus(state, text = STATES[state]) {
  Object.assign(find("#status"), { textContent: text }).dataset.state = state;
}
