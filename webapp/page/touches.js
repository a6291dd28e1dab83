// Draws which thread touched which element: a map for each array and kind of access.

import { make } from "../../pykernels/display/page/elements.js";

/**
 * @typedef {object} ArrayMap
 * @property {string} name
 * @property {"global" | "shared"} space
 * @property {keyof typeof VERBS} kind
 * @property {number} columns 0 for an array of one axis, which wraps
 * @property {[string, number[], boolean][]} cells element, threads, and whether it is at fault
 * @property {number} leftOut
 *
 * @typedef {object} Touches
 * @property {ArrayMap[]} maps
 * @property {number} threads
 * @property {number} perBlock
 * @property {number} block the one whose shared memory is shown first
 */

const VERBS = { read: "read", write: "written", atomic: "changed by atomics" };
const LEGEND = "A cell has its thread's number, or ×3 for three threads. Point at it to list them.";
const ALL = -1;
const GOLDEN_ANGLE = 137.5; // gives neighbouring threads unlike hues

/** @param {Touches} touches */
export function drawTouches({ maps, threads, perBlock, block }) {
  const slider = make("input", { type: "range", min: `${ALL}`, max: `${threads - 1}` });
  const chosen = make("span");
  const drawn = make("div", { className: "maps" });
  const readout = make("p", { className: "readout" }, LEGEND);
  drawn.onpointerover = ({ target }) => {
    readout.textContent = (target instanceof HTMLElement && target.title) || LEGEND;
  };

  function draw() {
    const thread = slider.valueAsNumber;
    const shown = thread === ALL ? block : Math.floor(thread / perBlock);
    slider.ariaValueText = chosen.textContent =
      thread === ALL ? "All threads" : `Thread ${thread}, in block ${shown}`;
    const each = maps.map((map) => {
      const isShared = map.space === "shared";
      const title = `${map.name}${isShared ? ` in block ${shown}` : ""}, ${VERBS[map.kind]}`;
      return drawMap(map, title, (other) =>
        thread === ALL ? !isShared || Math.floor(other / perBlock) === shown : other === thread,
      );
    });
    drawn.replaceChildren(...each);
  }

  Object.assign(slider, { value: `${ALL}`, ariaLabel: "Thread", oninput: draw });
  draw();
  const heading = make("h2", {}, "Which thread touched which element");
  return make("div", { id: "touches" }, heading, make("label", {}, slider, chosen), drawn, readout);
}

/** @type {(map: ArrayMap, title: string, isShown: (thread: number) => boolean) => HTMLElement} */
function drawMap({ kind, columns, cells, leftOut }, title, isShown) {
  const grid = make("div", { className: "cells" });
  if (columns) grid.style.gridTemplateColumns = `repeat(${columns}, var(--cell))`;
  for (const [element, all, isAtFault] of cells) {
    const threads = all.filter(isShown);
    const who = `thread${threads.length > 1 ? "s" : ""} ${threads.join(", ")}`;
    const told = `${element}: ${VERBS[kind]} by ${threads.length ? who : "no thread shown"}`;
    const text = threads.length > 1 ? `×${threads.length}` : threads.join();
    const cell = make("span", { title: told, role: "img", className: isAtFault ? "fault" : "" }, text);
    if (threads.length) cell.style.background = stripes(threads);
    grid.append(cell);
  }
  const rest = leftOut ? ` (${leftOut} more elements are not drawn)` : "";
  return make("div", { className: columns ? "" : "line" }, make("h3", {}, title + rest), grid);
}

/** @param {number[]} threads */
function stripes(threads) {
  const share = 100 / threads.length;
  const stops = threads.map(
    (thread, k) => `hsl(${thread * GOLDEN_ANGLE} 75% 78%) ${k * share}% ${(k + 1) * share}%`,
  );
  return `linear-gradient(to right, ${stops})`;
}
