// Runs the photo pipeline in Python, off the page's thread.

import { bootPython, fetchFromSite } from "./boot.js";

const GLUE = `
def process(pixels, width, height):
    rgba = np.frombuffer(pixels.to_bytes(), np.uint8).reshape(height, width, 4).copy()
    result = stylize(pk.asarray(rgba[..., :3]))
    glsl = str(pk.explain(result))
    rgba[..., :3] = result.numpy()
    return to_js([rgba.tobytes(), glsl, pk.device_info().renderer])
`;

async function loadPipeline() {
  const pyodide = await bootPython();
  const globals = pyodide.toPy({ __name__: "photo_pipeline" });
  const source = await (await fetchFromSite("webapp/examples/photo_pipeline.py")).text();
  pyodide.runPython(source, { globals });
  pyodide.runPython(`from pyodide.ffi import to_js\npk.device_info()\n${GLUE}`, { globals });
  return globals.get("process");
}

/** @param {File} file */
async function decode(file) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read.`);
  });
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height);
}

/** @param {Error} error a Python error's cause is on its last line */
function report(error) {
  postMessage({ message: error.message.trim().split("\n").at(-1) });
}

const pipeline = loadPipeline();
pipeline.then(() => postMessage({ message: "Ready. Choose a picture." }), report);

onmessage = async ({ data: file }) => {
  try {
    const [process, { data, width, height }] = await Promise.all([pipeline, decode(file)]);
    const [pixels, glsl, renderer] = process(data, width, height);
    const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width, height);
    postMessage({ message: `${width} × ${height} pixels, computed on ${renderer}`, image, glsl });
  } catch (error) {
    report(/** @type {Error} */ (error));
  }
};
