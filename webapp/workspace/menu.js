// The menu of what can be done to a file or a folder.

import { find } from "../page/find.js";

const GAP = 4;

const menu = find("#file-menu");
const items = [...menu.querySelectorAll("button")];

menu.onkeydown = (event) => {
  const at = items.findIndex((item) => item === document.activeElement);
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (event.key === "Tab") menu.hidePopover();
  if (next === undefined) return;
  event.preventDefault();
  items.at(next)?.focus();
};

/**
 * @param {HTMLElement} opener
 * @param {(action: string) => void} onChoose is given the value of the item's button
 */
export function showMenu(opener, onChoose) {
  menu.hidePopover();
  opener.focus(); // so that the focus comes back to it
  menu.ariaLabel = opener.ariaLabel;
  for (const item of items) {
    item.onclick = () => {
      menu.hidePopover();
      onChoose(item.value);
    };
  }
  menu.showPopover();
  const { top, right, bottom } = opener.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight + GAP < innerHeight;
  menu.style.left = `${Math.max(right - menu.offsetWidth, GAP)}px`;
  menu.style.top = `${fitsBelow ? bottom : Math.max(top - menu.offsetHeight, GAP)}px`;
  items[0].focus();
}
