// A draw's GLSL or WGSL, with each line linked to the Python line that it came from.

import { make } from "../../pykernels/display/page/elements.js";

const KEYWORDS =
  "break|const|continue|else|for|highp|if|in|inout|layout|out|precision|return|struct|uniform|" +
  "while|void|bool|u?int|float|[biu]?vec\\d|mat\\d|usampler2D\\w*|buffer|shared|" +
  "array|bitcast|continuing|fn|let|loop|var|[fiu]32|vec\\d[fiu]";
const TOKENS = new RegExp(
  `(//.*|^#.*|@\\w+)|(\\b(?:${KEYWORDS})\\b)|(\\b\\d[\\w.]*|\\btrue\\b|\\bfalse\\b)|(\\w+(?=\\())|\\w+|.`,
  "g",
);
const TOKEN_CLASSES = ["comment", "keyword", "number", "call"];

export class Listing {
  #element;
  /** @type {Map<HTMLElement, number>} */
  #pythonLines = new Map();

  /**
   * @param {HTMLElement} element
   * @param {(line?: number) => void} onPoint hears which Python line the pointer is on
   */
  constructor(element, onPoint) {
    this.#element = element;
    this.#element.onpointerover = ({ target }) => {
      const row = /** @type {HTMLElement} */ (target).closest("div");
      onPoint(row ? this.#pythonLines.get(row) : undefined);
    };
  }

  /**
   * @param {string} text
   * @param {[number, number][]} links pairs of a line of it and its Python line
   * @param {string} [earlier] lines that are not in this source are marked as new
   */
  show(text, links, earlier) {
    const known = new Set(earlier?.split("\n"));
    const rows = text.trimEnd().split("\n").map((line) => {
      const className = earlier && !known.has(line) ? "changed" : "";
      return make("div", { className }, ...highlight(line));
    });
    this.#pythonLines = new Map(links.map(([number, line]) => [rows[number - 1], line]));
    this.#pythonLines.forEach((_, row) => row.classList.add("sourced"));
    this.#element.replaceChildren(...rows);
    this.reveal();
  }

  /** Scroll to the first line of interest. */
  reveal() {
    const first = (/** @type {string} */ kinds) => this.#element.querySelector(`div:is(${kinds})`);
    const row = /** @type {HTMLElement | null} */ (first(".linked") ?? first(".sourced, .changed"));
    this.#scrollTo(row);
  }

  /** Mark what a Python line became, and bring it into view. */
  follow(/** @type {number} */ pythonLine) {
    this.mark(pythonLine);
    this.#scrollTo(this.#element.querySelector(".linked"));
  }

  /** The Python has been edited, so its line numbers no longer hold. */
  unlink() {
    this.mark(undefined);
    this.#pythonLines.clear();
  }

  /** @param {number | undefined} pythonLine */
  mark(pythonLine) {
    this.#pythonLines.forEach((line, row) => row.classList.toggle("linked", line === pythonLine));
  }

  /** @param {HTMLElement | null} row */
  #scrollTo(row) {
    if (row) this.#element.scrollTop = row.offsetTop - this.#element.clientHeight / 4;
  }
}

/** @param {string} line */
function highlight(line) {
  /** @type {(Node | string)[]} */
  const parts = [];
  for (const [text, ...groups] of line.matchAll(TOKENS)) {
    const className = TOKEN_CLASSES[groups.findIndex(Boolean)];
    if (className) parts.push(make("span", { className }, text));
    else parts.push(typeof parts.at(-1) === "string" ? parts.pop() + text : text);
  }
  return parts;
}
