// Scripts in a URL's fragment. This is a lasting format, which docs/playground.md describes.

import { faultOfPath, isScript } from "../store/paths.js";

export const MAX_CODE_BYTES = 2 ** 20;
const MAX_SCRIPTS = 200;

/**
 * A script that imports no other takes format 1, which is shorter.
 * @param {import("../workspace/workspace.js").Project} project
 */
export async function toFragment({ name, code, imports }) {
  const text = new Blob([imports.size ? JSON.stringify([[name, code], ...imports]) : code]);
  if (text.size > MAX_CODE_BYTES) throw new Error("A link holds at most 1 MiB of code.");
  if (imports.size >= MAX_SCRIPTS) throw new Error(`A link holds at most ${MAX_SCRIPTS} scripts.`);
  const stream = text.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const payload = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `#v${imports.size ? 2 : 1}=${payload}`;
}

/**
 * What a fragment holds: one script's code, or several scripts by path, of which the first is the
 * one to open. Rejects with a message for the user.
 * @param {string} fragment
 * @returns {Promise<string | Map<string, string> | undefined>}
 */
export async function fromFragment(fragment) {
  const [, version, payload] = fragment.match(/^#v(\d+)=(.*)$/) ?? [];
  if (!version) return undefined;
  if (Number(version) > 2) throw new Error("This link was made by a newer playground than this one.");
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
    const text = await new Response(stream.pipeThrough(limited)).text();
    return version === "1" ? text : scriptsIn(text);
  } catch {
    const fault = length > MAX_CODE_BYTES ? "holds more than 1 MiB of code" : "is cut or damaged";
    throw new Error(`This link ${fault}, so it cannot be opened.`);
  }
}

/** @param {string} json */
function scriptsIn(json) {
  const scripts = new Map(JSON.parse(json));
  const areFit = [...scripts].every(
    ([path, code]) => isScript(path) && !faultOfPath(path) && typeof code === "string",
  );
  if (!areFit || !scripts.size || scripts.size > MAX_SCRIPTS) throw new TypeError();
  return scripts;
}
