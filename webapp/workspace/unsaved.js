// The warning that work is not being stored. Unlike a notice, it stays for as long as that is so.

import { button, download } from "../../pykernels/display/page/elements.js";
import { find } from "../page/find.js";
import { nameOf } from "../store/paths.js";
import { isFull } from "../store/table.js";

const FULL = "This browser's storage is full, so your latest changes are not saved.";
const BLOCKED = "This browser's storage is blocked, so your changes are not saved.";
const MAX_BUTTONS = 20;

const banner = find("#unsaved");
const message = find("#unsaved p");
const downloads = find("#unsaved div");

/** @param {import("./workspace.js").Workspace} workspace */
export function showUnsaved(workspace) {
  const failed = workspace.tables.filter((table) => table.failure);
  const text = failed.length ? (isFull(failed[0].failure) ? FULL : BLOCKED) : "";
  banner.hidden = !text;
  if (message.textContent !== text) message.textContent = text; // or each key would announce it
  const rows = new Set(failed.flatMap((table) => table.unsaved));
  const paths = text ? workspace.entries.filter(({ row }) => rows.has(row)).map(({ path }) => path) : [];
  const buttons = paths.slice(0, MAX_BUTTONS).map((path) => {
    const read = () => new Blob([workspace.under(path)[0].content]);
    return button(`Download ${nameOf(path)}`, () => download(nameOf(path), read()));
  });
  const all = button("Download all", () => find("#download-all").click());
  if (paths.length > MAX_BUTTONS) buttons.unshift(all);
  // The same buttons stay, or a sync between a press and its release would swallow the click.
  if (paths.join() !== downloads.dataset.paths) downloads.replaceChildren(...buttons);
  downloads.dataset.paths = paths.join();
}
