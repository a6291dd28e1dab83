// In the worker: sends changes no faster than the page can take them, as a slow disk would.
// A busy worker hears no replies, and an endless loop of writes would queue until the tab crashed.

const MILLISECONDS_EACH = 0.2;
const BYTES_A_MILLISECOND = 100_000;
const BURST_MILLISECONDS = 1000;

let caughtUp = 0; // when the page should have taken all that was sent

/** @param {import("./copy.js").Change} change */
export function sendChange(change) {
  const transfer = "bytes" in change ? [change.bytes.buffer] : [];
  const cost = MILLISECONDS_EACH + (transfer[0]?.byteLength ?? 0) / BYTES_A_MILLISECOND;
  while (caughtUp - performance.now() > BURST_MILLISECONDS); // Atomics.wait needs isolation
  caughtUp = Math.max(caughtUp, performance.now()) + cost;
  postMessage({ event: "disk", detail: change }, { transfer });
}
