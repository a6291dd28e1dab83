// The user's scripts and data files, taken together.

import { importedBy } from "./imports.js";

/**
 * @typedef {object} Project all that a script needs. Paths start at the folder that it runs in.
 * @property {string} name of its file, such as "silk.py"
 * @property {string} code
 * @property {Map<string, string>} imports the scripts that it imports, directly or not
 * @property {Map<string, Blob>} data
 */

export class Workspace {
  #documents;
  #python;

  /**
   * @param {import("../page/documents.js").Documents} documents
   * @param {import("../python.js").Python} python
   */
  constructor(documents, python) {
    this.#documents = documents;
    this.#python = python;
  }

  /** @type {(code: string) => Project} of the open script, whose text this is */
  project(code) {
    const name = `${this.#documents.id.split("/").at(-1)?.replace(/\.py$/, "")}.py`;
    return { name, code, imports: importedBy(code, this.#documents.scripts), data: this.#python.files };
  }
}
