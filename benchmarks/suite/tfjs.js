// TensorFlow.js's side of each case, in JavaScript so that it pays for no bridge calls.
// The file is one expression.

(async () => {
  const { tf } = /** @type {any} */ (globalThis);
  tf.enableProdMode();
  tf.env().set("WEBGL_CPU_FORWARD", false);
  tf.env().set("SOFTWARE_WEBGL_ENABLED", true);
  await tf.setBackend("webgl");
  const gl = tf.backend().gpgpu.gl;
  const info = gl.getExtension("WEBGL_debug_renderer_info");

  /** @type {(source: string, arrays: any[], shapes: number[][]) => object} */
  function prepare(source, arrays, shapes) {
    const compute = new Function("tf", `return ${source}`)(tf);
    const inputs = arrays.map((values, index) => tf.tensor(values, shapes[index]));
    const call = () => tf.tidy(() => compute(...inputs));
    return {
      values() {
        const result = call();
        const values = result.dataSync();
        result.dispose();
        return values;
      },
      /** @param {number} calls */
      run(calls) {
        for (let index = 1; index < calls; index++) call().dispose();
        tf.tidy(() => {
          const result = call();
          const corner = result.shape.map(() => 0);
          (result.rank ? tf.slice(result, corner, corner.map(() => 1)) : result).dataSync();
        });
      },
      // The most bytes that were in textures at once, with the inputs, during one call.
      peakBytes() {
        const manager = tf.backend().getTextureManager();
        let peak = 0;
        manager.acquireTexture = (/** @type {any[]} */ ...request) => {
          const texture = Object.getPrototypeOf(manager).acquireTexture.apply(manager, request);
          peak = Math.max(peak, manager.numBytesAllocated - manager.numBytesFree);
          return texture;
        };
        call().dispose();
        delete manager.acquireTexture;
        return peak;
      },
      dispose: () => tf.dispose(inputs),
    };
  }

  return { prepare, renderer: gl.getParameter(info.UNMASKED_RENDERER_WEBGL) };
})();
