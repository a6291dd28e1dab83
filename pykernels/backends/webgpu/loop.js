// Encodes the dispatches of a plan, so that a plan costs Python one bridge call, and joins the
// other scripts of this folder into what Python calls. The file is one expression.

/**
 * @typedef {object} Kernel
 * @property {GPUComputePipelineDescriptor} recipe
 * @property {GPUComputePipeline} [pipeline]
 * @property {GPUBindGroupLayout} layout
 * @property {number} words the size of its uniforms
 * @typedef {object} Dispatch
 * @property {Kernel} shader
 * @property {number} outputs
 * @property {number} inputs
 * @property {number} groups for each layer of the output; 0 if the last operand tells
 * @property {number} bandGroups how many one dispatch takes
 * @property {boolean} isLong whether each dispatch must be submitted by itself
 * @property {boolean} isCleared whether its last output starts as zeros
 * @property {number} updated how many outputs start as copies of arrays that follow the inputs
 * @property {number} groupWord
 * @property {number} passWord
 * @property {[number, number][]} fixed each int's word and value
 * @property {[number, string][]} varying each number's word, and its kind
 * @typedef {object} Gpu what the scripts share
 * @property {GPUDevice} device
 * @property {boolean} isSoftware
 * @property {Health} health
 * @property {Order} order
 * @property {Encoder} encoder
 * @typedef {object} Scripts
 * @property {MakeHealth} health
 * @property {MakeOrder} order
 * @property {MakeEncoder} encoder
 * @property {MakeMemory} memory
 * @property {MakePlans} plans
 * @property {(gpu: Gpu, copyOut: CopyOut) => object} pictures
 * @property {(gpu: Gpu, copyOut: CopyOut) => object} stopwatch
 */

