// What the editor can hold: examples, opened links and files. Each keeps its own edits.

import { make } from "../../pykernels/display/page/elements.js";
import { fetchFromSite } from "../boot.js";
import { find } from "./find.js";
import { recall, recallKeys, remember } from "./storage.js";

const FIRST_EXAMPLE = "silk";
const OWN = "own/"; // starts the id of a document that is no example
const GROUPS = { "": "Gallery", tour: "Tour", exercises: "Exercises", own: "Yours" };

export class Documents {
  /** @type {Map<string, string>} titles by id */
  #examples = new Map();
  #menu = find("#documents", HTMLSelectElement);
  #revert = find("#revert");
  #id = "";
  /** @type {string | undefined} */
  #original;
  #opened = 0;
  #actions;

  /**
   * @param {object} actions
   * @param {(code: string, isTrusted: boolean) => void} actions.show only an unedited example is
   *   trusted, and so may run by itself
   * @param {(code: string) => void} actions.replace
   * @param {(message: string) => void} actions.warn
   */
  constructor(actions) {
    this.#actions = actions;
    this.#menu.onchange = () =>
      this.open(this.#menu.value).catch((error) => {
        this.#menu.value = this.#id;
        actions.warn(error.message);
      });
    this.#revert.onclick = () => actions.replace(this.#original ?? "");
  }

  get id() {
    return this.#id;
  }

  get isUnedited() {
    return recall(`draft.${this.#id}`) === null;
  }

  async load() {
    /** @type {{id: string, title: string}[]} */
    const listed = await (await fetchFromSite("examples.json")).json();
    this.#examples = new Map(listed.map(({ id, title }) => [id, title]));
  }

  /** Open an example, or failing that what was open last time. */
  resume(/** @type {string | null} */ asked) {
    const ids = [asked, recall("open")];
    const found = ids.find((id) => id && (this.#examples.has(id) || recall(`draft.${id}`) !== null));
    return this.open(found ?? FIRST_EXAMPLE);
  }

  /** @param {string} id */
  async open(id) {
    const turn = ++this.#opened;
    const path = `webapp/examples/${id.split("/").map(encodeURIComponent).join("/")}.py`;
    const original = this.#examples.has(id) ? await (await fetchFromSite(path)).text() : undefined;
    if (turn !== this.#opened) return;
    const draft = recall(`draft.${id}`);
    this.#id = id;
    this.#original = original?.replaceAll("\r\n", "\n");
    remember("open", id);
    this.#list();
    this.#actions.show(draft ?? original ?? "", draft === null);
  }

  /**
   * Keep code from a link or a file as a new document, unless an equal one is there already.
   * @type {(name: string, code: string) => Promise<void>}
   */
  adopt(name, code) {
    for (let copy = 1; ; copy++) {
      const id = OWN + (copy === 1 ? name : `${name} ${copy}`);
      if ((recall(`draft.${id}`) ?? code) !== code) continue;
      remember(`draft.${id}`, code);
      return this.open(id);
    }
  }

  /** @param {string} code the open document's new text. Emptying one's own document deletes it. */
  save(code) {
    const draft = code === (this.#original ?? "") ? null : code;
    const wasUnedited = this.isUnedited;
    if (!remember(`draft.${this.#id}`, draft)) {
      this.#actions.warn("This browser will not store your work. Use Share to keep a copy.");
    }
    if (wasUnedited !== this.isUnedited) this.#list();
  }

  #list() {
    const edited = recallKeys("draft.");
    /** @type {Map<string, HTMLOptionElement[]>} */
    const groups = new Map(Object.values(GROUPS).map((label) => [label, []]));
    for (const id of new Set([...this.#examples.keys(), ...edited, this.#id])) {
      const folder = id.slice(0, Math.max(id.indexOf("/"), 0));
      const label = GROUPS[/** @type {keyof typeof GROUPS} */ (folder)] ?? folder;
      const title = this.#examples.get(id);
      const text = title ? title + (edited.includes(id) ? " (edited)" : "") : id.replace(OWN, "");
      groups.set(label, [...(groups.get(label) ?? []), new Option(text, id)]);
    }
    const filled = [...groups].filter(([, options]) => options.length);
    this.#menu.replaceChildren(...filled.map(([label, all]) => make("optgroup", { label }, ...all)));
    this.#menu.value = this.#id;
    this.#revert.hidden = this.#original === undefined || !edited.includes(this.#id);
  }
}
