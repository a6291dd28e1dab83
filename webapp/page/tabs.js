// A tab list that the mouse and the arrow keys can work.

import { find } from "./find.js";

/**
 * @param {(panel: string) => void} onSelect
 */
export function offerTabs(onSelect) {
  const tabs = [...find("[role=tablist]").querySelectorAll("button")];
  const panelOf = (/** @type {Element} */ tab) => String(tab.getAttribute("aria-controls"));

  /** @param {string} panel */
  function select(panel) {
    for (const tab of tabs) {
      const isChosen = panelOf(tab) === panel;
      Object.assign(tab, { ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 });
      find(`#${panelOf(tab)}`).hidden = !isChosen;
    }
  }

  tabs.forEach((tab, index) => {
    tab.onclick = () => {
      select(panelOf(tab));
      onSelect(panelOf(tab));
    };
    tab.onkeydown = ({ key }) => {
      const step = key === "ArrowRight" ? 1 : key === "ArrowLeft" ? -1 : 0;
      const next = step ? tabs.at((index + step) % tabs.length) : undefined;
      next?.focus();
      next?.click();
    };
  });
  select(panelOf(tabs[0]));
}