(/** @type {GPUDevice} */ device, /** @type {boolean} */ isSoftware, /** @type {Scripts} */ make) => {
  const { queue } = device;
  const MOST_BIND_GROUPS = 4096;
  const MOST_CLEARED = 8; // the buffers that any device binds

  const health = make.health(device, () => resume());
  const order = make.order(device, health);
  const encoder = make.encoder(device);
  const gpu = { device, isSoftware, health, order, encoder };
  const { fail, noteLoss, verdict } = health;
  const { inTurn, resume, whenDue } = order;
  const { commands, flush, flushNowAndThen, passWith, takeWords, uniforms, words } = encoder;
  const { copyOut, copyRow, ...memory } = make.memory(gpu, forgetBindGroups);
  const { issueAll, makePasses } = make.plans(issue, copyRow, flushNowAndThen);

  const floats = new Float32Array(words.buffer);
  const wide = new DataView(words.buffer);
  /** @type {Map<number, any>} by the layout's numbers, and then by each array's id in turn */
  const bindGroups = new Map();
  let bindGroupCount = 0;
  /** @type {Map<string, [GPUBindGroupLayout, GPUPipelineLayout]>} */
  const layouts = new Map();

  /** @type {(code: string, size: number, outputs: number, inputs: number) => Kernel} */
  function compile(code, size, outputs, inputs) {
    const [layout, whole] = layoutsFor(outputs, inputs);
    const recipe = { layout: whole, compute: { module: device.createShaderModule({ code }) } };
    /** @type {Kernel} */
    const shader = { recipe, layout, words: size };
    device.createComputePipelineAsync(recipe).then(
      (pipeline) => ((shader.pipeline ??= pipeline), resume()),
      (error) => fail(`failed to compile a shader: ${error.message}`),
    );
    queue.submit([]); // or the request would not leave until Python yields
    return shader;
  }

  /** @type {(outputs: number, inputs: number) => [GPUBindGroupLayout, GPUPipelineLayout]} */
  function layoutsFor(outputs, inputs) {
    const key = `${outputs} ${inputs}`;
    const known = layouts.get(key);
    if (known) return known;
    const entries = [
      { type: "uniform", hasDynamicOffset: true },
      ...Array(outputs).fill({ type: "storage" }),
      ...Array(inputs).fill({ type: "read-only-storage" }),
    ].map((buffer, binding) => ({ binding, buffer, visibility: GPUShaderStage.COMPUTE }));
    const layout = device.createBindGroupLayout({ entries });
    layouts.set(key, [layout, device.createPipelineLayout({ bindGroupLayouts: [layout] })]);
    return layoutsFor(outputs, inputs);
  }

  /** @type {(level: Map<number, any>, key: number) => Map<number, any>} */
  function branch(level, key) {
    let next = level.get(key);
    if (!next) level.set(key, (next = new Map()));
    return next;
  }

  function forgetBindGroups() {
    bindGroups.clear();
    bindGroupCount = 0;
  }

  /**
   * @param {Pick<Dispatch, "shader" | "outputs" | "inputs">} step
   * @param {any[]} operands
   * @param {number} layer
   * @returns {GPUBindGroup}
   */
  function bindGroupFor({ shader, outputs, inputs }, operands, layer) {
    if (bindGroupCount === MOST_BIND_GROUPS) forgetBindGroups();
    let level = branch(branch(branch(bindGroups, shader.words), outputs), inputs);
    for (let k = 0; k < outputs + inputs; k++) level = branch(level, operands[k].id);
    let group = level.get(layer);
    if (!group) {
      bindGroupCount++;
      const arrays = operands.slice(0, outputs + inputs);
      const buffers = arrays.flatMap(({ buffers }, k) => (k < outputs ? buffers[layer] : buffers));
      const resources = [
        { buffer: uniforms, size: 4 * shader.words },
        ...buffers.map((buffer) => ({ buffer })),
      ];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      level.set(layer, (group = device.createBindGroup({ layout: shader.layout, entries })));
    }
    return group;
  }

  /** @type {Kernel[]} by how many texels each clears */
  const zeroing = [];

  /** @param {number} count */
  function zeroingOf(count) {
    const places = Array.from({ length: count }, (_, k) => k + 1);
    const code = `
      ${places.map((k) => `@group(0) @binding(${k}) var<storage, read_write> t${k}: vec4u;`).join("")}
      @compute @workgroup_size(1) fn main() { ${places.map((k) => `t${k} = vec4u();`).join("")} }`;
    const [layout, whole] = layoutsFor(count, 0);
    const recipe = { layout: whole, compute: { module: device.createShaderModule({ code }) } };
    return { recipe, layout, words: 4, pipeline: device.createComputePipeline(recipe) };
  }

  /**
   * `clearBuffer` ends the pass, which for texels of faults costs more than a dispatch.
   * @param {Handle[]} handles
   */
  function clear(handles) {
    const texels = [];
    for (const handle of handles) {
      if (handle.buffers[0].size === 16) texels.push(handle);
      else commands().clearBuffer(handle.buffers[0]);
    }
    while (texels.length) {
      const some = texels.splice(0, MOST_CLEARED);
      const shader = (zeroing[some.length] ??= zeroingOf(some.length));
      const pass = passWith(/** @type {GPUComputePipeline} */ (shader.pipeline));
      pass.setBindGroup(0, bindGroupFor({ shader, outputs: some.length, inputs: 0 }, some, 0), [0]);
      pass.dispatchWorkgroups(1);
    }
  }

  /**
   * @param {Dispatch} step
   * @param {any[]} operands the outputs, the inputs, what is updated, then the varying uniforms
   */
  function issue(step, operands) {
    const { shader, bandGroups } = step;
    const groups = step.groups || operands[operands.length - 1];
    if (health.failure || !shader.pipeline) return;
    if (step.isCleared) clear([operands[step.outputs - 1]]);
    for (let k = 0; k < step.updated; k++) {
      const [to, from] = [k, step.outputs + step.inputs + k].map((at) => operands[at].buffers[0]);
      if (to !== from) commands().copyBufferToBuffer(from, 0, to, 0, to.size);
    }
    for (let layer = 0; layer < operands[0].buffers.length; layer++) {
      for (let first = 0; first < groups; first += bandGroups) {
        const start = takeWords(shader.words);
        setUniforms(start, step, operands);
        words[start + step.groupWord] = first;
        if (step.passWord >= 0) words[start + step.passWord] = layer;
        const pass = passWith(shader.pipeline);
        pass.setBindGroup(0, bindGroupFor(step, operands, layer), [4 * start]);
        pass.dispatchWorkgroups(Math.min(bandGroups, groups - first));
        if (step.isLong) flush(); // so that no submit lasts long enough to wake a watchdog
      }
    }
  }

  /** @type {(start: number, step: Dispatch, operands: any[]) => void} */
  function setUniforms(start, { fixed, varying, outputs, inputs, updated }, operands) {
    for (const [word, value] of fixed) words[start + word] = value;
    let next = outputs + inputs + updated;
    for (const [word, type] of varying) {
      const value = operands[next++];
      if (type === "b") words[start + word] = value ? 1 : 0;
      else if (type === "d") wide.setFloat64(4 * (start + word), value, true);
      else if (type === "l") wide.setBigInt64(4 * (start + word), BigInt(value), true);
      else (type === "i" || type === "u" ? words : floats)[start + word] = value;
    }
  }

  /** @type {(step: Dispatch, ...operands: any[]) => void} */
  function draw(step, ...operands) {
    inTurn([step.shader], () => (issue(step, operands), flushNowAndThen()));
  }

  /** @type {(routine: Routine & {shaders?: Kernel[]}) => Kernel[]} */
  function shadersOf(routine) {
    const draws = /** @type {[Dispatch | Loop, number[]][]} */ (routine.draws);
    routine.shaders ??= [
      ...new Set(draws.flatMap(([at]) => ("body" in at ? shadersOf(at.body) : at.shader))),
    ];
    return routine.shaders;
  }

  /**
   * Each dispatch costs a barrier, so outputs whose memory is free are cleared together, first.
   * @type {(routine: Routine) => [number[], Routine]} those places, and the work that is left
   */
  function withEarlyClears({ draws, constants }) {
    /** @type {number[]} */
    const cleared = [];
    const used = new Set();
    /** @type {Routine["draws"]} */
    const rest = draws.map(([step, places]) => {
      const isEarly = "isCleared" in step && step.isCleared && !used.has(places[step.outputs - 1]);
      if (isEarly) cleared.push(places[step.outputs - 1]);
      for (const place of places) used.add(place);
      return [isEarly ? { ...step, isCleared: false } : step, places];
    });
    return [cleared, { draws: rest, constants }];
  }

  /** @type {(routine: Routine & {parts?: [number[], Routine]}, ...variables: any[]) => void} */
  function run(routine, ...variables) {
    const [cleared, rest] = (routine.parts ??= withEarlyClears(routine));
    inTurn(shadersOf(routine), () => {
      if (cleared.length && !health.failure) clear(cleared.map((place) => variables[place]));
      issueAll(rest, variables);
    });
  }

  /** @type {(loop: Loop, first: number, passes: number, ...operands: any[]) => void} */
  function repeat(loop, first, passes, ...operands) {
    inTurn(shadersOf(loop.body), () => makePasses(loop, first, passes, operands));
  }

  async function done() {
    await whenDue(() => (flush(), Promise.all([queue.onSubmittedWorkDone(), verdict()]))).catch(
      noteLoss,
    );
  }

  return {
    ...memory,
    ...make.pictures(gpu, copyOut),
    compile,
    copyRow: (/** @type {Parameters<CopyRow>} */ ...row) => inTurn([], () => copyRow(...row)),
    done,
    draw,
    failure: () => health.failure,
    isLost: () => health.isLost,
    lose: () => (device.destroy(), noteLoss()),
    repeat,
    run,
    stopwatch: () => make.stopwatch(gpu, copyOut),
    verdict: () => whenDue(() => (flush(), verdict())),
  };
};
