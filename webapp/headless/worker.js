import { decodePicture } from "../../pykernels/display/page/decode.js";
import { bootPython, fetchBytes, fetchFromSite } from "../boot.js";
import { signalBuffer } from "../signals.js";
import { askAndWait, send, SIGNAL } from "./channel.js";
import { Mirror } from "./mirror.js";

/**
 * @param {import("pyodide").PyodideAPI} pyodide
 * @param {string} url
 */
function standardInput(pyodide, url) {
  let unread = new Uint8Array();
  /** @param {Uint8Array} buffer */
  return (buffer) => {
    if (!unread.length) {
      let bytes;
      while (!(bytes = askAndWait(url))) pyodide.checkInterrupt();
      unread = bytes;
    }
    const taken = unread.subarray(0, buffer.length);
    buffer.set(taken);
    unread = unread.subarray(taken.length);
    return taken.length;
  };
}

/**
 * @param {string} channel
 * @param {Int32Array} shared
 * @param {{picture?: string, interactive: boolean, interruptible?: boolean}} job in part
 */
async function run(channel, shared, job) {
  const image =
    job.picture &&
    (await decodePicture(await (await fetchFromSite("picture")).blob(), job.picture));
  const pyodide = await bootPython();
  pyodide.unpackArchive(await fetchBytes("inputs.zip"), "zip");

  /** @param {string} type */
  const relay = (type) => ({
    /** @param {Uint8Array} bytes */
    write(bytes) {
      send(shared, { type, bytes: bytes.slice() });
      return bytes.length;
    },
  });
  pyodide.setStdout(relay("stdout"));
  pyodide.setStderr(relay("stderr"));
  pyodide.setStdin({ read: standardInput(pyodide, `${channel}stdin`), isatty: job.interactive });

  const scriptHost = pyodide.pyimport("_headless.script_host");
  const interrupts = pyodide.pyimport("_headless.interrupts");
  const signals = signalBuffer(shared.subarray(SIGNAL), pyodide.pyimport("_suspension").check_soon);
  if (job.interruptible) pyodide.setInterruptBuffer(signals);
  onmessage = () => Atomics.exchange(shared, SIGNAL, 0) && interrupts.interrupt();

  const mirror = new Mirror(pyodide.FS, (message) => send(shared, message));
  const host = {
    image,
    mirror,
    started: () => send(shared, { type: "started" }),
    /** @param {string} name */
    shown: (name) => send(shared, { type: "shown", name }),
    /** @param {string} name */
    module: (name) => askAndWait(`${channel}module/${name}`),
  };
  const status = await scriptHost.run(pyodide.toPy(job), host);
  mirror.sendLinks();
  send(shared, { type: "exited", status });
}

onmessage = ({ data: { channel, shared, job } }) => {
  onmessage = null;
  run(channel, shared, job).catch((error) => send(shared, { type: "failed", text: String(error) }));
};
