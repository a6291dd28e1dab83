// The user's files as a zip, and back. It is a lasting format, which docs/playground.md describes.

import { MAX_CODE_BYTES } from "../page/links.js";
import { cleaned, faultOfPath, freePath, isCached, isScript } from "../store/paths.js";
import { MAX_FILES } from "./data.js";
import { openZip, zip } from "./zip.js";

/** @typedef {import("./workspace.js").Content} Content */

const MARK = ".pykernels/workspace.json";
const VERSION = 1;
const MAX_BYTES = 2 ** 31;
const CLUTTER = /\/$|^__MACOSX\/|(^|\/)(\.DS_Store|Thumbs\.db)$/;

/** @type {(files: [string, Content][], open?: string) => Promise<Blob>} */
export function pack(files, open) {
  /** @type {Map<string, Content>} */
  const entries = new Map([[MARK, JSON.stringify({ version: VERSION, open })]]);
  // A script may have written a file with another script's name.
  for (const [path, content] of files) entries.set(freePath(path, (each) => entries.has(each)), content);
  return zip(entries);
}

/**
 * The files of a zip that `pack` made or that holds a script. Any other is just data.
 * @param {Blob} archive
 * @param {string} stem its name, without .zip
 * @returns {Promise<{files: Map<string, Content>, opens?: string} | undefined>}
 */
export async function unpack(archive, stem) {
  if (archive.size > MAX_BYTES) throw new Error("A zip can have at most 2 GiB.");
  const opened = await openZip(archive).catch(() => {
    throw new Error("It is cut or damaged, or is no zip.");
  });
  /** @type {(name: string) => string} */
  const pathOf = (name) => cleaned(name.replaceAll("\\", "/").replace(/^\.\//, ""));
  const isOutside = (/** @type {string} */ path) => path.split("/").includes("..");
  const names = opened.paths.filter((name) => {
    const path = pathOf(name);
    return !CLUTTER.test(path) && (isOutside(path) || !isCached(path));
  });
  const isMarked = opened.paths.includes(MARK);
  if (!isMarked && !names.some(isScript)) return undefined;
  const mark = isMarked ? JSON.parse(await opened.unpack([MARK], MAX_CODE_BYTES)[0][1].text()) : {};
  if (mark.version > VERSION) throw new Error("It was made by a newer playground than this one.");
  const unfit = names.find((name) => faultOfPath(pathOf(name)));
  if (unfit !== undefined) throw new Error(`No file can have the path ${unfit}.`);
  if (names.length > 2 * MAX_FILES) throw new Error(`It holds more than ${2 * MAX_FILES} files.`);

  // A file manager puts a folder's own name before each path.
  const isWrapped = !isMarked && names.every((name) => pathOf(name).startsWith(`${stem}/`));
  /** @type {Map<string, Content>} */
  const files = new Map();
  for (const [name, content] of opened.unpack(names, MAX_BYTES)) {
    const path = pathOf(name).slice(isWrapped ? stem.length + 1 : 0);
    files.set(path, (isScript(path) ? await codeOf(content) : undefined) ?? content);
  }
  const scripts = [...files.keys()].filter((path) => typeof files.get(path) === "string");
  const nearest = scripts.find((path) => !path.includes("/")) ?? scripts[0];
  return { files, opens: [mark.open, "main.py"].find((path) => scripts.includes(path)) ?? nearest };
}

/** A file's text, if the editor can hold it. */
export async function codeOf(/** @type {Blob} */ file) {
  if (file.size > MAX_CODE_BYTES) return undefined;
  const text = new TextDecoder("utf-8", { fatal: true });
  const code = await file.arrayBuffer().then((bytes) => text.decode(bytes)).catch(() => "\0");
  return code.includes("\0") ? undefined : code.replace(/\r\n?/g, "\n");
}
