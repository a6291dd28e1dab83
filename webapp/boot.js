// Starts Pyodide with NumPy and pykernels, in a worker or on a page.

/**
 * @typedef {object} Site what site.json holds
 * @property {string} pyodide
 * @property {string[]} packages
 * @property {string[]} wheels
 * @property {string[]} archives
 * @property {string} [tokenizers] the module that pk.load_tokenizer imports
 * @property {number} [bytes] of all the downloads together
 */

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

/** @returns {Promise<Site>} */
export async function fetchSite() {
  return (await fetchFromSite("site.json")).json();
}

/**
 * @param {Site} [site]
 * @returns {Promise<import("pyodide").PyodideAPI>}
 */
export async function bootPython(site) {
  site ??= await fetchSite();
  const pykernelsTokenizers = site.tokenizers && new URL(site.tokenizers, siteRoot).href;
  Object.assign(globalThis, { pykernelsTokenizers });
  const indexURL = new URL(site.pyodide, siteRoot).href;
  const [pyodide, ...archives] = await Promise.all([
    import(`${indexURL}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL })),
    ...[...site.wheels, ...site.archives].map(fetchBytes),
  ]);

  /** @type {string[]} */
  const problems = [];
  await pyodide.loadPackage(site.packages, {
    messageCallback: () => {},
    errorCallback: (/** @type {string} */ problem) => problems.push(problem),
  });
  if (problems.length) throw new Error(problems.join("\n"));

  const extractDir = pyodide.runPython("__import__('site').getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  return pyodide;
}
