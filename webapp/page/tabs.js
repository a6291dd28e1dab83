// The tabs over the result. A narrow screen has one more, which gives the editor all the room.

import { find } from "./find.js";
import { dismissKeyboard, fitAboveKeyboard } from "./keyboard.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

const isOffered = (/** @type {Element} */ tab) => getComputedStyle(tab).display !== "none";

/**
 * @param {(panel: string) => void} onSelect
 * @returns {(isCode: boolean) => void} makes a narrow screen favour the code, or else the result
 */
export function offerTabs(onSelect) {
  const tabs = [...find("[role=tablist]").querySelectorAll("button")];
  const codeTab = find("#code-tab");
  const panelOf = (/** @type {Element} */ tab) => String(tab.getAttribute("aria-controls"));
  let open = find("#result-tab");
  let isCoding = false;

  function draw() {
    find("main").classList.toggle("coding", isCoding);
    const chosen = isCoding && isOffered(codeTab) ? codeTab : open;
    for (const tab of tabs) {
      const isChosen = tab === chosen;
      Object.assign(tab, { ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 });
      if (tab !== codeTab) find(`#${panelOf(tab)}`).hidden = tab !== open;
    }
  }

  /** @param {boolean} isCode */
  function favour(isCode) {
    isCoding = isCode;
    if (!isCode) dismissKeyboard();
    draw();
  }

  for (const tab of tabs) {
    tab.onclick = () => {
      if (tab === codeTab) return favour(true);
      open = tab;
      favour(false);
      onSelect(panelOf(tab));
    };
    tab.onkeydown = ({ key }) => {
      if (!Object.hasOwn(STEPS, key)) return;
      const shown = tabs.filter(isOffered);
      const next = shown.at((shown.indexOf(tab) + STEPS[key]) % shown.length);
      next?.focus();
      next?.click();
    };
  }
  // Not at focus: Tab may be passing through, and a press must end before the text moves under it.
  for (const type of ["click", "beforeinput"]) {
    find("#editor").addEventListener(type, () => isCoding || favour(true));
  }
  addEventListener("resize", draw);
  fitAboveKeyboard();
  draw();
  return favour;
}
