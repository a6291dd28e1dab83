// TensorFlow.js's side of each case, in JavaScript so that it pays for no bridge calls.
// The file is one expression.

async (/** @type {any} */ _shared, /** @type {"webgl" | "webgpu"} */ backend) => {
  const { tf } = /** @type {any} */ (globalThis);
  const isWebGL = backend === "webgl";
  tf.enableProdMode();
  tf.env().set(`${backend.toUpperCase()}_CPU_FORWARD`, false);
  if (isWebGL) tf.env().set("SOFTWARE_WEBGL_ENABLED", true);
  // The cases of top-k set these, which only the WebGL backend has.
  for (const name of ["LAST_DIM_CPU_HANDOFF_SIZE", "K_CPU_HANDOFF"]) {
    if (!isWebGL) tf.env().registerFlag(`TOPK_${name}_THRESHOLD`, () => 0);
  }
  if (!(await tf.setBackend(backend))) throw new Error(`TensorFlow.js has no ${backend} here`);

  function renderer() {
    if (!isWebGL) return tf.backend().adapterInfo.vendor;
    const { gl } = tf.backend().gpgpu;
    return gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
  }

  /** The quickest read that the backend has, which frees the tensor. */
  function read(/** @type {any} */ tensor) {
    if (!isWebGL) return tensor.data().finally(() => tensor.dispose());
    const values = tensor.dataSync();
    tensor.dispose();
    return values;
  }

  /** @type {(source: string, arrays: any[], shapes: number[][], options: any) => object} */
  function prepare(source, arrays, shapes, { hasTransfers }) {
    const manager = isWebGL ? tf.backend().getTextureManager() : tf.backend().bufferManager;
    const inUse = () => manager.numBytesUsed ?? manager.numBytesAllocated - manager.numBytesFree;
    const heldBefore = inUse();
    const compute = new Function("tf", `return ${source}`)(tf);
    const upload = () => arrays.map((values, index) => tf.tensor(values, shapes[index]));
    const inputs = hasTransfers ? [] : upload();
    const call = () => tf.tidy(() => compute(...(hasTransfers ? upload() : inputs)));
    return {
      values: () => read(call()),
      /** @param {number} calls */
      async run(calls) {
        if (hasTransfers) {
          for (let index = 0; index < calls; index++) await read(call());
          return;
        }
        for (let index = 1; index < calls; index++) call().dispose();
        await read(
          tf.tidy(() => {
            const result = call();
            const corner = result.shape.map(() => 0);
            return result.rank ? tf.slice(result, corner, corner.map(() => 1)) : result;
          }),
        );
      },
      // The most bytes that were in use at once, with the inputs, during one call.
      peakBytes() {
        const acquire = isWebGL ? "acquireTexture" : "acquireBuffer";
        let peak = 0;
        manager[acquire] = (/** @type {any[]} */ ...request) => {
          const memory = Object.getPrototypeOf(manager)[acquire].apply(manager, request);
          peak = Math.max(peak, inUse() - heldBefore);
          return memory;
        };
        call().dispose();
        delete manager[acquire];
        return peak;
      },
      dispose: () => tf.dispose(inputs),
    };
  }

  return { prepare, renderer: renderer() };
};
