// Makes and reads zip files. The library loads at its first use.

const MAX_COMPRESSED_BYTES = 2 ** 22; // larger files are mostly floats, which shrink little and slowly

/**
 * @typedef {object} Packed a file or a folder in a zip
 * @property {string} name
 * @property {number} size when unpacked
 * @property {() => Promise<Blob>} read rejects unless it has that size, and the zip's checksum
 */

/**
 * @param {Iterable<[string, Blob | string | ArrayBuffer]>} files by path
 * @returns {Promise<Blob>}
 */
export async function zip(files) {
  const { BlobReader, BlobWriter, ZipWriter } = await import("./zipjs.js");
  const writer = new ZipWriter(new BlobWriter("application/zip"), { useWebWorkers: false });
  for (const [path, content] of files) {
    const blob = new Blob([content]);
    await writer.add(path, new BlobReader(blob), blob.size > MAX_COMPRESSED_BYTES ? { level: 0 } : {});
  }
  return writer.close();
}

/** @type {(archive: Blob) => Promise<Packed[]>} */
export async function openZip(archive) {
  const { BlobReader, BlobWriter, ZipReader } = await import("./zipjs.js");
  const reader = new ZipReader(new BlobReader(archive), { useWebWorkers: false, checkCrc32: true });
  // The caller judges the names, so that it can say which is at fault.
  const entries = await reader.getEntries({ filenameValidation: "tolerant" }).catch(() => {
    throw new Error("It is cut or damaged, or is no zip.");
  });
  return entries.map((entry) => ({
    name: entry.filename,
    size: entry.uncompressedSize,
    async read() {
      if (entry.directory) return new Blob();
      if (entry.encrypted) throw new Error("It needs a password. Unpack it first.");
      return entry.getData(new BlobWriter()).catch((error) => {
        throw new Error(`${entry.filename} in it is damaged, or cannot be unpacked: ${error.message}.`);
      });
    },
  }));
}
