// Files that the user drops, pastes or opens.

import { find } from "./find.js";
import { size } from "./format.js";
import { MAX_CODE_BYTES } from "./links.js";
import { notify, warn } from "./messages.js";

const PICTURE_NAME = /\.(png|jpe?g|webp|gif|bmp|avif|heic|tiff?)$/i;
const MODEL_NAME = /\.onnx$/i;
const MAX_DATA_BYTES = 2 ** 29; // Python's memory holds two copies for a moment
const MAX_TRIES = 3; // the file itself may be what crashes Python

export class Files {
  #takers;
  /** Resolves when every file given so far has been taken, or refused. */
  arrived = Promise.resolve();

  /**
   * @param {object} takers
   * @param {(file: File) => Promise<void>} takers.picture
   * @param {(name: string, code: string) => Promise<void>} takers.code
   * @param {(name: string, content: ArrayBuffer) => Promise<any>} takers.data
   * @param {(isModel: boolean) => unknown} takers.onKept
   */
  constructor(takers) {
    this.#takers = takers;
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
    for (const file of files.sort((a, b) => isModel(a) - isModel(b))) {
      try {
        await this.#take(file);
      } catch (error) {
        const { message } = /** @type {Error} */ (error);
        faults.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
      }
    }
    if (faults.length) warn(faults.join("\n"));
  }

  /** @param {File} file */
  async #take(file) {
    const { name } = file;
    if (file.type.startsWith("image/") || PICTURE_NAME.test(name)) return this.#takers.picture(file);
    const isCode = /\.py$/i.test(name);
    const limit = isCode ? MAX_CODE_BYTES : MAX_DATA_BYTES;
    if (file.size > limit) {
      throw new Error(`${name} has ${size(file.size)}, and the limit is ${size(limit)}.`);
    }
    if (isCode) {
      const text = new TextDecoder("utf-8", { fatal: true });
      const code = await file.arrayBuffer().then((bytes) => text.decode(bytes)).catch(() => "\0");
      if (code.includes("\0")) throw new Error(`${name} cannot be read: save it as UTF-8.`);
      return this.#takers.code(name, code);
    }
    const content = await file.arrayBuffer();
    let reply; // there is none if Python restarts first
    for (let tries = 0; !reply && tries < MAX_TRIES; tries++) {
      reply = await this.#takers.data(name, content);
    }
    if (!reply?.isKept) throw new Error(reply?.message ?? "Python restarted each time that it read this.");
    await this.#takers.onKept(MODEL_NAME.test(name));
    notify(reply.message);
  }
}
