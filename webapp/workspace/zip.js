// Makes and reads zip files. The library loads at its first use.

import { size } from "../page/format.js";

const MAX_COMPRESSED_BYTES = 2 ** 22; // larger files are mostly floats, which shrink little and slowly

/**
 * @param {Iterable<[string, Blob | string | Uint8Array<ArrayBuffer> | ArrayBuffer]>} files by path
 * @returns {Promise<Blob>}
 */
export async function zip(files) {
  const { zipSync } = await import("../store/fflate.js");
  /** @type {import("fflate").Zippable} */
  const entries = Object.create(null);
  for (const [path, content] of files) {
    const bytes = new Uint8Array(await new Blob([content]).arrayBuffer());
    entries[path] = [bytes, { level: bytes.length > MAX_COMPRESSED_BYTES ? 0 : 6 }];
  }
  return new Blob([zipSync(entries)], { type: "application/zip" });
}

/**
 * The paths in a zip, and a function that unpacks some of them. Rejects if it is no zip.
 * @param {Blob} archive
 */
export async function openZip(archive) {
  const { unzipSync } = await import("../store/fflate.js");
  const bytes = new Uint8Array(await archive.arrayBuffer());
  /** @type {Map<string, number>} */
  const sizes = new Map();
  unzipSync(bytes, { filter: ({ name, originalSize }) => !sizes.set(name, originalSize) });

  /** @type {(paths: string[], maxBytes: number) => [string, Blob][]} */
  function unpack(paths, maxBytes) {
    const total = paths.reduce((sum, path) => sum + (sizes.get(path) ?? 0), 0);
    if (total > maxBytes) {
      throw new Error(`It unpacks to ${size(total)}, and the limit is ${size(maxBytes)}.`);
    }
    const wanted = new Set(paths);
    const files = unzipSync(bytes, { filter: ({ name }) => wanted.delete(name) });
    return paths.map((path) => [path, new Blob([files[path]])]);
  }
  return { paths: [...sizes.keys()], unpack };
}
