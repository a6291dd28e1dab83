// Figures as the pages print them.

/** @param {number} value */
export function rounded(value) {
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

/** @type {(numpy: number, gpu: number) => string} */
export function speedUp(numpy, gpu) {
  const ratio = Number(Math.max(numpy / gpu, gpu / numpy).toPrecision(2));
  return `${rounded(ratio)}× ${numpy >= gpu ? "faster" : "slower"}`;
}

/** @type {(count: number, noun: string) => string} */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
