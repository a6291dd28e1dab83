// What the editor can hold: examples, opened links and files. Each keeps its own edits.

import { make } from "../../pykernels/display/page/elements.js";
import { fetchFromSite } from "../boot.js";
import { Drafts } from "../store/drafts.js";
import { newWriter, OWN, textOf, writtenBy } from "../store/edits.js";
import { recall, remember } from "../store/settings.js";
import { find } from "./find.js";
import { notify, warn } from "./messages.js";
import { showUnsaved } from "./unsaved.js";

const FIRST_EXAMPLE = "silk";
const COURSES = { exercises: "Exercises", threads: "Exercises on threads" };
const GROUPS = { "": "Gallery", tour: "Tour", ...COURSES, own: "Yours" };

const folderOf = (/** @type {string} */ id) => id.slice(0, Math.max(id.indexOf("/"), 0));

export class Documents {
  /** @type {Map<string, string>} titles by id */
  #examples = new Map();
  #drafts = new Drafts(() => this.#afterSync());
  #menu = find("#documents", HTMLSelectElement);
  #listed = "";
  /** @type {import("../store/edits.js").Edit} the open document, as this tab has it */
  #edit = { id: "", name: "", writer: "", revision: 0 };
  /** @type {string | undefined} */
  #original;
  #opened = 0;
  #actions;

