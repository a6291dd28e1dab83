import { decodePicture } from "../../pykernels/display/page/decode.js";
import { bootPython, fetchBytes, fetchFromSite } from "../boot.js";

/** @param {"stdout" | "stderr"} type */
function relay(type) {
  const decoder = new TextDecoder();
  return {
    /** @param {Uint8Array} bytes */
    write(bytes) {
      postMessage({ type, text: decoder.decode(bytes, { stream: true }) });
      return bytes.length;
    },
  };
}

/** @param {{argv: string[], frames: number | null, picture?: string}} job */
async function run({ argv, frames, picture }) {
  const image =
    picture && (await decodePicture(await (await fetchFromSite("picture")).blob(), picture));
  const pyodide = await bootPython();
  pyodide.setStdout(relay("stdout"));
  pyodide.setStderr(relay("stderr"));
  pyodide.setStdin({ stdin: () => null });
  pyodide.unpackArchive(await fetchBytes("inputs.zip"), "zip");

  const globals = pyodide.toPy({});
  const source = await (await fetchFromSite("webapp/headless/script_host.py")).text();
  pyodide.runPython(source, { globals });
  postMessage({ type: "started" });
  const ending = await globals.get("run")(pyodide.toPy(argv), frames ?? undefined, image);
  const [status, files, figures] = ending.toJs();
  postMessage({ type: "exited", status, files, figures });
}

onmessage = (event) =>
  run(event.data).catch((error) => postMessage({ type: "failed", text: String(error) }));
