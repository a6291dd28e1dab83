// "Export as a page": asks what goes in, and gives the zip.

import { download, make } from "../../pykernels/display/page/elements.js";
import { find } from "../page/find.js";
import { size } from "../page/format.js";
import { mentions, zipPage } from "./folder.js";

const TITLE = /^\s*(?:"""|''')\s*(.*?)\s*(?:[:\n]|\.?(?:"""|''')|\.\s)/;

/**
 * @param {import("../workspace/workspace.js").Project} project
 * @param {File} [picture] the chosen one
 */
export function offerExport(project, picture) {
  const dialog = find("#exporting", HTMLDialogElement);
  const title = find("#exporting-name", HTMLInputElement);
  const submit = find("#exporting .primary", HTMLButtonElement);
  const status = find("#exporting [role=status]");
  const stem = project.name.replace(/\.py$/, "");

  const scripts = [project.name, ...project.imports.keys()];
  const data = [...project.data].map(([path, content]) => ({ path, ...choice(path, content) }));
  const pictureChoice = picture && choice(`The picture, ${picture.name}`, picture);
  if (pictureChoice) pictureChoice.box.checked = mentions(project, "picture");
  find("#exporting ul").replaceChildren(
    ...scripts.map((path) => make("li", {}, path)),
    ...[...data, pictureChoice].flatMap((each) => each?.item ?? []),
  );
  title.value = project.code.match(TITLE)?.[1] || stem;
  status.textContent = "";

  let isWanted = true;
  dialog.onclose = () => (isWanted = false);
  submit.disabled = false;
  submit.onclick = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    status.textContent = "Making the zip…";
    const kept = new Set(data.filter(({ box }) => box.checked).map(({ path }) => path));
    try {
      const archive = await zipPage({
        ...project,
        folder: stem.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "page",
        title: title.value.trim() || stem,
        data: new Map([...project.data].filter(([path]) => kept.has(path))),
        picture: pictureChoice?.box.checked ? picture : undefined,
      });
      if (!isWanted) return;
      download(`${stem}-page.zip`, archive);
      dialog.close();
    } catch (error) {
      if (!isWanted) return;
      status.textContent = `The page was not made: ${/** @type {Error} */ (error).message}`;
      submit.disabled = false;
    }
  };
  dialog.showModal();
}

/** @type {(name: string, content: Blob) => {item: HTMLElement, box: HTMLInputElement}} */
function choice(name, content) {
  const box = make("input", { type: "checkbox", checked: true });
  const parts = [box, make("span", {}, name), make("small", {}, size(content.size))];
  return { item: make("li", {}, make("label", {}, ...parts)), box };
}
