// Draws the user's files as a tree.

import { make } from "../../pykernels/display/page/elements.js";
import { find } from "../page/find.js";
import { counted, size } from "../page/format.js";
import { nameOf } from "../store/paths.js";

/** @typedef {import("./workspace.js").Entry} Entry */
/** @typedef {{path: string, kind: "script" | "data" | "folder"}} Item */

const MAX_ROWS = 300; // folders start closed while there are more files than this
const SVG = "http://www.w3.org/2000/svg";

const collator = new Intl.Collator("en", { numeric: true });
const list = find("#file-list");
const keyOf = (/** @type {Item} */ { kind, path }) => `${kind} ${path}`;

export const kindOf = (/** @type {Entry} */ { row }) => (row.content ? "data" : "script");

export class FileList {
  /** @type {Map<string, boolean>} the folders that the user has opened or closed */
  #isOpen = new Map();
  /** @type {Map<string, HTMLLIElement>} */
  #rows = new Map();
  /** @type {Entry[]} */
  #entries = [];
  #current = "";
  #actions;

  /**
   * @param {object} actions
   * @param {(item: Item) => void} actions.open
   * @param {(item: Item, opener: HTMLElement) => void} actions.showMenu
   */
  constructor(actions) {
    this.#actions = actions;
  }

  /** @type {(entries: Entry[], current: string) => void} `current` is the open script's path */
  show(entries, current) {
    this.#entries = entries;
    this.#current = current;
    const items = this.#itemsIn("", entries);
    // Scripts always show, however many files one of them wrote.
    const shown = items.filter((item, at) => at < MAX_ROWS || item.kind === "script");
    const rows = new Map(shown.map((item) => [keyOf(item), this.#row(item)]));
    // The other rows stay in place, or a script's writes would swallow clicks and take the focus.
    this.#rows.forEach((row, key) => rows.has(key) || row.remove());
    for (const [at, row] of [...rows.values()].entries()) {
      if (row !== list.children[at]) list.insertBefore(row, list.children[at]);
    }
    this.#rows = rows;
    const left = items.length - shown.length;
    find("#more-files").textContent = left ? `And ${counted(left, "other")}, which the zip has too.` : "";
  }

  /** @param {Item} item */
  buttonOf(item) {
    return this.#rows.get(keyOf(item))?.querySelector("button") ?? undefined;
  }

  /** @type {(start: string, entries: Entry[]) => (Item & {bytes?: number, isOpen?: boolean})[]} */
  #itemsIn(start, entries) {
    const byFolder = new Map();
    for (const entry of entries.toSorted((a, b) => collator.compare(a.path, b.path))) {
      const folder = entry.path.slice(0, entry.path.indexOf("/", start.length) + 1);
      if (!byFolder.has(folder)) byFolder.set(folder, []);
      byFolder.get(folder).push(entry);
    }
    /** @type {Entry[]} */
    const files = byFolder.get("") ?? [];
    byFolder.delete("");
    /** @type {(kind: "script" | "data") => Item[]} */
    const all = (kind) =>
      files
        .filter((entry) => kindOf(entry) === kind)
        .map(({ path, row }) => ({ path, kind, bytes: row.content?.size }));
    const folders = [...byFolder].flatMap(([folder, inside]) => {
      const isOpen = this.#isOpen.get(folder) ?? this.#entries.length <= MAX_ROWS;
      const item = { path: folder.slice(0, -1), kind: /** @type {const} */ ("folder"), isOpen };
      return [item, ...(isOpen ? this.#itemsIn(folder, inside) : [])];
    });
    return [...all("script"), ...all("data"), ...folders];
  }

  /** @param {Item & {bytes?: number, isOpen?: boolean}} item */
  #row(item) {
    const row = this.#rows.get(keyOf(item)) ?? this.#makeRow(item);
    const [name, bytes] = [row.children[0], row.getElementsByTagName("small")[0]];
    const text = item.bytes === undefined ? "" : size(item.bytes);
    if (bytes.textContent !== text) bytes.textContent = text;
    name.ariaCurrent = item.kind === "script" && item.path === this.#current ? "true" : null;
    name.ariaExpanded = item.isOpen === undefined ? null : String(item.isOpen);
    return row;
  }

  /** @param {Item} item */
  #makeRow({ path, kind }) {
    const label = [icon(kind), make("span", {}, nameOf(path)), make("small")];
    const name = make("button", { type: "button", className: "name", title: path }, ...label);
    name.onclick = () => {
      if (kind !== "folder") return this.#actions.open({ path, kind });
      this.#isOpen.set(`${path}/`, name.ariaExpanded !== "true");
      this.show(this.#entries, this.#current);
    };
    const about = { ariaLabel: `Actions for ${path}`, ariaHasPopup: "menu" };
    const more = make("button", { type: "button", className: "quiet icon", ...about }, icon("more"));
    more.onclick = () => this.#actions.showMenu({ path, kind }, more);
    const row = make("li", { className: kind }, name, more);
    row.style.setProperty("--depth", String(path.split("/").length - 1));
    return row;
  }
}

/** One of those that index.html draws. */
function icon(/** @type {string} */ name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}
