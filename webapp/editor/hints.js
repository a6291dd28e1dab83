// Completion and signatures for pk.* and np.*, which Python looks up in the real modules.

import { make } from "../../pykernels/display/page/elements.js";
import * as cm from "./codemirror.js";

/**
 * @typedef {(method: "members" | "describe", path: string) => Promise<any>} Lookup
 * @typedef {import("@codemirror/view").Tooltip} Tooltip
 */

const DOTTED_NAME = /(?<![\w.])(?:pk|np)(?:\.\w*)+$/;

/** @param {Lookup} lookup */
export function hints(lookup) {
  return [
    cm.autocompletion({ icons: false }),
    cm.pythonLanguage.data.of({ autocomplete: completions(lookup) }),
    signatures(lookup),
  ];
}

/** @param {{signature: string, summary: string}} description */
function card({ signature, summary }) {
  return make("div", { className: "hint" }, make("code", {}, signature), make("p", {}, summary));
}

/** @type {(lookup: Lookup) => import("@codemirror/autocomplete").CompletionSource} */
function completions(lookup) {
  return async (context) => {
    const typed = context.matchBefore(DOTTED_NAME);
    const { name } = cm.syntaxTree(context.state).resolveInner(context.pos, -1);
    if (!typed || name === "Comment" || name === "String") return null;
    const path = typed.text.slice(0, typed.text.lastIndexOf("."));
    /** @type {{label: string, type: string}[]} */
    const members = (await lookup("members", path)) ?? [];
    const options = members.map((member) => ({
      ...member,
      info: async () => {
        const description = await lookup("describe", `${path}.${member.label}`);
        return description ? card(description) : null;
      },
    }));
    return { from: typed.from + path.length + 1, options, validFor: /^\w*$/ };
  };
}

/** The name and place of the call whose brackets hold the cursor. */
function enclosingCall(/** @type {cm.EditorState} */ state) {
  const { head } = state.selection.main;
  /** @type {import("@lezer/common").SyntaxNode | null} */
  let node = cm.syntaxTree(state).resolveInner(head, -1);
  for (; node; node = node.parent) {
    const isClosed = node.to === head && state.sliceDoc(head - 1, head) === ")";
    if (node.name === "ArgList" && node.parent && !isClosed) {
      const path = state.sliceDoc(node.parent.from, node.from);
      return path.match(DOTTED_NAME)?.[0] === path ? { path, pos: node.parent.from } : undefined;
    }
  }
}

/** A signature appears while a call is being typed, and goes when the cursor leaves the call. */
function signatures(/** @type {Lookup} */ lookup) {
  /** @type {import("@codemirror/state").StateEffectType<Tooltip | null>} */
  const setTooltip = cm.StateEffect.define();
  const field = cm.StateField.define({
    create: () => /** @type {Tooltip | null} */ (null),
    update(tooltip, { effects, state }) {
      const effect = effects.find((each) => each.is(setTooltip));
      const wanted = effect ? effect.value : tooltip;
      return wanted && wanted.pos === enclosingCall(state)?.pos ? wanted : null;
    },
    provide: (tooltip) => cm.showTooltip.from(tooltip),
  });
  const listener = cm.EditorView.updateListener.of(async ({ view, state, docChanged }) => {
    const call = docChanged && !state.field(field) && enclosingCall(state);
    const description = call && (await lookup("describe", call.path));
    if (!call || !description) return;
    const tooltip = { pos: call.pos, above: true, create: () => ({ dom: card(description) }) };
    view.dispatch({ effects: setTooltip.of(tooltip) });
  });
  const dismiss = (/** @type {unknown} */ _, /** @type {cm.EditorView} */ view) =>
    view.dispatch({ effects: setTooltip.of(null) });
  return [field, listener, cm.EditorView.domEventHandlers({ blur: dismiss })];
}
