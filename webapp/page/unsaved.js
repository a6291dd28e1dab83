// The warning that work is not being stored. Unlike a notice, it stays for as long as that is so.

import { button, download } from "../../pykernels/display/page/elements.js";
import { find } from "./find.js";

const FULL = "This browser's storage is full, so your latest edits are not saved.";
const BLOCKED = "This browser's storage is blocked, so your edits are not saved.";

const banner = find("#unsaved");
const message = find("#unsaved p");
const downloads = find("#unsaved div");

/**
 * @param {Error | undefined} failure
 * @param {{name: string, read: () => string}[]} documents
 */
export function showUnsaved(failure, documents) {
  const text = failure ? (failure.name === "QuotaExceededError" ? FULL : BLOCKED) : "";
  banner.hidden = !failure;
  if (message.textContent !== text) message.textContent = text; // or each key would announce it
  const buttons = (failure ? documents : []).map(({ name, read }) => {
    const file = /\.py$/i.test(name) ? name : `${name}.py`;
    return button(`Download ${file}`, () => download(file, new Blob([read()])));
  });
  // The same buttons stay, or a sync between a press and its release would swallow the click.
  if (buttons.map((each) => each.textContent).join("") !== downloads.textContent) {
    downloads.replaceChildren(...buttons);
  }
}
