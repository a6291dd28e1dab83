// The progress of Python's download.

import { find } from "./find.js";
import { size } from "./format.js";

/** @param {{received: number, total?: number}} progress */
export function showProgress({ received, total }) {
  if (total) find("#loading progress", HTMLProgressElement).value = received / total;
  const amount = total ? `${size(received)} of ${size(total)}` : size(received);
  const isStarting = total && received >= total;
  find("#loading p").textContent = isStarting ? "Starting Python" : `Downloading Python: ${amount}`;
}

export function hideProgress() {
  find("#loading").hidden = true;
}
