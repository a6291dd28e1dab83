// Puts an exported page's folder together, from the playground's own files and the user's.

import { fetchBytes, fetchFromSite } from "../boot.js";
import { rememberedBackend } from "../page/backends.js";
import { zip } from "../workspace/zip.js";

/**
 * @typedef {[name: string, url: string]} Stored a file's name in Python, and its place in the folder
 * @typedef {object} Contents what page.json holds
 * @property {string} backend a value of pk.flags.BACKEND
 * @property {Stored} script
 * @property {Stored[]} imports
 * @property {Stored[]} data
 * @property {Stored} [picture]
 */

/** @typedef {import("../workspace/workspace.js").Project} Project */

/** @param {Project & {folder: string, title: string, picture?: File}} page */
export async function zipPage(page) {
  const { folder, title, name, code, imports, data, picture } = page;
  /** @type {[string, Blob | string | ArrayBuffer][]} */
  const files = [];
  /**
   * Under a plain name, since hosts and file systems refuse some, hide some and obey others.
   * @type {(file: [string, Blob | string]) => Stored}
   */
  const store = ([path, content]) => {
    const url = `files/${files.length + 1}-${path.replace(/[^\w.-]|\.$/g, "_").slice(-60)}`;
    files.push([url, content]);
    return [path, url];
  };
  /** @type {Contents} */
  const contents = {
    backend: rememberedBackend(),
    script: store([name, code]),
    imports: [...imports].map(store),
    data: [...data].map(store),
    picture: picture && store([picture.name, picture]),
  };
  files.push(
    ["page.json", JSON.stringify(contents, null, 2)],
    ["index.html", await titledPage(title)],
    [".nojekyll", ""], // or GitHub Pages would rework the files
    ...(await siteFiles(mentions(page, "tokenizer"))),
  );
  return zip(files.map(([path, content]) => [`${folder}/${path}`, content]));
}

/** @type {(project: Project, word: string) => boolean} whether any of its scripts does */
export function mentions({ code, imports }, word) {
  return [code, ...imports.values()].some((text) => text.includes(word));
}

/** @param {string} title */
async function titledPage(title) {
  const source = await (await fetchFromSite("webapp/exported/page.html")).text();
  const page = new DOMParser().parseFromString(source, "text/html");
  for (const element of page.querySelectorAll("title, h1")) element.textContent = title;
  return `<!doctype html>\n${page.documentElement.outerHTML}\n`;
}

/** @type {(tokenizes: boolean) => Promise<[string, ArrayBuffer][]>} */
async function siteFiles(tokenizes) {
  /** @type {string[]} */
  const paths = await (await fetchFromSite("exported.json")).json();
  const needed = paths.filter((path) => tokenizes || !path.startsWith("runtime/tokenizers/"));
  return Promise.all(needed.map(async (path) => [path, await fetchBytes(path)]));
}
