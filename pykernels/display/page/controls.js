// Sliders, toggles, menus and downloads, from Python's declarations of them.

import { button, make } from "./elements.js";

/**
 * @typedef {{kind: "slider", value: number, low: number, high: number, step: number}} Slider
 * @typedef {{kind: "toggle", value: boolean}} Toggle
 * @typedef {{kind: "menu", value: number, options: string[]}} Menu
 * @typedef {{kind: "button", label: string}} Button
 * @typedef {{kind: "progress", label: string, value: number}} Progress
 * @typedef {{name: string} & (Slider | Toggle | Menu | Button | Progress)} Declaration
 */

/**
 * @param {Declaration} declaration
 * @param {(value: number | boolean) => void} choose
 * @returns {HTMLElement}
 */
export function makeControl(declaration, choose) {
  const name = make("span", {}, declaration.name);
  if (declaration.kind === "toggle") {
    const input = make("input", { type: "checkbox", role: "switch", checked: declaration.value });
    input.oninput = () => choose(input.checked);
    return make("label", { className: "pk-control" }, name, input);
  }
  if (declaration.kind === "menu") {
    const options = declaration.options.map((label) => make("option", {}, label));
    const select = make("select", { ariaLabel: declaration.name }, ...options);
    select.oninput = () => choose(select.selectedIndex);
    return make("label", { className: "pk-control" }, name, select);
  }
  if (declaration.kind === "button") {
    const offer = button(declaration.label, () => choose(true));
    return make("div", { className: "pk-control pk-download" }, offer);
  }
  if (declaration.kind === "progress") {
    const bar = make("progress", { ariaLabel: declaration.name, value: declaration.value });
    const amount = make("span", { className: "pk-value" }, declaration.label);
    return make("div", { className: "pk-control pk-download" }, name, bar, amount);
  }
  const { low, high, step, value } = declaration;
  const range = { min: `${low}`, max: `${high}`, step: `${step || "any"}`, value: `${value}` };
  const input = make("input", { type: "range", ariaLabel: declaration.name, ...range });
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(step || (high - low) / 200)), 0), 20);
  const shown = make("span", { className: "pk-value", ariaHidden: "true" }, value.toFixed(decimals));
  input.oninput = () => {
    shown.textContent = input.valueAsNumber.toFixed(decimals);
    choose(input.valueAsNumber);
  };
  return make("label", { className: "pk-control" }, name, input, shown);
}
