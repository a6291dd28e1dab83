// Figures as the pages print them.

/** @param {number} value */
function rounded(value) {
  return Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 6 });
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (!Number.isFinite(milliseconds)) return "untimed";
  return milliseconds < 999.5 ? `${rounded(milliseconds)} ms` : `${rounded(milliseconds / 1e3)} s`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${rounded(bytes / 1e3)} kB` : `${rounded(bytes / 1e6)} MB`;
}

/**
 * How a time compares with a rival's. Within a tenth, the difference may be noise.
 * @type {(rival: number, own: number) => string}
 */
export function speedUp(rival, own) {
  const ratio = Math.max(rival / own, own / rival);
  if (!Number.isFinite(ratio)) return "Too quick to compare";
  if (ratio < 1.1) return "About as fast";
  return `${rounded(Number(ratio.toPrecision(2)))}× ${rival > own ? "faster" : "slower"}`;
}

/** @type {(count: number, noun: string) => string} */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
