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

/** @param {string[]} argv */
async function run(argv) {
  const pyodide = await bootPython();
  pyodide.setStdout(relay("stdout"));
  pyodide.setStderr(relay("stderr"));
  pyodide.setStdin({ stdin: () => null });
  pyodide.unpackArchive(await fetchBytes("inputs.zip"), "zip");

  const globals = pyodide.toPy({});
  const source = await (await fetchFromSite("webapp/headless/script_host.py")).text();
  pyodide.runPython(source, { globals });
  postMessage({ type: "started" });
  const [status, files] = await globals.get("run")(pyodide.toPy(argv));
  postMessage({ type: "exited", status, files });
}

onmessage = (event) =>
  run(event.data).catch((error) => postMessage({ type: "failed", text: String(error) }));
