// The light and dark themes: the system's, until the user chooses.

import { recall, remember } from "../store/settings.js";
import { find } from "./find.js";

export function offerThemes() {
  const button = find("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("theme");
  const isDark = () => (chosen ?? (system.matches ? "dark" : "light")) === "dark";

  function apply() {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    button.textContent = isDark() ? "Light" : "Dark";
    button.ariaLabel = `${button.textContent} theme`;
  }

  button.onclick = () => {
    chosen = isDark() ? "light" : "dark";
    remember("theme", chosen);
    apply();
  };
  system.onchange = apply;
  apply();
}
