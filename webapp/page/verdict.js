// What the check of an exercise found, with a hint and then a solution for a wrong answer.

import { button, make } from "../../pykernels/display/page/elements.js";
import { find } from "./find.js";
import { drawTouches } from "./touches.js";

/**
 * @typedef {object} Verdict
 * @property {string} exercise its ID
 * @property {boolean} isSolved
 * @property {string} message
 * @property {string} hint
 * @property {string} solution
 * @property {string} [inputs] those of the trial that is shown
 * @property {[string, string, string, boolean][]} [table] element, expected, got, and if wrong
 * @property {import("./touches.js").Touches} [touches]
 * @property {import("../editor/marks.js").Fault[]} [marks]
 */

const panel = find("#verdict");
/** @type {Map<string, number>} how many steps of help each exercise has been asked for */
const asked = new Map();

export function clearVerdict() {
  panel.replaceChildren();
}

/** @type {(verdict: Verdict, openNext?: () => void) => void} */
export function showVerdict(verdict, openNext) {
  const { isSolved, message, table, inputs, touches } = verdict;
  const headline = make("strong", {}, isSolved ? "Solved. " : "Not yet. ");
  const said = make("p", { className: isSolved ? "good" : "bad", role: "alert" }, headline, message);
  const parts = [
    said,
    table?.length && drawTable(table),
    isSolved ? openNext && button("Next exercise", openNext) : offerHelp(verdict),
    touches && drawTouches(touches),
    inputs && code("The check's inputs", inputs),
  ];
  panel.replaceChildren(...parts.filter((part) => part instanceof Node));
  said.scrollIntoView({ block: "nearest" }); // on a phone, the editor is far below
}

/** @param {NonNullable<Verdict["table"]>} rows */
function drawTable(rows) {
  const heads = ["Element", "Expected", "Got"].map((text) => make("th", {}, text));
  const first = rows.findIndex((row) => row[3]);
  const body = rows.map(([element, expected, got, isWrong], k) => {
    const className = k === first ? "wrong first" : isWrong ? "wrong" : "";
    return make("tr", { className }, ...[element, expected, got].map((x) => make("td", {}, x)));
  });
  return make("table", {}, make("tr", {}, ...heads), ...body);
}

/** @param {Verdict} verdict */
function offerHelp({ exercise, hint, solution }) {
  /** @type {[string, HTMLElement][]} */
  const steps = [
    ["Show a hint", make("p", { tabIndex: -1 }, make("strong", {}, "Hint. "), hint)],
    ["Show a solution", code("A solution: the kernel's body", solution.replace(/^/gm, "    "))],
  ];
  const help = make("div", { className: "help" });
  const fill = (/** @type {number} */ count) => {
    asked.set(exercise, count);
    help.replaceChildren(...steps.slice(0, count).map(([, shown]) => shown));
    if (count === steps.length) return;
    const [label, next] = steps[count];
    const reveal = () => {
      fill(count + 1);
      (next.querySelector("pre") ?? next).focus();
    };
    help.append(button(label, reveal));
  };
  fill(asked.get(exercise) ?? 0);
  return help;
}

/** @type {(title: string, text: string) => HTMLElement} */
function code(title, text) {
  return make("div", {}, make("h2", {}, title), make("pre", { tabIndex: 0 }, text));
}
