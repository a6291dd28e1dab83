// The paths of the user's files, such as "notes.py" or "project/data.npy".

const MAX_LENGTH = 255;
const UNFIT = /[\p{Cc}\p{Cs}\\]/gu;
const CACHE_FOLDER = /(^|\/)(\.[^/]*|__pycache__)\//;

export const isScript = (/** @type {string} */ path) => /\.py$/i.test(path);
export const asScript = (/** @type {string} */ path) => (isScript(path) ? path : `${path}.py`);
export const isCached = (/** @type {string} */ path) => CACHE_FOLDER.test(path);
export const nameOf = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (/** @type {string} */ path) => path.slice(0, -nameOf(path).length - 1);

/** @type {(folder: string, path: string) => string} */
export const within = (folder, path) => (folder ? `${folder}/${path}` : path);

/** @type {(folder: string, path: string) => boolean} whether it is that folder, or inside it */
export const isWithin = (folder, path) => !folder || `${path}/`.startsWith(`${folder}/`);

/** Whether each part is a name: none is empty, "." or "..". */
export const isPath = (/** @type {string} */ path) => !/(^|\/)\.{0,2}(\/|$)/.test(path);

/** A name from outside, as a keyboard types it: macOS parts each accent from its letter. */
export const givenName = (/** @type {string} */ name) => name.replace(UNFIT, "_").normalize();

/** @type {(folder: string, path: string) => string} as a script in that folder must write it */
export function seenFrom(folder, path) {
  if (isWithin(folder, path)) return path.slice(within(folder, "").length);
  return `../${seenFrom(folderOf(folder), path)}`;
}

/** Why no file can have this path, or "" if one can. */
export function faultOfPath(/** @type {string} */ path) {
  if (path.length > MAX_LENGTH) return `A name has at most ${MAX_LENGTH} characters.`;
  if (path.match(UNFIT)) return "A name cannot have a backslash or a control character.";
  if (!isPath(path)) return "Give a name, such as notes.py or folder/notes.py.";
  return isCached(path) ? "A folder cannot start with a dot, or be called __pycache__." : "";
}

/**
 * A path, and then its numbered copies. Those of a script that can be imported can be too.
 * @param {string} path
 * @returns {Generator<string, never>}
 */
export function* numbered(path) {
  const [, stem, ending = ""] = path.match(/^(.*?[^/])(\.\w+)?$/s) ?? ["", path];
  const gap = nameOf(stem).includes(" ") ? " " : "_";
  yield path;
  for (let number = 2; ; number++) yield `${stem}${gap}${number}${ending}`;
}

/** @type {(path: string, isTaken: (path: string) => boolean) => string} */
export function freePath(path, isTaken) {
  for (const each of numbered(path)) if (!isTaken(each)) return each;
  return path;
}
