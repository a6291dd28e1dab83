// ONNX Runtime Web's side of each case, on its WebGPU provider. The file is one expression.

/** @type {(shared: any, ort: any, glue: any, wasm: any, anyModel: Uint8Array) => Promise<object>} */
async (shared, ort, glue, wasm, anyModel) => {
  ort.env.logLevel = "fatal";
  ort.env.wasm.numThreads = 1;
  ort.env.wasm.wasmBinary = wasm;
  ort.env.wasm.wasmPaths = {
    mjs: URL.createObjectURL(new Blob([glue], { type: "text/javascript" })),
  };
  const executionProviders = [{ name: "webgpu", validationMode: "disabled" }];
  // This session starts the runtime before any clock, and keeps its device alive.
  await ort.InferenceSession.create(anyModel, { executionProviders });
  /** @type {GPUDevice} */
  const device = await ort.env.webgpu.device;
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const typeOf = (/** @type {any} */ data) => (data instanceof Float32Array ? "float32" : "int64");

  /** @type {(bytes: number, usage?: number) => GPUBuffer} */
  const allocate = (bytes, usage = STORAGE | COPY_SRC | COPY_DST) =>
    device.createBuffer({ size: 16 * Math.ceil(bytes / 16), usage });

  /** Graph capture replays the dispatches, and needs the same buffers at each call. */
  function captured(/** @type {any} */ session, /** @type {any} */ { arrays, shapes }) {
    /** @type {GPUBuffer[]} */
    const inputs = arrays.map((/** @type {any} */ data) => allocate(data.byteLength));
    const feeds = Object.fromEntries(
      inputs.map((buffer, k) => [
        session.inputNames[k],
        ort.Tensor.fromGpuBuffer(buffer, { dataType: typeOf(arrays[k]), dims: shapes[k] }),
      ]),
    );
    /** @type {any} */
    let output;
    /** @type {GPUBuffer | undefined} */
    let staging;
    async function compute() {
      const before = output;
      [output] = Object.values(await session.run(feeds));
      before?.dispose();
    }
    async function values() {
      inputs.forEach((buffer, k) => device.queue.writeBuffer(buffer, 0, arrays[k]));
      await compute();
      staging ??= allocate(4 * output.size, MAP_READ | COPY_DST);
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(output.gpuBuffer, 0, staging, 0, 4 * output.size);
      device.queue.submit([encoder.finish()]);
      await staging.mapAsync(GPUMapMode.READ);
      const data = new Float32Array(staging.getMappedRange(), 0, output.size).slice();
      staging.unmap();
      return data;
    }
    function free() {
      output?.dispose();
      [staging, ...inputs].forEach((buffer) => buffer?.destroy());
    }
    return { values, compute, free };
  }

  function plain(/** @type {any} */ session, /** @type {any} */ { arrays, shapes }) {
    async function values() {
      const feeds = session.inputNames.map((/** @type {string} */ name, /** @type {any} */ k) => [
        name,
        new ort.Tensor(typeOf(arrays[k]), arrays[k], shapes[k]),
      ]);
      return (await session.run(Object.fromEntries(feeds)))[session.outputNames[0]].data;
    }
    return { values, compute: values, free() {} };
  }

  /** @type {(model: Uint8Array, arrays: any[], shapes: number[][], options: any) => Promise<object>} */
  async function prepare(model, arrays, shapes, { sizes, isCaptured, hasTransfers }) {
    const session = await ort.InferenceSession.create(model, {
      executionProviders,
      enableGraphCapture: isCaptured,
      freeDimensionOverrides: sizes,
      logSeverityLevel: 4,
    });
    const way = (isCaptured ? captured : plain)(session, { arrays, shapes });
    const call = hasTransfers ? way.values : way.compute;
    let peak = 0;
    return {
      async values() {
        let data;
        // A replay makes no bind groups, so only the first call shows its buffers.
        peak ||= await shared.boundBytes(device, async () => (data = await way.values()));
        return data ?? way.values();
      },
      /** @param {number} calls */
      async run(calls) {
        for (let index = 0; index < calls; index++) await call();
        if (!hasTransfers) await device.queue.onSubmittedWorkDone();
      },
      peakBytes: () => peak,
      dispose: () => (way.free(), session.release()),
    };
  }

  return { prepare };
};
