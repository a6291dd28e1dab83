// The Python editor.

import * as cm from "./codemirror.js";
import { hints } from "./hints.js";
import { tabIndentsAtWork } from "./indenting.js";
import { hangingIndents, lineMarks, markFaults, markLinked } from "./marks.js";

const { tags } = cm;
const CURSOR_MARGIN = 24; // pixels

// The colours are in code.css, which the GLSL listing shares.
const highlighter = cm.tagHighlighter([
  { tag: tags.keyword, class: "keyword" },
  { tag: tags.comment, class: "comment" },
  { tag: tags.string, class: "string" },
  { tag: [tags.number, tags.bool, tags.null], class: "number" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "call" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.className], class: "call" },
  { tag: tags.meta, class: "keyword" },
]);

export class Editor {
  #view;
  #extensions;

  /**
   * @param {Element} parent
   * @param {object} options
   * @param {import("./hints.js").Lookup} options.lookup
   * @param {(code: string) => void} options.onEdit
   * @param {(line: number) => void} options.onCursor
   */
  constructor(parent, { lookup, onEdit, onCursor }) {
    this.#extensions = [
      cm.python(),
      cm.syntaxHighlighting(highlighter),
      cm.lineNumbers(),
      cm.highlightActiveLine(),
      cm.history(),
      cm.indentUnit.of("    "),
      cm.indentOnInput(),
      cm.bracketMatching(),
      cm.closeBrackets(),
      hints(lookup),
      lineMarks,
      cm.EditorView.lineWrapping,
      hangingIndents,
      tabIndentsAtWork(),
      cm.EditorView.scrollMargins.of(() => ({ top: CURSOR_MARGIN, bottom: CURSOR_MARGIN })),
      // Outside the editor, a tooltip would cover Run or lie under an on-screen keyboard.
      cm.tooltips({ tooltipSpace: () => parent.getBoundingClientRect() }),
      cm.keymap.of([
        { key: "Mod-Enter", run: () => true }, // the page runs the code; insert no line
        ...cm.closeBracketsKeymap,
        ...cm.defaultKeymap,
        ...cm.historyKeymap,
        ...cm.searchKeymap,
      ]),
      cm.EditorView.contentAttributes.of({
        "aria-label": "Python code",
        "aria-description": "Once you type, Tab indents. Press Escape and then Tab to move on.",
        tabindex: "0", // or checkers take the scrolling code to be out of a keyboard's reach
      }),
      cm.EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) onEdit(state.doc.toString());
        if (selectionSet) onCursor(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
    // What is typed before a document is open would go nowhere.
    this.#view = new cm.EditorView({ parent, extensions: cm.EditorView.editable.of(false) });
    new ResizeObserver(() => this.#keepCursorInSight()).observe(parent);
  }

  get code() {
    return this.#view.state.doc.toString();
  }

  /** Show another document, with a history of its own. */
  open(/** @type {string} */ doc) {
    this.#view.setState(cm.EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** Replace the text, as an edit that can be undone. */
  replace(/** @type {string} */ insert) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  markFaults(/** @type {import("./marks.js").Fault[]} */ faults) {
    markFaults(this.#view, faults);
  }

  markLinked(/** @type {number | undefined} */ line) {
    markLinked(this.#view, line);
  }

  /** An on-screen keyboard takes the editor's room after the cursor has been placed. */
  #keepCursorInSight() {
    const view = this.#view;
    const { head } = view.state.selection.main;
    if (view.hasFocus) view.dispatch({ effects: cm.EditorView.scrollIntoView(head) });
  }
}
