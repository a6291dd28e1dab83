// A case's measurements, as a row of the page's table and as a line of Markdown.

import { make } from "../../pykernels/display/page/elements.js";
import { duration, speedUp } from "../page/format.js";

const WIDEST_BAR = 1000; // times faster; the scale is logarithmic
const BLANK = { text: "–" };

/**
 * @typedef {{time?: number, withCopies?: number, fault?: string}} Timing
 * @typedef {{name: string, side: number, timings: Timing[]}} Row NumPy's, WebGL2's and WebGPU's
 * @typedef {{text: string, note?: string, gain?: number, isFault?: boolean}} Cell
 */

/** @param {Row} row */
export function drawRow(row) {
  const heading = make("th", { scope: "row" }, row.name, " ", make("small", {}, shapeOf(row)));
  return make("tr", {}, heading, ...cellsOf(row).map(drawCell));
}

/** @type {(headings: string[], rows: Row[]) => string} */
export function markdownTable(headings, rows) {
  const body = rows.map((row) => [
    `${row.name}, ${shapeOf(row)}`,
    ...cellsOf(row).map(({ text, note }) => (note ? `${text} (${note})` : text)),
  ]);
  const lines = [headings, headings.map(() => "---"), ...body];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** @param {Row} row */
function shapeOf({ side }) {
  return `${side} × ${side}`;
}

/** @type {(row: Row) => Cell[]} */
function cellsOf({ timings: [numpy = {}, webgl = {}, webgpu = {}] }) {
  const duel = webgl.time && webgpu.time ? { text: speedUp(webgl.time, webgpu.time) } : BLANK;
  return [cellOf(numpy), cellOf(webgl, numpy.time), cellOf(webgpu, numpy.time), duel];
}

/** @type {(timing: Timing, numpy?: number) => Cell} */
function cellOf({ time, withCopies, fault }, numpy) {
  if (fault) return { text: fault, isFault: true };
  if (!time) return BLANK;
  if (!numpy || !withCopies) return { text: duration(time) };
  const note = `${duration(time)}; with copies ${duration(withCopies)}`;
  return { text: speedUp(numpy, time), note, gain: numpy / time };
}

/** @param {Cell} cell */
function drawCell({ text, note, gain, isFault }) {
  if (!gain) return make("td", { className: isFault ? "fault" : "" }, text);
  const bar = make("span", { className: gain >= 1 ? "bar" : "bar loss" }, text);
  const share = Math.abs(Math.log(gain)) / Math.log(WIDEST_BAR);
  bar.style.setProperty("--share", String(Math.min(share, 1)));
  return make("td", {}, bar, " ", make("small", {}, note?.replace(/ (m?s)\b/g, "\u00a0$1") ?? ""));
}
