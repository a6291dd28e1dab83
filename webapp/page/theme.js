// The light and dark themes: the system's, until the user chooses.

import { find } from "./find.js";
import { recall, remember } from "./storage.js";

export function offerThemes() {
  const button = find("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (recall("theme") ?? (system.matches ? "dark" : "light")) === "dark";

  function apply() {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    button.textContent = isDark() ? "Light" : "Dark";
    button.ariaLabel = `${button.textContent} theme`;
  }

  button.onclick = () => {
    remember("theme", isDark() ? "light" : "dark");
    apply();
  };
  system.onchange = apply;
  apply();
}