  /**
   * @param {object} actions
   * @param {(code: string, isTrusted: boolean) => void} actions.show only an unedited example is
   *   trusted, and so may run by itself
   * @param {(code: string) => void} actions.replace
   */
  constructor(actions) {
    this.#actions = actions;
    this.#menu.onchange = () =>
      this.open(this.#menu.value).catch((error) => {
        this.#menu.value = this.id;
        warn(error.message);
      });
    find("#revert").onclick = () => {
      this.#edit = { ...this.#edit, reverted: this.#edit.code };
      actions.replace(this.#original ?? "");
    };
    find("#undo-revert").onclick = () => actions.replace(this.#edit.reverted ?? "");
    find("#delete").onclick = () => {
      this.#store(undefined, undefined);
      return this.open(FIRST_EXAMPLE);
    };
    addEventListener("focus", () => this.#drafts.sync()); // lists what other tabs have added
  }

  get id() {
    return this.#edit.id;
  }

  get isUnedited() {
    return this.#edit.code === undefined;
  }

  /** The user's own scripts, by path. */
  get scripts() {
    const own = [...this.#drafts.all.values()].filter(({ id }) => id.startsWith(OWN));
    return new Map(own.map((draft) => [draft.id.slice(OWN.length), textOf(draft) ?? ""]));
  }

  get #exercises() {
    return [...this.#examples.keys()].filter((id) => Object.hasOwn(COURSES, folderOf(id)));
  }

  /** The open exercise, or else the one that a link or a copy has the title of, or else "". */
  exerciseOf(/** @type {string} */ code) {
    const isOpen = (/** @type {string} */ id) => id === this.id;
    const isCopied = (/** @type {string} */ id) => code.startsWith(`"""${this.#nameOf(id)}:`);
    return this.#exercises.find(isOpen) ?? this.#exercises.find(isCopied) ?? "";
  }

  /** @type {(id: string) => string | undefined} */
  exerciseAfter(id) {
    return this.#exercises[this.#exercises.indexOf(id) + 1];
  }

  /** An answer from a link may be someone else's, so only the exercise's own document counts. */
  markSolved(/** @type {string} */ id) {
    if (id !== this.id) return;
    remember(`solved.${id}`, "true");
    this.#list();
  }

  async load() {
    const [response] = await Promise.all([fetchFromSite("examples.json"), this.#drafts.sync()]);
    /** @type {{id: string, title: string}[]} */
    const listed = await response.json();
    this.#examples = new Map(listed.map(({ id, title }) => [id, title]));
  }

  /** Open an example, or failing that what this tab, or else any tab, had open last. */
  resume(/** @type {string | null} */ asked) {
    const drafts = this.#drafts.all;
    // The last edit before a reload may have gone to a copy.
    const edited = writtenBy(drafts, recall("writer", "sessionStorage"))?.id;
    const ids = [asked, edited, this.id, recall("open", "sessionStorage"), recall("open")];
    const found = ids.find((id) => id && (this.#examples.has(id) || drafts.has(id)));
    return this.open(found ?? FIRST_EXAMPLE);
  }

  /** @param {string} id */
  async open(id) {
    const turn = ++this.#opened;
    const [original] = await Promise.all([this.#fetchExample(id), this.#drafts.sync()]);
    if (turn !== this.#opened) return;
    const draft = this.#drafts.all.get(id);
    const base = textOf(draft);
    const code = original === undefined ? (base ?? "") : draft?.code;
    this.#become(id, original, { ...draft, code, base, writer: newWriter(), revision: 0 });
    this.#actions.show(code ?? original ?? "", code === undefined);
  }

  /**
   * Keep code from a link or a file as a new document, unless an equal one is there already.
   * @type {(name: string, code: string) => Promise<void>}
   */
  async adopt(name, code) {
    await this.#drafts.sync();
    const drafts = this.#drafts.all;
    for (let copy = 1; ; copy++) {
      const id = OWN + (copy === 1 ? name : `${name} ${copy}`);
      if (drafts.get(id)?.code === code) return this.open(id);
      if (drafts.has(id)) continue;
      const writer = newWriter();
      await this.#drafts.save({ id, name, writer, revision: 0, code });
      return this.open(writtenBy(this.#drafts.all, writer)?.id ?? id);
    }
  }

  /** @param {string} code the open document's new text */
  save(code) {
    const reverted = code === this.#edit.reverted ? undefined : this.#edit.reverted;
    this.#store(code === this.#original ? undefined : code, reverted);
  }

  /** @type {(code: string | undefined, reverted: string | undefined) => void} */
  #store(code, reverted) {
    this.#edit = { ...this.#edit, code, reverted, revision: this.#edit.revision + 1 };
    this.#drafts.save(this.#edit);
    this.#showButtons();
  }

  /** @param {string} id */
  async #fetchExample(id) {
    if (!this.#examples.has(id)) return undefined;
    const path = `webapp/examples/${id.split("/").map(encodeURIComponent).join("/")}.py`;
    return (await (await fetchFromSite(path)).text()).replaceAll("\r\n", "\n");
  }

  /**
   * @param {string} id
   * @param {string | undefined} original
   * @param {Omit<import("../store/edits.js").Edit, "id" | "name">} edit
   */
  #become(id, original, edit) {
    this.#edit = { ...edit, id, name: this.#nameOf(id) };
    this.#original = original;
    remember("open", id);
    remember("open", id, "sessionStorage");
    remember("writer", edit.writer, "sessionStorage");
    this.#list();
    this.#menu.value = id;
    this.#showButtons();
  }

  #afterSync() {
    const { id, name, writer, revision, code } = this.#edit;
    const draft = writtenBy(this.#drafts.all, writer);
    if (draft && draft.id !== id) {
      this.#become(draft.id, undefined, { writer, revision, code: draft.code, base: draft.code });
      if (code === undefined) this.#actions.replace(draft.code ?? ""); // a copy cannot be reverted
      notify(`Another tab changed ${name}. Both are kept: this one is now ${this.#edit.name}.`);
    }
    if (id) this.#list();
    const unsaved = this.#drafts.unsaved.map((each) => ({
      name: this.#nameOf(each.id),
      read: () => textOf(this.#drafts.all.get(each.id)) ?? "",
    }));
    showUnsaved(this.#drafts.failure, unsaved);
  }

  /** @param {string} id */
  #nameOf(id) {
    return this.#examples.get(id) ?? id.replace(OWN, "");
  }

  #showButtons() {
    const isExample = this.#original !== undefined;
    find("#revert").hidden = !isExample || this.isUnedited;
    find("#undo-revert").hidden = !this.isUnedited || this.#edit.reverted === undefined;
    find("#delete").hidden = isExample || this.#edit.code !== ""; // so a slip loses nothing
  }

  #list() {
    const drafts = this.#drafts.all;
    const names = [...new Set([...this.#examples.keys(), ...drafts.keys(), this.id])].map((id) => {
      const isEdited = this.#examples.has(id) && drafts.get(id)?.code !== undefined;
      const mark = recall(`solved.${id}`) ? " ✓" : isEdited ? " (edited)" : "";
      return [id, this.#nameOf(id) + mark];
    });
    if (this.#listed === JSON.stringify(names)) return; // filling the menu would close it
    this.#listed = JSON.stringify(names);
    /** @type {Map<string, HTMLOptionElement[]>} */
    const groups = new Map(Object.values(GROUPS).map((label) => [label, []]));
    for (const [id, name] of names) {
      const folder = folderOf(id);
      const label = GROUPS[/** @type {keyof typeof GROUPS} */ (folder)] ?? folder;
      groups.set(label, [...(groups.get(label) ?? []), new Option(name, id)]);
    }
    const filled = [...groups].filter(([, options]) => options.length);
    this.#menu.replaceChildren(...filled.map(([label, all]) => make("optgroup", { label }, ...all)));
    this.#menu.value = this.id;
  }
}
