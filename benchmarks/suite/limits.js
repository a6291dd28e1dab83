// Two bare compute shaders, which show WebGPU's ceilings. The file is one expression.

async (/** @type {boolean} */ isSoftware) => {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const device = await /** @type {GPUAdapter} */ (adapter).requestDevice();
  const THREADS = 256;
  const [texels, workers, steps] = isSoftware ? [2 ** 18, 2 ** 14, 4] : [2 ** 23, 2 ** 20, 64];
  const multiplyAdds = [..."abcd".repeat(16)].map((v) => `${v} = fma(${v}, gain, shift);`);
  const buffer = () => device.createBuffer({ size: 16 * texels, usage: GPUBufferUsage.STORAGE });
  const entries = [0, 1].map((binding) => ({ binding, resource: { buffer: buffer() } }));

  /** @type {(count: number, body: string) => (calls: number) => Promise<unknown>} */
  function probe(count, body) {
    const code = `
      @group(0) @binding(0) var<storage> source: array<vec4f>;
      @group(0) @binding(1) var<storage, read_write> result: array<vec4f>;
      @compute @workgroup_size(${THREADS})
      fn main(@builtin(global_invocation_id) id: vec3u) { ${body} }`;
    const compute = { module: device.createShaderModule({ code }) };
    const pipeline = device.createComputePipeline({ layout: "auto", compute });
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return (calls) => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      for (let call = 0; call < calls; call++) pass.dispatchWorkgroups(count / THREADS);
      pass.end();
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    };
  }

  return {
    bytes: 2 * 16 * texels,
    copy: probe(texels, "result[id.x] = source[id.x];"),
    flops: 2 * 4 * multiplyAdds.length * steps * workers,
    arithmetic: probe(
      workers,
      `var a = source[id.x]; var b = a + 1; var c = a + 2; var d = a + 3;
      let gain = vec4f(a.x + 0.5); let shift = vec4f(1);
      for (var step = 0; step < ${steps}; step++) { ${multiplyAdds.join(" ")} }
      result[id.x] = a * b + c * d;`,
    ),
  };
};
