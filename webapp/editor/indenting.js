// Tab indents for someone who is at work in the editor, and moves on for someone passing through.

import * as cm from "./codemirror.js";

export function tabIndentsAtWork() {
  let isAtWork = false;

  /** @param {cm.EditorView} view */
  function release(view) {
    isAtWork = false;
    view.scrollDOM.classList.remove("indenting");
    return false;
  }

  /** @type {(command?: import("@codemirror/view").Command) => import("@codemirror/view").Command} */
  const whileAtWork = (command) => (view) => {
    if (isAtWork) view.scrollDOM.classList.add("indenting"); // code.css then shows the way out
    return isAtWork && Boolean(command?.(view));
  };

  const { run, shift } = cm.indentWithTab;
  return [
    cm.keymap.of([
      { key: "Tab", run: whileAtWork(run), shift: whileAtWork(shift) },
      { key: "Escape", run: release },
    ]),
    cm.EditorView.domEventHandlers({
      mousedown: () => void (isAtWork = true),
      // The editor is still the active element when it is the window that lost the focus.
      blur: (_, view) => document.activeElement !== view.contentDOM && release(view),
    }),
    cm.EditorView.updateListener.of(({ docChanged, selectionSet, state, view }) => {
      const isSelecting = selectionSet && !state.selection.main.empty;
      if (view.hasFocus && (docChanged || isSelecting)) isAtWork = true;
    }),
  ];
}
