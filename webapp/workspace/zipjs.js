// All that the playground takes from zip.js. The site serves this file bundled with it.

export { BlobReader, BlobWriter, ZipReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
