// What the playground is compared with: Pyodide and NumPy as they come. Then pykernels' import.

const root = new URL(".", import.meta.url);

onmessage = async ({ data: pageOrigin }) => {
  const { bootPython, fetchBytes, fetchSite } = await import(`${root}webapp/boot.js`);
  const pyodide = await bootPython({ ...(await fetchSite()), archives: [] });
  pyodide.runPython("import numpy");
  const alone = performance.timeOrigin + performance.now() - pageOrigin;

  /** @param {string} code */
  function time(code) {
    const start = performance.now();
    pyodide.runPython(code);
    return performance.now() - start;
  }

  pyodide.unpackArchive(await fetchBytes("pykernels.zip"), "zip");
  postMessage({
    "Pyodide and NumPy alone": alone,
    "then `import pykernels`, from source": time("import pykernels as pk"),
    "then a first result": time("(pk.asarray([1.0, 2.0]) * 2).tolist()"),
    "then every other name": time("exec('from pykernels import *', {})"),
  });
};
