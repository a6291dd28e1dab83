// Finds names, calls and imports in Python that may be half typed.

import * as cm from "./codemirror.js";

/** @typedef {import("@lezer/common").SyntaxNode} SyntaxNode */

const DOTTED_NAME = /(?<![\w.])[A-Za-z_]\w*(?:\.\w+)*\.?$/;
const MODULE_NEXT = /^\s*(?:from\s+|import\s+(?:.*,\s*)?)$/;
const MEMBER_NEXT = /^\s*from\s+([\w.]+)\s+import\b\s*\(?\s*(?:[^()]*,\s*)?$/;

/**
 * The dotted name that ends at a place, which may be empty, with the imports that give it meaning.
 * @type {(state: cm.EditorState, to: number) => {path: string, imports: string[]} | undefined}
 */
export function nameBefore(state, to) {
  const node = cm.syntaxTree(state).resolveInner(to, -1);
  if (/^(Comment|String|FormatString)$/.test(node.name)) return;
  const line = state.doc.lineAt(to);
  const path = state.sliceDoc(line.from, to).match(DOTTED_NAME)?.[0] ?? "";
  const start = ancestors(node).find(({ name }) => name === "ImportStatement")?.from ?? line.from;
  const before = state.sliceDoc(Math.min(start, line.from), to - path.length);
  const module = before.match(MEMBER_NEXT)?.[1];
  if (!module && !MODULE_NEXT.test(before)) return { path, imports: importsOf(state) };
  const inFull = module ? `${module}.${path}` : path;
  return { path: inFull, imports: [`import ${inFull.split(".")[0]}`] };
}

/**
 * The call whose brackets hold the cursor, and the text of its arguments up to there.
 * @param {cm.EditorState} state
 */
export function enclosingCall(state) {
  const { head } = state.selection.main;
  const list = ancestors(cm.syntaxTree(state).resolveInner(head, -1)).find(
    (node) => node.name === "ArgList" && !(node.to === head && node.lastChild?.name === ")"),
  );
  const name = list && nameBefore(state, list.from);
  if (!list?.parent || !name?.path) return;
  const commas = list.getChildren(",").filter((comma) => comma.to <= head);
  const starts = [list.from + 1, ...commas.map((comma) => comma.to)];
  const written = starts.map((from, index) => state.sliceDoc(from, commas[index]?.from ?? head));
  return { ...name, pos: list.parent.from, written };
}

/** The text of each import statement. */
function importsOf(/** @type {cm.EditorState} */ state) {
  /** @type {string[]} */
  const statements = [];
  cm.syntaxTree(state).iterate({
    enter({ name, from, to }) {
      if (name === "ImportStatement") statements.push(state.sliceDoc(from, to));
      return !name.endsWith("Expression");
    },
  });
  return statements;
}

/** @type {(node: SyntaxNode | null) => SyntaxNode[]} with itself, the innermost first */
function ancestors(node) {
  const nodes = [];
  for (; node; node = node.parent) nodes.push(node);
  return nodes;
}
