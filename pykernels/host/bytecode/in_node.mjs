// node in_node.mjs FUNCTION PYODIDE_FOLDER STANDARD_LIBRARY OUTPUT_FOLDER ARCHIVE...

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { pathToFileURL } from "node:url";

const [task, indexURL, stdLibURL, output, ...archives] = argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(indexURL, "pyodide.mjs")).href);
const pyodide = await loadPyodide({ indexURL, stdLibURL });

const extractDir = pyodide.runPython("__import__('site').getsitepackages()[0]");
for (const archive of archives) {
  pyodide.unpackArchive(new Uint8Array(readFileSync(archive)), "zip", { extractDir });
}
pyodide.runPython(readFileSync(new URL("in_pyodide.py", import.meta.url), "utf8"));
for (const name of pyodide.runPython(`${task}()`)) {
  writeFileSync(join(output, name), pyodide.FS.readFile(name));
}
