// Code in a URL's fragment. This is a lasting format, which docs/playground.md describes.

export const MAX_CODE_BYTES = 2 ** 20;

/** @param {string} code */
export async function toFragment(code) {
  const text = new Blob([code]);
  if (text.size > MAX_CODE_BYTES) throw new Error("A link holds at most 1 MiB of code.");
  const stream = text.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/**
 * The code in a fragment, or undefined if it has none. Rejects with a message for the user.
 * @param {string} fragment
 */
export async function fromFragment(fragment) {
  const [, version, payload] = fragment.match(/^#v(\d+)=(.*)$/) ?? [];
  if (!version) return undefined;
  if (version !== "1") throw new Error("This link was made by a newer playground than this one.");
  let length = 0;
  const limited = new TransformStream({
    transform(part, controller) {
      if ((length += part.length) > MAX_CODE_BYTES) throw new RangeError();
      controller.enqueue(part);
    },
  });
  try {
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return await new Response(stream.pipeThrough(limited)).text();
  } catch {
    const fault = length > MAX_CODE_BYTES ? "holds more than 1 MiB of code" : "is cut or damaged";
    throw new Error(`This link ${fault}, so it cannot be opened.`);
  }
}
