// GPU.js's side of the kernel cases. Inputs and results stay in textures. The file is one expression.

(() => {
  const scope = /** @type {any} */ (globalThis);
  const GPU = scope.GPU.GPU ?? scope.GPU;
  const canvas = new OffscreenCanvas(1, 1);
  const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext("webgl2"));
  const gpu = new GPU({ canvas, context: gl, mode: "webgl2" });
  const SETTINGS = { pipeline: true, precision: "single", tactic: "precision" };

  /** @type {(values: Float32Array, shape: number[], isVectors: boolean) => any} */
  function upload(values, [rows, columns], isVectors) {
    const source = isVectors
      ? `function (a) {
          const i = this.thread.x;
          return [a[i][0], a[i][1], a[i][2], a[i][3]];
        }`
      : "function (a) { return a[this.thread.y][this.thread.x]; }";
    const output = isVectors ? [rows] : [columns, rows];
    const input = new (scope.GPU.Input ?? GPU.Input)(values, [columns, rows]);
    return gpu.createKernel(source, { ...SETTINGS, output })(input);
  }

  /** @type {(source: string, arrays: Float32Array[], shapes: number[][], options: any) => object} */
  function prepare(source, arrays, shapes, options) {
    const inputs = arrays.map((values, k) => upload(values, shapes[k], shapes[k][1] === 4));
    const kernel = gpu.createKernel(source, { ...SETTINGS, ...options });
    return {
      values: () => Float32Array.from(kernel(...inputs).toArray().flatMap((/** @type {any} */ row) => [...row])),
      /** @param {number} calls */
      run(calls) {
        for (let call = 0; call < calls; call++) kernel(...inputs);
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.FLOAT, new Float32Array(4));
      },
      dispose: () => kernel.destroy(),
    };
  }

  return { prepare };
})();
