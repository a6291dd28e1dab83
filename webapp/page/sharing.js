// The dialog that hands out a link to the code.

import { find } from "./find.js";
import { toFragment } from "./links.js";

/** @param {string} code */
export async function share(code) {
  const field = find("#sharing input", HTMLInputElement);
  const copy = find("#sharing .primary");
  field.value = new URL(await toFragment(code), location.href).href;
  copy.textContent = "Copy";
  copy.onclick = async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Press Ctrl+C";
    }
  };
  find("#sharing", HTMLDialogElement).showModal();
  field.select();
}
