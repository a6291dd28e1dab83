// Marks on lines: their indents, and until the next edit, errors and the source of some GLSL.

import * as cm from "./codemirror.js";

/** @typedef {{line: number, message: string}} Fault */

/** @param {string} className */
function lineMarker(className) {
  const decoration = cm.Decoration.line({ class: className });
  /** @type {import("@codemirror/state").StateEffectType<number[]>} */
  const effect = cm.StateEffect.define();
  const field = cm.StateField.define({
    create: () => cm.Decoration.none,
    update(marks, { docChanged, effects }) {
      const starts = effects.find((each) => each.is(effect))?.value;
      if (starts) return cm.Decoration.set(starts.map((at) => decoration.range(at)), true);
      return docChanged ? cm.Decoration.none : marks;
    },
    provide: (marks) => cm.EditorView.decorations.from(marks),
  });
  return { effect, field };
}

const faulty = lineMarker("faulty");
const linked = lineMarker("linked");

export const lineMarks = [faulty.field, linked.field];

/** A wrapped line continues a little past its own indent. */
export const hangingIndents = cm.EditorView.decorations.of(({ state: { doc }, viewport }) => {
  const marks = [];
  for (let at = viewport.from; at <= viewport.to; at = doc.lineAt(at).to + 1) {
    const { from, text } = doc.lineAt(at);
    const spaces = text.search(/[^ ]/);
    const attributes = { style: `--indent: ${spaces + 2}ch` };
    if (spaces > 0) marks.push(cm.Decoration.line({ attributes }).range(from));
  }
  return cm.Decoration.set(marks);
});

/** @type {(view: cm.EditorView, faults: Fault[]) => void} */
export function markFaults(view, faults) {
  const found = faults.map(({ line, message }) => ({ line: lineOf(view, line), message }));
  const diagnostics = found.map(({ line, message }) => ({
    from: line.to - line.text.trimStart().length,
    to: line.to,
    severity: /** @type {const} */ ("error"),
    message: String(message),
  }));
  view.dispatch(cm.setDiagnostics(view.state, diagnostics), {
    effects: faulty.effect.of(found.map(({ line }) => line.from)),
  });
  // Someone who is reading the code, such as an exercise's task, keeps their place.
  if (found.length && !view.dom.closest(".coding")) reveal(view, found[0].line.from);
}

/** @type {(view: cm.EditorView, line?: number) => void} */
export function markLinked(view, line) {
  const starts = line ? [lineOf(view, line).from] : [];
  view.dispatch({ effects: linked.effect.of(starts) });
  if (line) reveal(view, starts[0]);
}

/** @type {(view: cm.EditorView, number: number) => import("@codemirror/state").Line} */
function lineOf({ state: { doc } }, number) {
  return doc.line(Math.min(Math.max(number, 1), doc.lines));
}

/**
 * Scrolls the editor alone: in a short window, the page must stay where the reader is.
 * @type {(view: cm.EditorView, position: number) => void}
 */
function reveal(view, position) {
  const { top, bottom } = view.lineBlockAt(position);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || bottom > scrollTop + clientHeight) {
    view.scrollDOM.scrollTop = top - clientHeight / 2;
  }
}
