// The page: hands the chosen picture to the worker, and shows what comes back.

const picker = /** @type {HTMLInputElement} */ (document.getElementById("picture"));
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("result"));
const listing = /** @type {HTMLElement} */ (document.getElementById("glsl"));

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

worker.onerror = () => {
  status.textContent = "The worker that runs Python could not start.";
};

worker.onmessage = ({ data: { message, image, glsl } }) => {
  status.textContent = message;
  if (!image) return;
  Object.assign(canvas, { width: image.width, height: image.height, hidden: false });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  Object.assign(listing, { textContent: glsl, hidden: false });
};

picker.onchange = () => {
  if (picker.files?.length) worker.postMessage(picker.files[0]);
};
