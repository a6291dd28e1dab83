// The dialog that asks for a file's name.

import { find } from "../page/find.js";

const dialog = find("#naming", HTMLDialogElement);
const field = find("#naming input", HTMLInputElement);
const fault = find("#naming-fault");

find("#naming [type=button]").onclick = () => dialog.close();

/**
 * Resolves to the name, or to undefined if the user cancels.
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.verb
 * @param {string} question.suggested
 * @param {(name: string) => Promise<string>} question.faultOf "" accepts the name
 * @returns {Promise<string | undefined>}
 */
export function askForName({ title, verb, suggested, faultOf }) {
  const showFault = (text = "") => {
    fault.textContent = text;
    field.ariaInvalid = String(Boolean(text));
  };
  find("#naming-title").textContent = title;
  find("#naming .primary").textContent = verb;
  field.value = suggested;
  field.oninput = () => showFault();
  showFault();
  dialog.showModal();
  field.setSelectionRange(suggested.lastIndexOf("/") + 1, suggested.search(/(?<=[^/])\.\w+$|$/));
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(undefined);
    find("#naming form").onsubmit = async (event) => {
      event.preventDefault();
      const name = field.value.trim();
      showFault(await faultOf(name));
      if (fault.textContent) return field.focus();
      if (dialog.open) resolve(name);
      dialog.close();
    };
  });
}
