// The user's files as a zip, and back. It is a lasting format, which docs/playground.md describes.

import { size } from "../page/format.js";
import { MAX_CODE_BYTES } from "../page/links.js";
import { faultOfPath, freePath, givenName, isCached, isPath, isScript } from "../store/paths.js";
import { MAX_FILES } from "./data.js";
import { openZip, zip } from "./zip.js";

/** @typedef {import("./workspace.js").Content} Content */

const MARK = ".pykernels/workspace.json";
const VERSION = 1;
const MAX_BYTES = 2 ** 31;
const CLUTTER = /\/$|^__MACOSX\/|(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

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
  const all = await openZip(archive);
  const marker = all.find(({ name }) => name === MARK);
  const packed = all
    .map((file) => ({ ...file, path: marker ? file.name : foreignPath(file.name) }))
    .filter(({ path }) => !CLUTTER.test(path) && !(isPath(path) && isCached(path)));
  if (!marker && !packed.some(({ path }) => isScript(path))) return undefined;
  const total = packed.reduce((sum, file) => sum + file.size, marker?.size ?? 0);
  if (total > MAX_BYTES) throw new Error(`It unpacks to ${size(total)}, and the limit is 2 GiB.`);
  const mark = marker ? JSON.parse(await (await marker.read()).text()) : {};
  if (mark.version > VERSION) throw new Error("It was made by a newer playground than this one.");
  // A script can write names that the user cannot type, and they must come back as they were.
  const unfit = packed.find(({ path }) => !isPath(path));
  if (unfit) throw new Error(`No file can have the path ${unfit.name}.`);
  if (packed.length > 2 * MAX_FILES) throw new Error(`It holds more than ${2 * MAX_FILES} files.`);

  // A file manager puts a folder's own name before each path.
  const isWrapped = !marker && packed.every(({ path }) => path.startsWith(`${stem}/`));
  /** @type {Map<string, Content>} */
  const files = new Map();
  for (const file of packed) {
    const path = freePath(file.path.slice(isWrapped ? stem.length + 1 : 0), (each) => files.has(each));
    const content = await file.read();
    const isCode = isScript(path) && !faultOfPath(path);
    files.set(path, (isCode ? await codeOf(content) : undefined) ?? content);
  }
  const scripts = [...files.keys()].filter((path) => typeof files.get(path) === "string");
  const nearest = scripts.find((path) => !path.includes("/")) ?? scripts[0];
  return { files, opens: [mark.open, "main.py"].find((path) => scripts.includes(path)) ?? nearest };
}

/** @param {string} name as another program wrote it */
function foreignPath(name) {
  return givenName(name.replaceAll("\\", "/").replace(/^\.\//, ""));
}

/** A file's text, if the editor can hold it. */
export async function codeOf(/** @type {Blob} */ file) {
  if (file.size > MAX_CODE_BYTES) return undefined;
  const text = new TextDecoder("utf-8", { fatal: true });
  const code = await file.arrayBuffer().then((bytes) => text.decode(bytes)).catch(() => "\0");
  return code.includes("\0") ? undefined : code.replace(/\r\n?/g, "\n");
}
