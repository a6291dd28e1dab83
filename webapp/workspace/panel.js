// The panel of the user's files: what its buttons and its menu do.

import { download } from "../../pykernels/display/page/elements.js";
import { find } from "../page/find.js";
import { asScript, isWithin, nameOf, seenFrom, within } from "../store/paths.js";
import { recall, remember } from "../store/settings.js";
import { pack } from "./archive.js";
import { FileList, kindOf } from "./list.js";
import { showMenu } from "./menu.js";
import { askForName } from "./naming.js";

/** @typedef {import("./list.js").Item} Item */

const NEW_SCRIPT = "import numpy as np\n\nimport pykernels as pk\n\n";

const hasRoom = matchMedia("(width >= 70rem)");
const coversTheCode = matchMedia("(max-width: 52rem)");

export class FilePanel {
  #workspace;
  #documents;
  #list;
  #actions;

  /**
   * @param {import("./workspace.js").Workspace} workspace
   * @param {import("../page/documents.js").Documents} documents
   * @param {object} actions
   * @param {(path: string, content: Blob) => unknown} actions.openData
   */
  constructor(workspace, documents, actions) {
    this.#workspace = workspace;
    this.#documents = documents;
    this.#actions = actions;
    this.#list = new FileList({
      open: (item) => this.#open(item),
      showMenu: (item, opener) => showMenu(opener, (action) => this.#do(action, item)),
    });
    workspace.addEventListener("change", () => this.update());
    find("#new").onclick = () => this.#create();
    find("#download-all").onclick = () => this.#downloadZip("");
    find("#undo button").onclick = async () => {
      const refocus = holdFocus();
      await workspace.undo();
      if (!workspace.undoable) refocus();
    };
    find("#undo .quiet").onclick = () => {
      workspace.forgetUndos();
      find("#new").focus();
    };
    find("#show-files").onclick = () => {
      const isShown = Boolean(find("#workspace").hidden);
      if (hasRoom.matches) remember("files", isShown ? "shown" : "hidden");
      showPanel(isShown);
      if (isShown) find("#workspace").scrollIntoView({ block: "nearest" });
    };
    (hasRoom.onchange = () => showPanel(hasRoom.matches && recall("files") !== "hidden"))();
  }

  update() {
    if (!this.#documents.id) return; // until then, an example cannot be told from a script
    find("#workspace").inert = false;
    const { entries, undoable = "" } = this.#workspace;
    this.#list.show(entries, this.#documents.path);
    find("#download-all", HTMLButtonElement).disabled = !entries.length;
    find("#undo").hidden = !undoable;
    if (find("#undo p").textContent !== undoable) find("#undo p").textContent = undoable;
  }

  /** @param {Item} item */
  #entriesOf({ path, kind }) {
    const entries = this.#workspace.under(path);
    return entries.filter((entry) => (entry.path === path ? kindOf(entry) : "folder") === kind);
  }

  /** @param {Item} item */
  async #open(item) {
    const [{ path, row }] = this.#entriesOf(item);
    if (row.content) await this.#actions.openData(path, row.content);
    else if (row.id !== this.#documents.id) await this.#documents.open(row.id);
    makeWay();
  }

  async #create() {
    const name = await askForName({
      title: "New script",
      verb: "Create",
      suggested: this.#workspace.free(within(this.#documents.folder, "script.py")),
      faultOf: async (typed) => {
        await this.#workspace.sync();
        return this.#workspace.faultOf(asTypedScript(typed));
      },
    });
    if (!name) return;
    await this.#workspace.addScript(asScript(name), NEW_SCRIPT);
    makeWay();
    find("#editor [role=textbox]").focus();
  }

  /** @type {(action: string, item: Item) => Promise<void>} */
  async #do(action, item) {
    const { path, kind } = item;
    const entries = this.#entriesOf(item);
    if (!entries.length) return;
    // What is made from an example is a script like any other.
    const isExample = kind === "script" && this.#documents.examples.has(entries[0].row.id);
    const free = this.#workspace.free(isExample ? nameOf(path) : path);
    if (action === "rename") return this.#rename(item, isExample ? free : path);
    if (action === "download") {
      if (kind === "folder") return this.#downloadZip(path);
      return download(nameOf(path), new Blob([entries[0].content]));
    }
    const refocus = holdFocus();
    if (action === "duplicate") {
      await this.#workspace.duplicate(entries, path, free);
      return refocus(this.#list.buttonOf({ path: free, kind }));
    }
    await this.#workspace.delete(entries, path);
    refocus(find("#undo button"));
  }

  /** @type {(item: Item, suggested: string) => Promise<void>} */
  async #rename(item, suggested) {
    const { path, kind } = item;
    const complete = kind === "script" ? asTypedScript : String;
    const name = await askForName({
      title: `Rename ${path}`,
      verb: "Rename",
      suggested,
      faultOf: async (typed) => {
        await this.#workspace.sync();
        if (!this.#entriesOf(item).length) return `${path} is no longer there.`;
        return complete(typed) === path ? "" : this.#workspace.faultOf(complete(typed));
      },
    });
    if (!name || complete(name) === path) return;
    const refocus = holdFocus();
    await this.#workspace.rename(this.#entriesOf(item), path, complete(name));
    refocus(this.#list.buttonOf({ path: complete(name), kind }));
  }

  /** @param {string} folder "" for every file */
  async #downloadZip(folder) {
    await this.#workspace.sync();
    const { path: open } = this.#documents;
    const zip = await pack(
      this.#workspace.under(folder).map(({ path, content }) => [seenFrom(folder, path), content]),
      isWithin(folder, open) ? seenFrom(folder, open) : undefined,
    );
    download(`${nameOf(folder) || "workspace"}.zip`, zip);
  }
}

/** Gives what moves the focus after an action, unless the user has moved it meanwhile. */
function holdFocus() {
  const places = [document.activeElement, document.body];
  return (target = find("#new")) => {
    if (places.includes(document.activeElement)) target.focus();
  };
}

/** A missing name is left missing, so that it is refused. */
function asTypedScript(/** @type {string} */ typed) {
  return nameOf(typed) ? asScript(typed) : typed;
}

/** @param {boolean} isShown */
function showPanel(isShown) {
  find("#workspace").hidden = !isShown;
  find("#show-files").ariaExpanded = String(isShown);
}

/** On a phone, the panel stands between the user and what they have just opened. */
export function makeWay() {
  if (!coversTheCode.matches || find("#workspace").hidden) return;
  showPanel(false);
  find("#show-files").focus();
}
