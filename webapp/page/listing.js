// A draw's GLSL, with each line linked to the Python line that it came from.

import { make } from "../../pykernels/display/page/elements.js";
import { find } from "./find.js";

const KEYWORDS =
  "break|const|continue|else|for|highp|if|in|inout|layout|out|precision|return|struct|uniform|" +
  "while|void|bool|u?int|float|[biu]?vec\\d|mat\\d|usampler2D\\w*";
const TOKENS = new RegExp(
  `(//.*|^#.*)|(\\b(?:${KEYWORDS})\\b)|(\\b\\d[\\w.]*|\\btrue\\b|\\bfalse\\b)|(\\w+(?=\\())|\\w+|.`,
  "g",
);
const TOKEN_CLASSES = ["comment", "keyword", "number", "call"];

export class Listing {
  #element = find("#glsl");
  /** @type {Map<HTMLElement, number>} */
  #pythonLines = new Map();

  /** @param {(line?: number) => void} onPoint hears which Python line the pointer is on */
  constructor(onPoint) {
    this.#element.onpointerover = ({ target }) => {
      const row = /** @type {HTMLElement} */ (target).closest("div");
      const line = row ? this.#pythonLines.get(row) : undefined;
      this.#mark(line);
      onPoint(line);
    };
  }

  /**
   * @param {string} glsl
   * @param {[number, number][]} links pairs of a GLSL line and its Python line
   * @param {string} [earlier] lines that are not in this source are marked as new
   */
  show(glsl, links, earlier) {
    const known = new Set(earlier?.split("\n"));
    const rows = glsl.trimEnd().split("\n").map((line) => {
      const className = earlier && !known.has(line) ? "changed" : "";
      return make("div", { className }, ...highlight(line));
    });
    this.#pythonLines = new Map(links.map(([number, line]) => [rows[number - 1], line]));
    this.#pythonLines.forEach((_, row) => row.classList.add("sourced"));
    this.#element.replaceChildren(...rows);
    this.#scrollTo(this.#element.querySelector(".sourced, .changed"));
  }

  /** Mark the GLSL that a Python line became, and bring it into view. */
  follow(/** @type {number} */ pythonLine) {
    this.#mark(pythonLine);
    this.#scrollTo(this.#element.querySelector(".linked"));
  }

  /** The Python has been edited, so its line numbers no longer hold. */
  unlink() {
    this.#mark(undefined);
    this.#pythonLines.clear();
  }

  /** @param {number | undefined} pythonLine */
  #mark(pythonLine) {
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
