// The examples, and the menu that lists them above the user's own scripts.

import { make } from "../../pykernels/display/page/elements.js";
import { fetchFromSite } from "../boot.js";
import { folderOf } from "../store/paths.js";
import { recall } from "../store/settings.js";
import { find } from "./find.js";

const COURSES = { exercises: "Exercises", threads: "Exercises on threads" };
/** @type {Record<string, string>} by folder */
const GROUPS = { "": "Gallery", tour: "Tour", ...COURSES };

export class Examples {
  /** @type {Map<string, string>} by id */
  #titles = new Map();
  #menu = find("#documents", HTMLSelectElement);
  #listed = "";
  #open = "";
  /** What the menu shows while it is being opened. */
  #chosen = "";

  /** @param {(id: string) => Promise<void>} onChoose */
  constructor(onChoose) {
    this.#menu.onchange = async () => {
      const id = (this.#chosen = this.#menu.value);
      await onChoose(id);
      if (this.#chosen !== id) return;
      this.#chosen = "";
      this.#menu.value = this.#open;
    };
  }

  async load() {
    /** @type {{id: string, title: string}[]} */
    const listed = await (await fetchFromSite("examples.json")).json();
    this.#titles = new Map(listed.map(({ id, title }) => [id, title]));
  }

  has(/** @type {string} */ id) {
    return this.#titles.has(id);
  }

  titleOf(/** @type {string} */ id) {
    return this.#titles.get(id);
  }

  /** The code, or undefined if this is no example. */
  async fetch(/** @type {string} */ id) {
    if (!this.has(id)) return undefined;
    const path = `webapp/examples/${id.split("/").map(encodeURIComponent).join("/")}.py`;
    return (await (await fetchFromSite(path)).text()).replaceAll("\r\n", "\n");
  }

  get #exercises() {
    return [...this.#titles.keys()].filter((id) => Object.hasOwn(COURSES, folderOf(id)));
  }

  /**
   * The open exercise, or else the one that a link or a copy has the title of, or else "".
   * @type {(open: string, code: string) => string}
   */
  exerciseOf(open, code) {
    if (this.#exercises.includes(open)) return open;
    return this.#exercises.find((id) => code.startsWith(`"""${this.titleOf(id)}:`)) ?? "";
  }

  /** @type {(id: string) => string | undefined} */
  exerciseAfter(id) {
    return this.#exercises[this.#exercises.indexOf(id) + 1];
  }

  /**
   * @param {Map<string, string>} paths of the user's scripts and edited examples, by id
   * @param {string} open
   */
  list(paths, open) {
    const examples = [...this.#titles].map(([id, title]) => {
      const mark = recall(`solved.${id}`) ? " ✓" : paths.has(id) ? " (edited)" : "";
      return [GROUPS[folderOf(id)] ?? folderOf(id), id, title + mark];
    });
    const own = [...paths].filter(([id]) => !this.has(id)).map(([id, path]) => ["Yours", id, path]);
    const items = [...examples, ...own.sort((a, b) => a[2].localeCompare(b[2]))];
    const isNew = this.#listed !== JSON.stringify(items);
    const wasShown = this.#chosen || this.#open;
    if (isNew) this.#fill(items); // which closes the menu
    this.#listed = JSON.stringify(items);
    this.#open = open;
    const shown = this.#chosen || open;
    if (isNew || wasShown !== shown) this.#menu.value = shown;
  }

  /** @param {string[][]} items each with its group, id and text */
  #fill(items) {
    /** @type {Map<string, HTMLOptionElement[]>} */
    const groups = new Map(Object.values(GROUPS).map((label) => [label, []]));
    for (const [label, id, text] of items) {
      groups.set(label, [...(groups.get(label) ?? []), new Option(text, id)]);
    }
    const filled = [...groups].filter(([, options]) => options.length);
    this.#menu.replaceChildren(...filled.map(([label, all]) => make("optgroup", { label }, ...all)));
  }
}
