/**
 * A picture file's own pixels: upright, in sRGB, and with colours not multiplied by alpha.
 * @param {Blob} file
 * @param {string} name
 */
export async function decodePicture(file, name) {
  try {
    return await createImageBitmap(file, { premultiplyAlpha: "none" });
  } catch {
    throw new Error(`${name} is not a picture that this browser can read. Try PNG, JPEG or WebP.`);
  }
}
