// Starts Pyodide with NumPy and pykernels, in a worker or on a page.

const siteRoot = new URL("..", import.meta.url);

/** @param {string} path relative to the site's root */
export async function fetchFromSite(path) {
  const response = await fetch(new URL(path, siteRoot));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

/** @param {string} path relative to the site's root */
export async function fetchBytes(path) {
  return (await fetchFromSite(path)).arrayBuffer();
}

/** @returns {Promise<import("pyodide").PyodideAPI>} */
export async function bootPython() {
  /** @type {{pyodide: string, packages: string[], wheels: string[]}} */
  const site = await (await fetchFromSite("site.json")).json();
  const indexURL = new URL(site.pyodide, siteRoot).href;
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  const [pyodide, library] = await Promise.all([
    loadPyodide({ indexURL }),
    fetchBytes("pykernels.zip"),
  ]);

  /** @type {string[]} */
  const problems = [];
  const wheels = site.wheels.map((wheel) => new URL(wheel, siteRoot).href);
  await pyodide.loadPackage([...site.packages, ...wheels], {
    messageCallback: () => {},
    errorCallback: (/** @type {string} */ problem) => problems.push(problem),
  });
  if (problems.length) throw new Error(problems.join("\n"));

  const extractDir = pyodide.runPython("__import__('site').getsitepackages()[0]");
  pyodide.unpackArchive(library, "zip", { extractDir });
  return pyodide;
}
