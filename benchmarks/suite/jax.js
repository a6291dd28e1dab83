// jax-js's side of each case, on WebGPU and under its own jit. The file is one expression.
//
// A case's source may use `jax` and `np`. It is a function, which gives an array or a list whose
// first is compared. Or it is `{ before, compute, after }`, where the other two are not timed,
// and change the inputs to the layout that jax-js prefers and the result back. `isEager: true` leaves
// out the jit, for what fails under it.

async (/** @type {any} */ shared) => {
  const { jax } = /** @type {any} */ (globalThis);
  if (!(await jax.init("webgpu")).includes("webgpu")) throw new Error("jax-js found no WebGPU");
  jax.defaultDevice("webgpu");
  const device = jax.getWebGPUDevice();

  /** It is lazy. Asking for an array's buffer submits its work, with no wait and no read. */
  const submit = (/** @type {any} */ array) => (array.ref.gpuBufferSync(), array);
  const same = (/** @type {any} */ value) => value;

  /** @type {(source: string, arrays: any[], shapes: number[][]) => object} */
  function prepare(source, arrays, shapes) {
    const side = new Function("jax", "np", `return ${source}`)(jax, jax.numpy);
    const { before = same, compute = side, after = same, isEager = false } = side;
    const compiled = isEager ? compute : jax.jit(compute);
    const given = arrays.map((values, index) => jax.numpy.array(values, { shape: shapes[index] }));
    /** @type {any[]} */
    const inputs = before(given).map(submit);
    const call = () => [compiled(...inputs.map((input) => input.ref))].flat();

    /** @param {number} calls */
    function run(calls) {
      for (let index = 0; index < calls; index++) jax.tree.dispose(call().map(submit));
      return device.queue.onSubmittedWorkDone();
    }

    return {
      run,
      values() {
        const [first, ...rest] = call();
        jax.tree.dispose(rest);
        return after(first).data();
      },
      peakBytes: () => shared.boundBytes(device, () => run(1)),
      dispose: () => (jax.tree.dispose(inputs), compiled.dispose?.()),
    };
  }

  return { prepare };
};
