// Completion, signatures and help for pykernels and NumPy, which Python finds in the real modules.

import { make } from "../../pykernels/display/page/elements.js";
import * as cm from "./codemirror.js";
import { enclosingCall, nameBefore } from "./names.js";

/**
 * @typedef {(method: "members" | "describe", path: string, imports: string[]) => Promise<any>} Lookup
 *   gives nothing while Python loads
 * @typedef {{text: string, keyword?: string}} Parameter
 * @typedef {{name: string, parameters?: Parameter[], summary: string, details: string}} Description
 * @typedef {import("@codemirror/view").Tooltip} Tooltip
 * @typedef {import("@codemirror/autocomplete").CompletionSource} CompletionSource
 */

const KEYWORD = /^\s*(\w+)\s*=(?!=)/;

/** @param {Lookup} lookup */
export function hints(lookup) {
  return [
    cm.autocompletion({ icons: false }),
    cm.pythonLanguage.data.of({ autocomplete: memberCompletions(lookup) }),
    cm.pythonLanguage.data.of({ autocomplete: keywordCompletions(lookup) }),
    signatures(lookup),
    help(lookup),
  ];
}

/** @type {(description: Description, ...more: Node[]) => HTMLElement} */
function card({ name, parameters, summary }, ...more) {
  const parts = parameters?.flatMap(({ text }) => [", ", make("span", {}, text)]).slice(1);
  const signature = make("code", {}, name, ...(parts ? ["(", ...parts, ")"] : []));
  return make("div", { className: "hint" }, signature, make("p", {}, summary), ...more);
}

/** @type {(lookup: Lookup) => CompletionSource} */
function memberCompletions(lookup) {
  return async ({ state, pos, explicit }) => {
    const typed = nameBefore(state, pos);
    if (!typed || !(typed.path || explicit)) return null;
    const { path, imports } = typed;
    const prefix = path.slice(0, path.lastIndexOf(".") + 1);
    if (!prefix && !imports.some((statement) => statement.includes("*"))) return null;
    /** @type {string[]} */
    const names = (await lookup("members", prefix.slice(0, -1), imports)) || [];
    const options = names.map((label) => ({
      label,
      info: async () => {
        const description = await lookup("describe", prefix + label, imports);
        return description ? card(description) : null;
      },
    }));
    const from = pos - path.length + prefix.length;
    return names.length ? { from, options, validFor: /^\w*$/ } : null;
  };
}

/** @type {(lookup: Lookup) => CompletionSource} */
function keywordCompletions(lookup) {
  return async ({ state, pos, explicit }) => {
    const call = enclosingCall(state);
    const typed = call?.written.at(-1)?.match(/^\s*(\w*)$/)?.[1];
    if (!call || typed === undefined || !(typed || explicit)) return null;
    /** @type {Parameter[]} */
    const parameters = (await lookup("describe", call.path, call.imports))?.parameters ?? [];
    const given = call.written.slice(0, -1).map((_, at) => meantBy(call.written, at, parameters));
    const options = parameters
      .filter(({ keyword }, index) => keyword && !given.includes(index))
      .map(({ keyword }) => ({ label: `${keyword}=`, boost: 1 }));
    return { from: pos - typed.length, options, validFor: /^\w*$/ };
  };
}

/**
 * The index of the parameter that an argument gives, or -1.
 * @type {(written: string[], at: number, parameters: Parameter[]) => number}
 */
function meantBy(written, at, parameters) {
  const name = written[at].match(KEYWORD)?.[1];
  if (name) return parameters.findIndex(({ keyword }) => keyword === name);
  if (written.slice(0, at).some((each) => KEYWORD.test(each))) return -1;
  const positional = parameters.filter(({ text }) => text !== "/").slice(0, at + 1);
  const meant = positional.find(({ text }) => text.startsWith("*")) ?? positional[at];
  return /^\*(\*|$)/.test(meant?.text) ? -1 : parameters.indexOf(meant);
}

/** A signature appears while a call is being typed, and goes when the cursor leaves the call. */
function signatures(/** @type {Lookup} */ lookup) {
  const tooltip = heldTooltip((shown, { state }) => shown.pos === enclosingCall(state)?.pos);
  const listener = cm.EditorView.updateListener.of(async ({ view, state, docChanged }) => {
    const call = docChanged && view.hasFocus && !tooltip.isShown(state) && enclosingCall(state);
    const description = call && (await lookup("describe", call.path, call.imports));
    if (!call || !description?.parameters) return;
    const dom = card(description);
    const markParameter = () => {
      const { written = [""] } = enclosingCall(view.state) ?? {};
      const meant = meantBy(written, written.length - 1, description.parameters);
      dom.querySelectorAll("span").forEach((each, at) => each.classList.toggle("meant", at === meant));
    };
    const create = () => ({ dom, mount: markParameter, update: markParameter });
    tooltip.show(view, { pos: call.pos, above: true, create });
  });
  return [tooltip.extension, listener];
}

/** The whole documentation of a name: the one under the pointer, or with F1 the one at the cursor. */
function help(/** @type {Lookup} */ lookup) {
  /** @type {(view: cm.EditorView, place: number) => Promise<Tooltip | null>} */
  async function helpAt({ state }, place) {
    const word = state.wordAt(place);
    const name = word && nameBefore(state, word.to);
    const description = name?.path && (await lookup("describe", name.path, name.imports));
    if (!word || !description) return null;
    const dom = card(description, make("pre", {}, description.details));
    return { pos: word.from, end: word.to, create: () => ({ dom: Object.assign(dom, { role: "status" }) }) };
  }

  const tooltip = heldTooltip((_, { docChanged, selection }) => !docChanged && !selection);
  const run = (/** @type {cm.EditorView} */ view) => {
    const { state } = view;
    helpAt(view, state.selection.main.head).then((found) => {
      if (view.state.doc === state.doc) tooltip.show(view, found);
    });
    return true;
  };
  const hover = cm.hoverTooltip(helpAt, { hideOnChange: true });
  return [hover, tooltip.extension, cm.keymap.of([{ key: "F1", run }])];
}

/**
 * A tooltip that stays while `lasts` says so, or until Escape or the loss of focus.
 * @param {(shown: Tooltip, change: import("@codemirror/state").Transaction) => boolean} lasts
 */
function heldTooltip(lasts) {
  /** @type {import("@codemirror/state").StateEffectType<Tooltip | null>} */
  const set = cm.StateEffect.define();
  const field = cm.StateField.define({
    create: () => /** @type {Tooltip | null} */ (null),
    update(tooltip, change) {
      const effect = change.effects.find((each) => each.is(set));
      const wanted = effect ? effect.value : tooltip;
      return wanted && lasts(wanted, change) ? wanted : null;
    },
    provide: (tooltip) => cm.showTooltip.from(tooltip),
  });
  /** @type {(view: cm.EditorView, tooltip: Tooltip | null) => void} */
  const show = (view, tooltip) => view.dispatch({ effects: set.of(tooltip) });
  const isShown = (/** @type {cm.EditorState} */ state) => Boolean(state.field(field));
  const dismissals = cm.EditorView.domEventObservers({
    blur: (_, view) => isShown(view.state) && show(view, null),
    keydown: ({ key }, view) => key === "Escape" && isShown(view.state) && show(view, null),
  });
  return { extension: [field, dismissals], show, isShown };
}
