// The benchmark page: measures the cases of session/benchmark.py, one side at a time.

import { make } from "../../pykernels/display/page/elements.js";
import { find } from "../page/find.js";
import { hideProgress } from "../page/loading.js";
import { offerThemes } from "../page/theme.js";
import { drawRow, markdownTable } from "./rows.js";
import { startSides } from "./sides.js";

const measure = find("#measure", HTMLButtonElement);
const shrink = find("#shrink", HTMLSelectElement);
const copy = find("#copy", HTMLButtonElement);
const spare = find("textarea", HTMLTextAreaElement);
const status = find("#status");
/** @type {import("./rows.js").Row[]} */
let rows = [];

offerThemes();
const sides = await startSides().catch((error) => {
  hideProgress();
  write("#warnings", [error.message]);
  return /** @type {Promise<never>} */ (new Promise(() => {}));
});
const [anyPython] = sides.flatMap(({ python }) => python ?? []);
/** @type {{name: string, side: number}[]} */
const cases = await anyPython.call("list_cases");
const warnings = sides.flatMap(({ warning }) => warning ?? []);
const renderers = sides.flatMap(({ name, renderer }) => (renderer ? `${name}: ${renderer}` : []));

write("#warnings", warnings);
write("#renderers", renderers);
clearResult();
hideProgress();
find("table").hidden = measure.disabled = false;
shrink.onchange = clearResult;
measure.onclick = measureAll;
copy.onclick = copyResult;

/** @type {(selector: string, lines: string[]) => void} */
function write(selector, lines) {
  find(selector).replaceChildren(...lines.map((line) => make("p", {}, line)));
}

function drawRows() {
  find("tbody").replaceChildren(...rows.map(drawRow));
}

function clearResult() {
  rows = cases.map(({ name, side }) => ({ name, side: side / Number(shrink.value), timings: [] }));
  drawRows();
  copy.disabled = spare.hidden = true;
  status.textContent = "";
}

async function measureAll() {
  clearResult();
  measure.disabled = shrink.disabled = true;
  for (const row of rows) {
    status.textContent = `Measuring: ${row.name}`;
    row.timings.push(await timing(anyPython, "time_in_numpy", row));
    for (const { python } of sides) {
      row.timings.push(python ? await timing(python, "time_on_gpu", row) : {});
    }
    drawRows();
  }
  status.textContent = "Done";
  measure.disabled = shrink.disabled = copy.disabled = false;
}

/**
 * @param {import("../python.js").Python} python
 * @param {string} method
 * @param {import("./rows.js").Row} row
 * @returns {Promise<import("./rows.js").Timing>}
 */
async function timing(python, method, { name, side }) {
  try {
    return (await python.call(method, name, side)) ?? { fault: "Python crashed" };
  } catch (error) {
    return { fault: String(error).trim().split("\n").at(-1) }; // a traceback ends with its cause
  }
}

async function copyResult() {
  const headings = [...find("thead tr").children].map((cell) => cell.textContent);
  const facts = [...renderers, `Browser: ${navigator.userAgent}`].map((fact) => `- ${fact}`);
  const parts = ["pykernels against NumPy", ...warnings, markdownTable(headings, rows)];
  spare.value = [...parts, facts.join("\n")].join("\n\n");
  try {
    await navigator.clipboard.writeText(spare.value);
    status.textContent = "Copied";
  } catch {
    spare.hidden = false;
    spare.select();
    status.textContent = "The browser refused. Copy the text below.";
  }
}
