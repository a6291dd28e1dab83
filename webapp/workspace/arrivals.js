// Files that the user drops, pastes or opens.

import { find } from "../page/find.js";
import { counted, size } from "../page/format.js";
import { MAX_CODE_BYTES } from "../page/links.js";
import { notify, warn } from "../page/messages.js";
import { givenName, isScript, nameOf, seenFrom, within } from "../store/paths.js";
import { codeOf, unpack } from "./archive.js";

const PICTURE_NAME = /\.(png|jpe?g|webp|gif|bmp|avif|heic|tiff?)$/i;
const MODEL_NAME = /\.onnx$/i;
const DESCRIBED_NAME = /.\.(npy|onnx)$/i;
const MAX_DATA_BYTES = 2 ** 29; // Python's memory holds two copies for a moment
const MAX_TRIES = 3; // the file itself may be what crashes Python
const REPLACED = " It replaced a file of that name, which Undo in the file list brings back.";

export const UNREAD = "This code has not run yet. Read it, then press Run.";

export class Arrivals {
  #parts;
  /** Resolves when every file given so far has been taken, or refused. */
  arrived = Promise.resolve();

  /**
   * @param {object} parts
   * @param {import("./workspace.js").Workspace} parts.workspace
   * @param {import("./data.js").DataFiles} parts.data
   * @param {import("../python.js").Python} parts.python
   * @param {() => string} parts.folder where files go: the one that the open script runs in
   * @param {(file: File) => Promise<void>} parts.picture
   * @param {(isModel: boolean) => unknown} parts.onKept
   */
  constructor(parts) {
    this.#parts = parts;
    const input = find("#files", HTMLInputElement);
    find("#open").onclick = () => input.click();
    input.onchange = () => {
      this.#queue(input.files);
      input.value = "";
    };

    /** @type {(event: Event, transfer: DataTransfer | null) => void} */
    const claim = (event, transfer) => {
      // A copied spreadsheet or document comes as text and as a picture of it.
      const isText = event.type === "paste" && transfer?.types.includes("text/plain");
      if (!transfer?.files.length || isText) return;
      event.preventDefault();
      event.stopPropagation(); // or the editor would insert the file as text
      this.#queue(transfer.files);
    };
    addEventListener("drop", (event) => claim(event, event.dataTransfer), true);
    addEventListener("paste", (event) => claim(event, event.clipboardData), true);
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
  }

  /**
   * Open a stored file: a picture becomes the picture, and code a script. Others are described.
   * @type {(path: string, content: Blob) => Promise<void>}
   */
  async open(path, content) {
    if (PICTURE_NAME.test(path)) return this.#parts.picture(new File([content], nameOf(path)));
    const code = isScript(path) ? await codeOf(content) : undefined;
    if (code !== undefined) return void (await this.#parts.workspace.addScript(path, code));
    notify(`${path}: ${await this.#describe(path, content)}`);
  }

  /** @param {FileList | null} list */
  #queue(list) {
    const files = [...(list ?? [])];
    this.arrived = this.arrived.then(() => this.#takeAll(files));
  }

  /** @param {File[]} files */
  async #takeAll(files) {
    const faults = [];
    // A model comes last, since it may need the files beside it.
    const isModel = (/** @type {File} */ file) => Number(MODEL_NAME.test(file.name));
    const folder = this.#parts.folder();
    for (const file of files.sort((a, b) => isModel(a) - isModel(b))) {
      try {
        await this.#take(file, within(folder, givenName(file.name)));
      } catch (error) {
        const { message } = /** @type {Error} */ (error);
        faults.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
      }
    }
    if (faults.length) warn(faults.join("\n"));
  }

  /** @type {(file: File, path: string) => Promise<void>} */
  async #take(file, path) {
    const { workspace, data, picture, onKept } = this.#parts;
    if (/\.zip$/i.test(path) && (await this.#takeZip(file))) return;
    const limit = isScript(path) ? MAX_CODE_BYTES : MAX_DATA_BYTES;
    if (file.size > limit) {
      throw new Error(`${file.name} has ${size(file.size)}, and the limit is ${size(limit)}.`);
    }
    if (isScript(path)) {
      const code = await codeOf(file);
      if (code === undefined) throw new Error(`${file.name} cannot be read: save it as UTF-8.`);
      const kept = await workspace.addScript(path, code);
      return notify(kept === path ? UNREAD : `You have another ${path}, so this is ${kept}. ${UNREAD}`);
    }
    if (!file.size) throw new Error(`${file.name} cannot be read: it is empty.`);
    const content = new Blob([await file.arrayBuffer()]); // the file itself may change, or go
    if (file.type.startsWith("image/") || PICTURE_NAME.test(path)) {
      await picture(file);
      return void (await workspace.addData(path, content));
    }
    const usage = await this.#describe(path, content);
    const kept = await workspace.addData(path, content);
    await data.mount();
    await onKept(MODEL_NAME.test(path));
    notify(`${kept.path}: ${usage}${kept.isReplaced ? REPLACED : ""}`);
  }

  /** Resolves to whether it held a workspace. */
  async #takeZip(/** @type {File} */ file) {
    const stem = givenName(file.name).slice(0, -".zip".length);
    const { files, opens } = (await unpack(file, stem)) ?? {};
    if (!files) return false;
    const options = { folder: stem.replace(/^[._]+/, "") || "Files", mayMingle: true, opens };
    const folder = await this.#parts.workspace.addTogether(files, options);
    const where = folder ? `, in the folder ${folder}, since you have other files of their names` : "";
    notify(`${file.name}: ${counted(files.size, "file")}${where}. ${opens ? UNREAD : ""}`);
    return true;
  }

  /** @type {(path: string, content: Blob) => Promise<string>} rejects if it cannot be read */
  async #describe(path, content) {
    const name = seenFrom(this.#parts.folder(), path);
    if (!DESCRIBED_NAME.test(nameOf(path))) {
      const literal = name.includes("'") ? JSON.stringify(name) : `'${name}'`;
      return `${counted(content.size, "byte")}. This script can open it as ${literal}.`;
    }
    const [bytes] = await Promise.all([content.arrayBuffer(), this.#parts.data.mount()]);
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const reply = await this.#parts.python.call("describe_file", path, name, bytes);
      if (reply?.fault) throw new Error(`${nameOf(path)} cannot be read: ${reply.fault}`);
      if (reply) return reply.usage; // there is none if Python restarts first
    }
    throw new Error("Python restarted each time that it read this.");
  }
}
