// Paints a figure as the page shows it, for saving.

const LEGEND_HEIGHT = 36;
const NARROWEST_LEGEND = 224;
const INK = "#7c8494"; // it reads on light and dark alike

/**
 * How often to repeat each pixel, across and down, to come nearest to the size on the page.
 * @param {HTMLCanvasElement} canvas
 */
export function zoomOf({ width, height, clientWidth, clientHeight }) {
  const [x, y] = [clientWidth / width, clientHeight / height];
  const isStretched = Math.abs(Math.log(x / y)) > 0.05;
  return { x: Math.max(Math.round(x), 1), y: Math.max(Math.round(isStretched ? y : x), 1) };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{x: number, y: number}} zoom
 * @param {import("./figure.js").Legend} [legend]
 * @returns {Promise<Blob>} a PNG
 */
export function paintAsShown(canvas, zoom, legend) {
  const [width, height] = [canvas.width * zoom.x, canvas.height * zoom.y];
  const page = legend
    ? new OffscreenCanvas(Math.max(width, NARROWEST_LEGEND), height + LEGEND_HEIGHT)
    : new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (page.getContext("2d"));
  pen.imageSmoothingEnabled = false;
  pen.drawImage(canvas, Math.floor((page.width - width) / 2), 0, width, height);
  if (legend) {
    const gradient = pen.createLinearGradient(0, 0, page.width, 0);
    paletteColours(legend.palette).forEach((colour, stop, { length }) => {
      gradient.addColorStop(stop / (length - 1), colour);
    });
    pen.fillStyle = gradient;
    pen.fillRect(0, height + 6, page.width, 12);
    Object.assign(pen, { fillStyle: INK, font: "12px system-ui, sans-serif" });
    pen.fillText(legend.low, 2, height + 32);
    pen.textAlign = "right";
    pen.fillText(legend.high, page.width - 2, height + 32);
  }
  return page.convertToBlob();
}

/** @param {Uint8Array} palette red, green and blue for each stop */
export function paletteColours(palette) {
  const bytes = Uint8Array.from(palette);
  return Array.from(
    { length: bytes.length / 3 },
    (_, stop) => `rgb(${bytes.subarray(3 * stop, 3 * stop + 3).join()})`,
  );
}
