// What the editor can hold: the examples, each with its edits, and the user's own scripts.

import { newWriter, OWN, textOf, writtenBy } from "../store/edits.js";
import * as inbox from "../store/inbox.js";
import { asScript, folderOf, freePath, isScript, nameOf } from "../store/paths.js";
import { recall, remember } from "../store/settings.js";
import { Table } from "../store/table.js";
import { Examples } from "./examples.js";
import { find } from "./find.js";
import { notify, warn } from "./messages.js";

const FIRST_EXAMPLE = "silk";
const EDITED = "Edited examples/"; // the folder in which the file list shows them

export class Documents {
  drafts = new Table("drafts", inbox);
  examples = new Examples((id) => this.open(id).catch((error) => warn(error.message)));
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
   * @param {() => void} actions.onChoose another document is the open one
   */
  constructor(actions) {
    this.#actions = actions;
    this.drafts.addEventListener("change", () => this.#afterChange());
    addEventListener("focus", () => this.#tellIfGone());
    find("#revert").onclick = () => {
      this.#edit = { ...this.#edit, reverted: this.#edit.code };
      actions.replace(this.#original ?? "");
    };
    find("#undo-revert").onclick = () => actions.replace(this.#edit.reverted ?? "");
  }

  get id() {
    return this.#edit.id;
  }

  get isUnedited() {
    return this.#edit.code === undefined;
  }

  /** The open document's place among the user's files. */
  get path() {
    return this.#pathOf(this.id);
  }

  /** The folder that it runs in. */
  get folder() {
    return this.examples.has(this.id) ? "" : folderOf(this.path);
  }

  /** What its tracebacks call it. An example takes a name that no script has. */
  get name() {
    if (!this.examples.has(this.id)) return nameOf(this.path);
    return freePath(nameOf(this.path), (name) => this.drafts.all.has(OWN + name));
  }

  /** The user's scripts and edited examples. */
  get entries() {
    return [...this.drafts.all.values()].flatMap((row) => {
      const content = this.examples.has(row.id) ? row.code : textOf(row);
      return content === undefined ? [] : { path: this.#pathOf(row.id), content, row };
    });
  }

  /** The ID that a script with this path takes. */
  idAt(/** @type {string} */ path) {
    const example = path.slice(EDITED.length, -".py".length);
    return this.examples.has(example) && this.#pathOf(example) === path ? example : OWN + path;
  }

  /** The ID that an edit went to, which is a copy's if another tab came first. */
  whereIs(/** @type {import("../store/edits.js").Edit} */ { id, writer }) {
    return writtenBy(this.drafts.all, writer)?.id ?? id;
  }

  exerciseOf(/** @type {string} */ code) {
    return this.examples.exerciseOf(this.id, code);
  }

  /** An answer from a link may be someone else's, so only the exercise's own document counts. */
  markSolved(/** @type {string} */ id) {
    if (id !== this.id) return;
    remember(`solved.${id}`, "true");
    this.#list();
  }

  load() {
    return Promise.all([this.examples.load(), this.drafts.sync()]);
  }

  /** Open an example, or failing that what this tab, or else any tab, had open last. */
  resume(/** @type {string | null} */ asked) {
    const drafts = this.drafts.all;
    // The last edit before a reload may have gone to a copy.
    const edited = writtenBy(drafts, recall("writer", "sessionStorage"))?.id;
    const ids = [asked, edited, this.id, recall("open", "sessionStorage"), recall("open")];
    const found = ids.find((id) => id && (this.examples.has(id) || drafts.has(id)));
    return this.open(found ?? FIRST_EXAMPLE);
  }

  /** @param {string} id */
  async open(id) {
    const turn = ++this.#opened;
    const [original] = await Promise.all([this.examples.fetch(id), this.drafts.sync()]);
    if (turn !== this.#opened) return;
    const draft = this.drafts.all.get(id);
    const base = textOf(draft);
    const code = original === undefined ? (base ?? "") : draft?.code;
    this.#become(id, original, { ...draft, code, base, writer: newWriter(), revision: 0 });
    this.#actions.show(code ?? original ?? "", code === undefined);
  }

  /** After the open document is deleted: the example as it came, or another script. */
  openInstead() {
    const own = this.entries.filter(({ row }) => !this.examples.has(row.id));
    const next = own.find(({ path }) => folderOf(path) === this.folder) ?? own[0];
    return this.open(this.examples.has(this.id) ? this.id : (next?.row.id ?? FIRST_EXAMPLE));
  }

  /** After the open document is renamed. The editor keeps its history, and a run goes on. */
  async follow(/** @type {string} */ id) {
    const { code } = this.#edit;
    if (this.examples.has(id) || textOf(this.drafts.all.get(id)) !== code) return this.open(id);
    this.#become(id, undefined, { code, base: code, writer: newWriter(), revision: 0 });
  }

  /** @param {string} text the open document's new text */
  save(text) {
    const reverted = text === this.#edit.reverted ? undefined : this.#edit.reverted;
    const code = text === this.#original ? undefined : text;
    this.#edit = { ...this.#edit, code, reverted, revision: this.#edit.revision + 1 };
    this.drafts.save(this.#edit);
    this.#showButtons();
  }

  /** Older playgrounds stored names without .py, and edits of examples that are gone. */
  #pathOf(/** @type {string} */ id) {
    if (this.examples.has(id)) return `${EDITED}${id}.py`;
    const name = id.startsWith(OWN) ? id.slice(OWN.length) : id;
    if (id.startsWith(OWN) && isScript(name)) return name;
    return freePath(asScript(name), (path) => this.drafts.all.has(OWN + path));
  }

  /**
   * @param {string} id
   * @param {string | undefined} original
   * @param {Omit<import("../store/edits.js").Edit, "id" | "name">} edit
   */
  #become(id, original, edit) {
    const path = this.#pathOf(id);
    this.#edit = { ...edit, id, name: original === undefined ? path : nameOf(path) };
    this.#original = original;
    remember("open", id);
    remember("open", id, "sessionStorage");
    remember("writer", edit.writer, "sessionStorage");
    this.#list();
    this.#showButtons();
    this.#actions.onChoose();
  }

  #afterChange() {
    const { id, writer, revision, code } = this.#edit;
    const draft = writtenBy(this.drafts.all, writer);
    if (draft && draft.id !== id) {
      const title = this.examples.titleOf(id) ?? this.path;
      this.#become(draft.id, undefined, { writer, revision, code: draft.code, base: draft.code });
      // A copy cannot be reverted. The editor may be in the middle of the change that led here.
      if (code === undefined) queueMicrotask(() => this.#actions.replace(draft.code ?? ""));
      notify(`Another tab changed ${title}. Both are kept: this one is now ${this.path}.`);
    }
    if (id) this.#list();
  }

  async #tellIfGone() {
    await this.drafts.sync();
    if (!this.id || this.examples.has(this.id) || this.drafts.all.has(this.id)) return;
    notify(`Another tab renamed or deleted ${this.path}. If you edit it here, it is kept again.`);
  }

  #showButtons() {
    find("#revert").hidden = this.#original === undefined || this.isUnedited;
    find("#undo-revert").hidden = !this.isUnedited || this.#edit.reverted === undefined;
  }

  #list() {
    const paths = new Map(this.entries.map(({ path, row }) => [row.id, path]));
    if (this.id && !this.examples.has(this.id)) paths.set(this.id, this.path);
    this.examples.list(paths, this.id);
  }
}
