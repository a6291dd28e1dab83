// The benchmark page: measures the cases of session/benchmark.py, one row at a time.

import { make } from "../../pykernels/display/page/elements.js";
import { explain, rememberedBackend } from "../page/backends.js";
import { find } from "../page/find.js";
import { duration, speedUp } from "../page/format.js";
import { hideProgress, showProgress } from "../page/loading.js";
import { offerThemes } from "../page/theme.js";
import { Python } from "../python.js";

const WIDEST_BAR = 1000; // times faster; the scale is logarithmic
const NO_GPU = "This browser imitates a GPU on the CPU, so expect NumPy to win.";

const button = find("#measure", HTMLButtonElement);
const status = find("#status");
/** @type {Map<string, HTMLTableRowElement>} */
const rows = new Map();

offerThemes();
button.onclick = measureAll;

const python = new Python(rememberedBackend(), {
  progress: showProgress,
  async ready(device) {
    for (const { name, side } of await python.call("list_cases")) {
      const heading = make("th", { scope: "row" }, name, make("small", {}, `${side} × ${side}`));
      rows.set(name, make("tr", {}, heading));
    }
    rows.forEach((row) => fill(row, ""));
    find("tbody").replaceChildren(...rows.values());
    find("#renderer").textContent = `${explain(device)} Renderer: ${device.renderer}`;
    if (/SwiftShader|llvmpipe|Basic Render/.test(device.renderer)) status.textContent = NO_GPU;
    hideProgress();
    find("table").hidden = button.disabled = false;
  },
  unavailable(message) {
    hideProgress();
    status.textContent = message;
  },
});

async function measureAll() {
  button.disabled = true;
  rows.forEach((row) => fill(row, ""));
  for (const [name, row] of rows) {
    status.textContent = `Measuring: ${name}`;
    try {
      showResult(row, await python.call("measure_case", name));
    } catch (error) {
      fill(row, make("span", { className: "fault", title: String(error) }, "Failed"));
    }
  }
  status.textContent = "Done";
  button.disabled = false;
}

/**
 * @param {HTMLTableRowElement} row
 * @param {{agrees: boolean, numpy: number, gpu: number, withCopies: number}} result
 */
function showResult(row, { agrees, numpy, gpu, withCopies }) {
  if (!agrees) return fill(row, make("span", { className: "fault" }, "Differs from NumPy"));
  const bar = make("span", { className: numpy >= gpu ? "bar" : "bar loss" }, speedUp(numpy, gpu));
  const share = Math.abs(Math.log(numpy / gpu)) / Math.log(WIDEST_BAR);
  bar.style.setProperty("--share", String(Math.min(share, 1)));
  fill(row, bar, [numpy, gpu, withCopies].map(duration));
}

/** @type {(row: HTMLTableRowElement, verdict: Node | string, times?: string[]) => void} */
function fill(row, verdict, times = ["–", "–", "–"]) {
  row.replaceChildren(row.cells[0], ...[...times, verdict].map((cell) => make("td", {}, cell)));
}
