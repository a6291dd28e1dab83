// ONNX Runtime Web's side of a model. The file is one expression.

/** @type {(ort: any, provider: string, model: Uint8Array, inputs: any[][], glue: any, wasm: any) => object} */
(ort, provider, model, inputs, glue, wasm) => {
  ort.env.wasm.numThreads = 1;
  ort.env.wasm.wasmBinary = wasm;
  ort.env.wasm.wasmPaths = {
    mjs: URL.createObjectURL(new Blob([glue], { type: "text/javascript" })),
  };
  /** @type {any} */
  let session;
  return async (/** @type {number} */ calls) => {
    session ??= await ort.InferenceSession.create(model, { executionProviders: [provider] });
    let outputs;
    for (let index = 0; index < calls; index++) {
      const feeds = inputs.map(([name, ...tensor]) => [name, new ort.Tensor(...tensor)]);
      outputs = await session.run(Object.fromEntries(feeds));
    }
    return outputs[session.outputNames[0]].data;
  };
};
