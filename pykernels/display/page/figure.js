// One figure on the page: its picture, its colour bar, the value under the pointer, and saving.

import { button, download, make } from "./elements.js";
import { placeWithin } from "./pointer.js";
import { paintAsShown, paletteColours, zoomOf } from "./snapshot.js";

/**
 * @typedef {{palette: Uint8Array, low: string, high: string}} Legend
 * @typedef {{bitmap: ImageBitmap, kind: string, caption: string, title?: string, legend?: Legend}} Content
 * @typedef {(type: "probe" | "values" | "png", place?: {x: number, y: number}) => Promise<any>} Ask
 */

const PROBE_MILLISECONDS = 80; // each probe waits for the GPU
const MOST_STRETCHED = 8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Figure {
  #canvas = make("canvas", { role: "img", tabIndex: 0 });
  #title = make("strong");
  #readout = make("span", { className: "pk-readout" });
  #legend = make("div", { className: "pk-legend" });
  #caption = "";
  #heading = "";
  #isTranslucent = false;
  /** @type {Legend | undefined} */
  #scale;
  /** @type {{x: number, y: number} | undefined} */
  #place;
  #isProbing = false;
  #isProbeStale = false;
  #ask;

  /** @param {Ask} ask puts a question about this figure to Python */
  constructor(ask) {
    this.#ask = ask;
    const saves = [
      button("Save PNG", () => this.#savePicture()),
      button("Save .npy", () => this.#saveValues()),
    ];
    const caption = make("figcaption", {}, this.#title, this.#readout, make("span", {}, ...saves));
    this.element = make("figure", { className: "pk-figure" }, this.#canvas, this.#legend, caption);
    this.#canvas.dataset.pykernels = "";
    this.#canvas.onpointerdown = this.#canvas.onpointermove = (event) =>
      this.#aim(placeWithin(event, this.#canvas));
    this.#canvas.onpointerleave = (event) => event.pointerType === "touch" || this.#aim(undefined);
    this.#canvas.onblur = () => this.#aim(undefined);
    this.#canvas.onkeydown = (event) => this.#step(event);
  }

  /** @param {Content} content */
  update({ bitmap, kind, caption, title = "", legend }) {
    const { width, height } = bitmap;
    const heading = JSON.stringify([width, height, kind, caption, title, legend]);
    if (heading !== this.#heading) {
      this.#heading = heading;
      this.#isTranslucent = kind === "translucent";
      this.#scale = legend;
      Object.assign(this.#canvas, { width, height, ariaLabel: `${title} ${caption}`.trim() });
      const ratio = Math.min(Math.max(width / height, 1 / MOST_STRETCHED), MOST_STRETCHED);
      this.element.style.setProperty("--pk-ratio", String(ratio));
      this.element.classList.toggle("pk-plot", kind === "plot");
      this.element.classList.toggle("pk-blocky", Math.max(width, height) <= 128);
      this.#title.textContent = title;
      this.#readout.textContent = this.#caption = caption;
      this.#legend.replaceChildren(...(legend ? colourBar(legend) : []));
    }
    this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    if (this.#place) this.#probe();
  }

  /** @param {{x: number, y: number} | undefined} place */
  #aim(place) {
    this.#place = place;
    if (place) this.#probe();
    else this.#readout.textContent = this.#caption;
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const arrow = ARROWS[/** @type {keyof typeof ARROWS} */ (event.key)];
    if (!arrow) return;
    event.preventDefault();
    const { x, y } = this.#place ?? { x: 0.5, y: 0.5 };
    const pixels = event.shiftKey ? 16 : 1;
    /** @type {(start: number, direction: number, size: number) => number} */
    const move = (start, direction, size) =>
      Math.min(Math.max(start + (direction * pixels) / size, 0), 1);
    const { width, height } = this.#canvas;
    this.#aim({ x: move(x, arrow[0], width), y: move(y, arrow[1], height) });
  }

  async #probe() {
    this.#isProbeStale = true;
    if (this.#isProbing) return;
    this.#isProbing = true;
    while (this.#isProbeStale && this.#place) {
      this.#isProbeStale = false;
      const text = await this.#ask("probe", this.#place);
      if (this.#place) this.#readout.textContent = text ?? this.#caption;
      await new Promise((resolve) => setTimeout(resolve, PROBE_MILLISECONDS));
    }
    this.#isProbing = false;
  }

  /** A canvas rounds translucent colours, so those come from Python while it has them. */
  async #savePicture() {
    const zoom = zoomOf(this.#canvas);
    const bytes = this.#isTranslucent && (await this.#ask("png", zoom));
    const png = bytes ? new Blob([bytes]) : await paintAsShown(this.#canvas, zoom, this.#scale);
    this.#save("png", png);
  }

  async #saveValues() {
    const bytes = await this.#ask("values");
    if (bytes) this.#save("npy", new Blob([bytes]));
    else this.#readout.textContent = "These values are gone. Run the code again.";
  }

  /** @type {(extension: string, content: Blob) => void} */
  #save(extension, content) {
    download(`${this.#title.textContent || "figure"}.${extension}`, content);
  }
}

/** @param {Legend} legend */
function colourBar({ palette, low, high }) {
  const bar = make("span", { role: "img", ariaLabel: `Colours from ${low} to ${high}` });
  bar.style.background = `linear-gradient(to right, ${paletteColours(palette).join()})`;
  return [String(low), bar, String(high)];
}
