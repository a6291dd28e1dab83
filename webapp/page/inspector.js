// The draws of the last run, and the switches that change how they are compiled.

import { make } from "../../pykernels/display/page/elements.js";
import { find } from "./find.js";
import { counted, duration, size } from "./format.js";
import { Listing } from "./listing.js";

/**
 * @typedef {object} Draw
 * @property {string[]} operations
 * @property {string} emulated the 64-bit dtype that it works on in software, if any
 * @property {string[]} inputs
 * @property {string} output
 * @property {number} bytesRead
 * @property {number} bytesWritten
 * @property {number} count
 * @property {number} milliseconds
 * @property {Record<string, {text: string, links: [number, number][]}>} sources by language
 * @property {ImageBitmap} [thumbnail] missing if the run was stopped first
 *
 * @typedef {object} Report
 * @property {string} code
 * @property {Record<string, boolean>} flags
 * @property {boolean} [isFrame] whether it is of one frame, and not of the script
 * @property {Draw[]} draws
 * @property {number} leftOut
 * @property {string} method
 * @property {number} heldBytes
 */

export class Inspector {
  #switches = [...find("#switches").querySelectorAll("input")];
  #list = find("#draws");
  /** @type {Report | undefined} */
  #report;
  /** @type {Report | undefined} the same code, before a switch was changed */
  #before;
  #selected = 0;
  /** @type {Map<string, Listing>} */
  #listings = new Map();

  /** @param {{onSwitch: () => void, onPoint: (line?: number) => void}} listeners */
  constructor({ onSwitch, onPoint }) {
    find("#switches").onchange = onSwitch;
    for (const language of ["glsl", "wgsl"]) {
      const listing = new Listing(find(`#${language}`), (line) => {
        this.#listings.forEach((each) => each.mark(line));
        onPoint(line);
      });
      this.#listings.set(language, listing);
    }
    find("#languages").onchange = () => this.#listings.forEach((each) => each.reveal());
  }

  /** @param {number} pythonLine */
  follow(pythonLine) {
    this.#listings.forEach((each) => each.follow(pythonLine));
  }

  unlink() {
    this.#listings.forEach((each) => each.unlink());
  }

  get isOpen() {
    return !find("#inspector").hidden;
  }

  get flags() {
    return Object.fromEntries(this.#switches.map(({ name, checked }) => [name, checked]));
  }

  get isEmpty() {
    return !find("#totals").childElementCount;
  }

  get isOfFrame() {
    return Boolean(this.#report?.isFrame);
  }

  clear() {
    this.#report = this.#before = undefined;
    this.explain("Run the code to see its draws.");
  }

  /** Show this instead of any draws. The next are still compared with the last. */
  explain(/** @type {string} */ text) {
    find("#totals").textContent = text;
    this.#list.replaceChildren();
    this.#showSources();
  }

  /** @param {Report} report */
  show(report) {
    const last = this.#report;
    const isComparable = last?.code === report.code && last.draws.length === report.draws.length;
    if (!isComparable) this.#selected = mostTelling(report.draws);
    if (last?.code !== report.code || last.isFrame !== report.isFrame) this.#before = undefined;
    else if (JSON.stringify(last.flags) !== JSON.stringify(report.flags)) this.#before = last;
    this.#report = report;

    const notes = [`Arrays hold ${size(report.heldBytes)}.`, `Timed by ${report.method}.`];
    if (this.#before) notes.unshift(`Before the switch: ${totals(this.#before)}.`);
    const doubles = report.draws.filter(({ emulated }) => emulated === "float64");
    if (doubles.length) {
      notes.unshift(`Float64 takes ${totals({ draws: doubles })}; dtype=pk.float32 is faster.`);
    }
    if (report.leftOut) notes.push(`${counted(report.leftOut, "later draw")} not listed.`);
    const heading = `${report.isFrame ? "One frame: " : ""}${totals(report)}`;
    find("#totals").replaceChildren(make("strong", {}, heading), " ", notes.join(" "));
    const slowest = Math.max(...report.draws.map((draw) => draw.milliseconds * draw.count));
    this.#list.replaceChildren(...report.draws.map((draw, at) => this.#row(draw, at, slowest)));
    this.#select(this.#selected);
    const row = this.#list.querySelectorAll("li")[this.#selected];
    if (row) this.#list.scrollTop = row.offsetTop + row.offsetHeight - this.#list.clientHeight;
  }

  /** @param {number} index */
  #select(index) {
    this.#selected = index;
    this.#list.querySelectorAll("button").forEach((row, at) => {
      row.ariaCurrent = String(at === index);
    });
    this.#showSources(this.#report?.draws[index]);
  }

  /** @param {Draw} [draw] */
  #showSources(draw) {
    find("#languages").hidden = find("#wgsl").hidden = !draw?.sources.wgsl;
    this.#listings.forEach((listing, language) => {
      const { text = "", links = [] } = draw?.sources[language] ?? {};
      const earlier = this.#before?.draws.map(({ sources }) => sources[language]?.text).join("\n");
      listing.show(text, links, earlier);
    });
  }

  /** @type {(draw: Draw, index: number, slowest: number) => HTMLElement} */
  #row(draw, index, slowest) {
    const { width, height } = draw.thumbnail ?? { width: 1, height: 1 };
    const thumbnail = make("canvas", { width, height, ariaHidden: "true" });
    thumbnail.getContext("bitmaprenderer")?.transferFromImageBitmap(draw.thumbnail ?? null);
    const operations = summarize(draw.operations);
    const title = `No GPU in a browser has ${draw.emulated}, so this draw does it in software`;
    const marks = draw.emulated ? [make("mark", { title }, draw.emulated)] : [];
    const shapes = `${draw.inputs.join(", ")} → ${draw.output}`;
    const time = `${draw.count > 1 ? `${draw.count} × ` : ""}${duration(draw.milliseconds)}`;
    const row = make(
      "button",
      { type: "button", onclick: () => this.#select(index) },
      thumbnail,
      make("strong", { title: operations }, ...marks, operations),
      make("strong", {}, time),
      make("span", { title: shapes }, shapes),
      make("span", {}, `${size(draw.bytesRead)} in, ${size(draw.bytesWritten)} out`),
    );
    row.style.setProperty("--share", String((draw.milliseconds * draw.count) / slowest || 0));
    return make("li", {}, row);
  }
}

/** The first draw of a Python kernel, or else the one into which most was fused. */
function mostTelling(/** @type {Draw[]} */ draws) {
  const scores = draws.map(({ sources, operations }) =>
    sources.glsl.links.length ? Infinity : operations.length,
  );
  return scores.indexOf(Math.max(...scores));
}

/** Each operation once, with how often it occurs. */
function summarize(/** @type {string[]} */ operations) {
  const names = [...new Set(operations)];
  const counts = names.map((name) => operations.filter((each) => each === name).length);
  return names.map((name, at) => (counts[at] > 1 ? `${name} ×${counts[at]}` : name)).join(", ");
}

/** @param {{draws: Draw[]}} report */
function totals({ draws }) {
  const count = draws.reduce((sum, draw) => sum + draw.count, 0);
  const time = draws.reduce((sum, draw) => sum + draw.count * draw.milliseconds, 0);
  return `${counted(count, "draw")} in ${duration(time)}`;
}
