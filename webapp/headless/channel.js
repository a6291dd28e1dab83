// How the page and its worker reach the host, whose side is pykernels/host/session.py.

/** @typedef {{type: string, bytes?: Uint8Array<ArrayBuffer>, [field: string]: unknown}} Message */

// The places in the Int32Array that the page and the worker share.
export const SIGNAL = 0;
export const BACKLOG = 1;

const BACKLOG_LIMIT = 2 ** 25;

/** @param {Message} message */
export function weight({ bytes }) {
  return 2 ** 11 + Math.min(bytes?.length ?? 0, BACKLOG_LIMIT);
}

/**
 * Sends from the worker. It waits while the host is far behind, as a full pipe would.
 * @param {Int32Array} shared
 * @param {Message} message
 */
export function send(shared, message) {
  for (let backlog; (backlog = Atomics.load(shared, BACKLOG)) > BACKLOG_LIMIT; ) {
    Atomics.wait(shared, BACKLOG, backlog);
  }
  Atomics.add(shared, BACKLOG, weight(message));
  postMessage(message, { transfer: message.bytes ? [message.bytes.buffer] : [] });
}

/**
 * @param {string} url
 * @param {Blob} [body]
 */
export async function ask(url, body) {
  const response = await fetch(url, { method: "POST", body });
  if (!response.ok) throw new Error(`the host answered ${response.status}`);
  return response;
}

/**
 * Blocks the worker, as a system call would. Null means that the host has nothing yet.
 * @param {string} url
 */
export function askAndWait(url) {
  const request = new XMLHttpRequest();
  request.open("POST", url, false);
  request.responseType = "arraybuffer";
  request.send();
  return request.status === 200 ? new Uint8Array(request.response) : null;
}
