// The dialog that hands out a link to the code.

import { find } from "./find.js";
import { toFragment } from "./links.js";

/** @param {import("../workspace/workspace.js").Project} project */
export async function share(project) {
  const field = find("#sharing input", HTMLInputElement);
  const copy = find("#sharing .primary");
  field.value = new URL(await toFragment(project), location.href).href;
  const imports = [...project.imports.keys()].join(", ");
  find("#sharing p").textContent = [
    `The link holds this script${imports && `, and those that it imports: ${imports}`}.`,
    project.data.size ? "It holds no data files." : "",
    "Nothing is uploaded.",
  ].join(" ");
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
