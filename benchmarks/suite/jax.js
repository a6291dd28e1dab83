// jax-js's side of each case, on its WebGL backend and under its own jit. The file is one expression.

(async () => {
  const { jax } = /** @type {any} */ (globalThis);
  // It refuses a software renderer, which is one of those compared.
  const canvas = /** @type {any} */ (OffscreenCanvas.prototype);
  const { getContext } = canvas;
  canvas.getContext = function (/** @type {string} */ kind, /** @type {object} */ options) {
    return getContext.call(this, kind, { ...options, failIfMajorPerformanceCaveat: false });
  };
  if (!(await jax.init("webgl")).includes("webgl")) throw new Error("jax-js found no WebGL");
  canvas.getContext = getContext;
  jax.defaultDevice("webgl");

  /** @type {(source: string, arrays: any[], shapes: number[][]) => object} */
  function prepare(source, arrays, shapes) {
    const compute = jax.jit(new Function("jax", "np", `return ${source}`)(jax, jax.numpy));
    const inputs = arrays.map((values, index) => jax.numpy.array(values, { shape: shapes[index] }));
    const call = () => compute(...inputs.map((input) => input.ref));
    return {
      values: () => call().dataSync(),
      /** @param {number} calls */
      run(calls) {
        // jax-js draws only what is read, so each call's result gives up one element.
        for (let index = 0; index < calls; index++) {
          const result = call();
          result.slice(...result.shape.map(() => 0)).dataSync();
        }
      },
      dispose: () => inputs.forEach((input) => input.dispose()),
    };
  }

  return { prepare };
})();
