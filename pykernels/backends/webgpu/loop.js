// Encodes the dispatches of a plan, so that a plan costs Python one bridge call, and moves data.
// Plans that follow one another closely share a submit. The file is one expression.

/**
 * @typedef {{id: number, buffers: GPUBuffer[], zeroed?: GPUBindGroup}} Handle an array's layers
 * @typedef {{cause: string, isOutOfMemory: boolean}} Failure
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
 * @typedef {{draws: [Dispatch | Repeat, number[]][], constants: any[], shaders?: Kernel[]}} Plan
 * @typedef {Omit<Loop, "body"> & {body: Plan}} Repeat the WebGL loop's types, for dispatches
 */

(/** @type {GPUDevice} */ device, /** @type {boolean} */ isSoftware) => {
  const { queue } = device;
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
  const FLUSH_MILLISECONDS = 0.5;
  const MOST_WAITING_MILLISECONDS = 250;
  const MOST_ASKING_MILLISECONDS = 20;
  const UPLOAD_BYTES = 2 ** 19;
  const UNIFORM_WORDS = 2 ** 16;
  const MOST_BIND_GROUPS = 4096;
  const MOST_KEPT_STAGING_BYTES = 2 ** 26;
  const QUERIES = 1024;
  /** @type {GPUErrorFilter[]} */
  const FILTERS = ["validation", "internal", "out-of-memory"];

  // Faults

  /** @type {Failure | undefined} */
  let failure;
  let isLost = false;
  /** @type {Promise<unknown>} */
  let lastVerdict = Promise.resolve();

  /** @type {(cause: string, isOutOfMemory?: boolean) => void} */
  function fail(cause, isOutOfMemory = false) {
    if (!failure || isOutOfMemory) failure = { cause, isOutOfMemory };
    resume();
  }

  /** @param {{message: string}} [detail] */
  function noteLoss(detail) {
    isLost = true;
    fail(detail?.message ? `was lost (${detail.message})` : "was lost");
  }

  /** Settles the errors of every call so far, since a command that failed leaves old data. */
  async function verdict() {
    const errors = FILTERS.map(() => device.popErrorScope().then(noteError, noteLoss));
    FILTERS.forEach((filter) => device.pushErrorScope(filter));
    await (lastVerdict = Promise.all([lastVerdict, ...errors]).then(() => {}));
    return failure;
  }

  /** @param {GPUError | null} error */
  function noteError(error) {
    if (error) fail(`failed: ${error.message}`, error instanceof GPUOutOfMemoryError);
  }

  FILTERS.forEach((filter) => device.pushErrorScope(filter));
  device.lost.then(noteLoss);

  // Order. Work waits for its pipelines to compile in the background, and all later work behind it.

  /** @type {{shaders: Kernel[], work: () => void}[]} */
  const waiting = [];
  let waitingSince = 0;

  /** @type {(shaders: Kernel[], work: () => void) => void} */
  function inTurn(shaders, work) {
    if (!waiting.length && shaders.every(isReady)) return work();
    if (!waiting.length) waitingSince = performance.now();
    waiting.push({ shaders, work });
    // Python may not yield for a long time, and no promise settles until it does.
    if (performance.now() - waitingSince > MOST_WAITING_MILLISECONDS) hurry();
  }

  /** @param {Kernel} shader */
  function isReady(shader) {
    return Boolean(shader.pipeline || failure);
  }

  function resume() {
    while (waiting[0]?.shaders.every(isReady)) waiting.shift()?.work();
  }

  function hurry() {
    for (const { shaders } of waiting) {
      for (const shader of shaders) shader.pipeline ??= device.createComputePipeline(shader.recipe);
    }
    resume();
  }

  /** @type {<T>(work: () => T) => Promise<Awaited<T>>} */
  function whenDue(work) {
    return new Promise((resolve) => inTurn([], () => resolve(/** @type {any} */ (work()))));
  }

  // Encoding

  const uniforms = device.createBuffer({ size: 4 * UNIFORM_WORDS, usage: UNIFORM | COPY_DST });
  const words = new Uint32Array(UNIFORM_WORDS);
  const floats = new Float32Array(words.buffer);
  const wide = new DataView(words.buffer);
  const wordStep = device.limits.minUniformBufferOffsetAlignment / 4;
  /** @type {Map<number, any>} by the layout's numbers, and then by each array's id in turn */
  const bindGroups = new Map();
  let bindGroupCount = 0;
  /** @type {Map<string, [GPUBindGroupLayout, GPUPipelineLayout]>} */
  const layouts = new Map();
  /** @type {GPUCommandEncoder | undefined} */
  let encoder;
  /** @type {GPUComputePassEncoder | undefined} */
  let pass;
  /** @type {(() => GPUComputePassTimestampWrites) | undefined} */
  let nextTimestamps;
  let usedWords = 0;
  let lastFlush = 0;
  let handles = 0;

  /** The open encoder, outside any pass. */
  function commands() {
    pass?.end();
    pass = undefined;
    if (!encoder) queueMicrotask(flush);
    return (encoder ??= device.createCommandEncoder());
  }

  function flush() {
    if (!encoder) return;
    if (usedWords) queue.writeBuffer(uniforms, 0, words, 0, usedWords);
    queue.submit([commands().finish()]);
    encoder = undefined;
    usedWords = 0;
    lastFlush = performance.now();
  }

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

  /** @type {(step: Dispatch, operands: any[], layer: number) => GPUBindGroup} */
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

  /** @param {GPUComputePipeline} pipeline */
  function passWith(pipeline) {
    pass ??= commands().beginComputePass({ timestampWrites: nextTimestamps?.() });
    pass.setPipeline(pipeline);
    return pass;
  }

  /** @type {GPUComputePipeline | undefined} */
  let zeroing;

  /**
   * `clearBuffer` ends the pass, which for one texel of faults costs more than a dispatch.
   * @param {Handle} handle
   */
  function clear(handle) {
    const [buffer] = handle.buffers;
    if (buffer.size !== 16) return commands().clearBuffer(buffer);
    const code = `@group(0) @binding(0) var<storage, read_write> texel: vec4u;
      @compute @workgroup_size(1) fn main() { texel = vec4u(); }`;
    zeroing ??= device.createComputePipeline({
      layout: "auto",
      compute: { module: device.createShaderModule({ code }) },
    });
    handle.zeroed ??= device.createBindGroup({
      layout: zeroing.getBindGroupLayout(0),
      entries: [{ binding: 0, resource: { buffer } }],
    });
    const pass = passWith(zeroing);
    pass.setBindGroup(0, handle.zeroed);
    pass.dispatchWorkgroups(1);
  }

  /**
   * @param {Dispatch} step
   * @param {any[]} operands the outputs, the inputs, what is updated, then the varying uniforms
   */
  function issue(step, operands) {
    const { shader, bandGroups } = step;
    const groups = step.groups || operands[operands.length - 1];
    if (failure || !shader.pipeline) return;
    if (step.isCleared) clear(operands[step.outputs - 1]);
    for (let k = 0; k < step.updated; k++) {
      const [to, from] = [k, step.outputs + step.inputs + k].map((at) => operands[at].buffers[0]);
      if (to !== from) commands().copyBufferToBuffer(from, 0, to, 0, to.size);
    }
    for (let layer = 0; layer < operands[0].buffers.length; layer++) {
      for (let first = 0; first < groups; first += bandGroups) {
        if (usedWords + shader.words > UNIFORM_WORDS) flush();
        setUniforms(step, operands);
        words[usedWords + step.groupWord] = first;
        if (step.passWord >= 0) words[usedWords + step.passWord] = layer;
        const pass = passWith(shader.pipeline);
        pass.setBindGroup(0, bindGroupFor(step, operands, layer), [4 * usedWords]);
        pass.dispatchWorkgroups(Math.min(bandGroups, groups - first));
        usedWords += Math.ceil(shader.words / wordStep) * wordStep;
        if (step.isLong) flush(); // so that no submit lasts long enough to wake a watchdog
      }
    }
  }

  /** @type {(step: Dispatch, operands: any[]) => void} */
  function setUniforms({ shader, fixed, varying, outputs, inputs, updated }, operands) {
    words.fill(0, usedWords, usedWords + shader.words);
    for (const [word, value] of fixed) words[usedWords + word] = value;
    let next = outputs + inputs + updated;
    for (const [word, type] of varying) {
      const value = operands[next++];
      if (type === "b") words[usedWords + word] = value ? 1 : 0;
      else if (type === "d") wide.setFloat64(4 * (usedWords + word), value, true);
      else if (type === "l") wide.setBigInt64(4 * (usedWords + word), BigInt(value), true);
      else (type === "i" || type === "u" ? words : floats)[usedWords + word] = value;
    }
  }

  // The GPU would otherwise idle while Python runs.
  function flushNowAndThen() {
    if (performance.now() - lastFlush >= FLUSH_MILLISECONDS) flush();
  }

  /** @type {(step: Dispatch, ...operands: any[]) => void} */
  function draw(step, ...operands) {
    inTurn([step.shader], () => (issue(step, operands), flushNowAndThen()));
  }

  /** @type {(routine: Plan, variables: any[]) => void} */
  function issueAll({ draws, constants }, variables) {
    for (const [step, places] of draws) {
      const operands = places.map((place) => (place < 0 ? constants[~place] : variables[place]));
      if ("body" in step) makePasses(step, step.first, step.passes, operands);
      else issue(step, operands);
    }
    flushNowAndThen();
  }

  /** @type {(loop: Repeat, first: number, passes: number, operands: any[]) => void} */
  function makePasses({ body, order, carried, stacks, stride }, first, passes, operands) {
    const variables = order.map((place) => operands[place]);
    for (let left = passes, index = first; left > 0; left--, index += stride) {
      variables[order.length - 1] = index;
      for (const [, result, homes] of carried) variables[result] = operands[homes[left % 2]];
      issueAll(body, variables);
      for (const [from, to, stack] of stacks) copyRow(stack, variables[from], operands[to], index);
      for (const [argument, result] of carried) variables[argument] = variables[result];
    }
  }

  /** @type {(stack: Stack, from: Handle, to: Handle, index: number) => void} */
  function copyRow(stack, from, to, index) {
    const { source: [, inSource], target: [, inTarget], pitch, texelBytes } = stack;
    for (let done = 0; done < pitch && !failure; ) {
      const texel = index * pitch + done;
      const [start, toStart] = [done % inSource, texel % inTarget];
      const count = Math.min(pitch - done, inSource - start, inTarget - toStart);
      const source = from.buffers[Math.floor(done / inSource)];
      const target = to.buffers[Math.floor(texel / inTarget)];
      const [offset, toOffset, size] = [start, toStart, count].map((n) => n * texelBytes);
      commands().copyBufferToBuffer(source, offset, target, toOffset, size);
      done += count;
    }
  }

  /** @type {(routine: Plan) => Kernel[]} */
  function shadersOf(routine) {
    routine.shaders ??= [
      ...new Set(routine.draws.flatMap(([at]) => ("body" in at ? shadersOf(at.body) : at.shader))),
    ];
    return routine.shaders;
  }

  /** @type {(routine: Plan, ...variables: any[]) => void} */
  function run(routine, ...variables) {
    inTurn(shadersOf(routine), () => issueAll(routine, variables));
  }

  /** @type {(loop: Repeat, first: number, passes: number, ...operands: any[]) => void} */
  function repeat(loop, first, passes, ...operands) {
    inTurn(shadersOf(loop.body), () => makePasses(loop, first, passes, operands));
  }

  // Memory

  /** @type {(size: number, layers: number) => Handle} */
  function create(size, layers) {
    const make = () => device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
    return { id: handles++, buffers: Array.from({ length: layers }, make) };
  }

  /** @type {(size: number, layers: number) => Promise<Handle | undefined>} */
  async function createChecked(size, layers) {
    device.pushErrorScope("out-of-memory");
    const handle = create(size, layers);
    if (!(await device.popErrorScope().catch(noteLoss))) return handle;
    destroy(handle);
  }

  /** @param {Handle} handle */
  function destroy(handle) {
    inTurn([], () => {
      flush();
      forgetBindGroups();
      handle.buffers.forEach((buffer) => buffer.destroy());
    });
  }

  /**
   * No Python runs while the view exists, so the heap cannot grow and detach it.
   * @type {(array: any, use: (bytes: Uint8Array<ArrayBuffer>) => void) => void}
   */
  function withBytesOf(array, use) {
    const view = array.getBuffer("u8");
    try {
      use(view.data);
    } finally {
      view.release();
    }
  }

  /** @type {(handle: Handle, array: any, layerBytes: number) => void} */
  function write({ buffers }, array, layerBytes) {
    withBytesOf(array, (live) => {
      const bytes = waiting.length ? live.slice() : live;
      inTurn([], () => {
        flush();
        buffers.forEach((buffer, layer) => {
          const part = bytes.subarray(layer * layerBytes, (layer + 1) * layerBytes);
          const whole = part.length - (part.length % 4);
          // The browser passes on one piece while it takes the next, in memory that it reuses.
          for (let start = 0; start < whole; start += UPLOAD_BYTES) {
            if (start) queue.submit([]);
            queue.writeBuffer(buffer, start, part, start, Math.min(UPLOAD_BYTES, whole - start));
          }
          if (whole === part.length) return;
          queue.writeBuffer(buffer, whole, Uint8Array.of(...part.subarray(whole), 0, 0, 0), 0, 4);
        });
      });
    });
  }

  /** @type {(to: Handle, from: Handle, layer: number, offset: number, size: number) => void} */
  function paste({ buffers }, { buffers: [source] }, layer, offset, size) {
    inTurn([], () => commands().copyBufferToBuffer(source, 0, buffers[layer], offset, size));
  }

  /**
   * Chromium looks for finished work every 2 ms, and whenever it is asked anything.
   * @param {Promise<unknown>} awaited
   */
  async function hasten(awaited) {
    let deadline = performance.now() + MOST_ASKING_MILLISECONDS;
    awaited.then(() => (deadline = 0));
    while (performance.now() < deadline && !failure) {
      device.pushErrorScope("validation");
      await device.popErrorScope().catch(noteLoss);
    }
  }

  /** @type {Map<number, GPUBuffer>} one idle staging buffer for each power of two */
  const stagings = new Map();

  /**
   * Give `use` the start of a buffer, unless something has failed.
   * @type {(source: GPUBuffer, length: number, use: (bytes: Uint8Array) => void) => Promise<void>}
   */
  async function copyOut(source, length, use) {
    const size = Math.ceil(length / 4) * 4;
    const isKept = size <= MOST_KEPT_STAGING_BYTES;
    const room = isKept ? 2 ** Math.ceil(Math.log2(size)) : size;
    const usage = MAP_READ | COPY_DST;
    const staging = stagings.get(room) ?? device.createBuffer({ size: room, usage });
    stagings.delete(room);
    commands().copyBufferToBuffer(source, 0, staging, 0, size);
    flush();
    const mapping = staging.mapAsync(GPUMapMode.READ, 0, size).catch((error) => error);
    if (!isSoftware) hasten(mapping);
    const [, refusal] = await Promise.all([verdict(), mapping]);
    if (refusal) noteLoss(refusal);
    if (!failure) use(new Uint8Array(staging.getMappedRange(0, size), 0, length));
    staging.unmap();
    if (isKept && !stagings.has(room)) stagings.set(room, staging);
    else staging.destroy();
  }

  /** @type {(handle: Handle, array: any, layerBytes: number) => Promise<void>[]} */
  function copyLayersOut({ buffers }, array, layerBytes) {
    return buffers.map((buffer, layer) => {
      const start = layer * layerBytes;
      return copyOut(buffer, Math.min(layerBytes, array.nbytes - start), (bytes) =>
        withBytesOf(array, (target) => target.set(bytes, start)),
      );
    });
  }

  /** @param {any[]} requests for each array, the arguments of `copyLayersOut` */
  async function read(...requests) {
    const copies = () =>
      requests.flatMap((handle, at) =>
        at % 3 ? [] : copyLayersOut(handle, requests[at + 1], requests[at + 2]),
      );
    await whenDue(() => Promise.all(copies()));
    return failure;
  }

  async function done() {
    await whenDue(() => (flush(), Promise.all([queue.onSubmittedWorkDone(), verdict()]))).catch(
      noteLoss,
    );
  }

  // Pictures

  /** @type {(image: any, to: Handle, width: number, height: number, pitch: number) => void} */
  function copyImage(source, { buffers: [buffer] }, width, height, bytesPerRow) {
    const { COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    const usage = COPY_SRC | COPY_DST | RENDER_ATTACHMENT;
    const texture = device.createTexture({ size: [width, height], format: "rgba8unorm", usage });
    queue.copyExternalImageToTexture({ source }, { texture }, [width, height]);
    inTurn([], () => {
      commands().copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
      flush();
      texture.destroy();
    });
  }

  /** @type {GPUCanvasContext | undefined} */
  let screen;

  /** @type {(from: Handle, width: number, height: number, pitch: number) => ImageBitmap} */
  function present({ buffers: [buffer] }, width, height, bytesPerRow) {
    hurry();
    if (!screen) {
      screen = /** @type {any} */ (new OffscreenCanvas(width, height).getContext("webgpu"));
      const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
      screen?.configure({ device, usage, format: "rgba8unorm", alphaMode: "premultiplied" });
    }
    const context = /** @type {GPUCanvasContext} */ (screen);
    const canvas = /** @type {OffscreenCanvas} */ (context.canvas);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const texture = context.getCurrentTexture();
    commands().copyBufferToTexture({ buffer, bytesPerRow }, { texture }, [width, height]);
    flush();
    return canvas.transferToImageBitmap();
  }

  /** @type {(from: Handle, width: number, height: number, pitch: number) => Promise<ImageBitmap>} */
  async function presentByReading({ buffers: [buffer] }, width, height, bytesPerRow) {
    const image = new ImageData(bytesPerRow / 4, height);
    const { data } = image;
    await whenDue(() => copyOut(buffer, data.length, (bytes) => data.set(bytes)));
    for (let k = 0; k < data.length; k++) {
      if (k % 4 < 3) data[k] = (255 * data[k]) / data[k | 3]; // an ImageData is not premultiplied
    }
    return createImageBitmap(image, 0, 0, width, height);
  }

  // Timing

  /** Each lap is the time of the passes that are encoded between `start` and `stop`. */
  function stopwatch() {
    /** @type {GPUQuerySet[]} */
    const sets = [];
    /** @type {number[]} */
    const lapOfPass = [];
    let laps = 0;

    function timestamps() {
      const first = (2 * lapOfPass.length) % QUERIES;
      if (!first) sets.push(device.createQuerySet({ type: "timestamp", count: QUERIES }));
      lapOfPass.push(laps - 1);
      const querySet = sets[sets.length - 1];
      return { querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
    }

    async function collect() {
      const milliseconds = Array(laps).fill(0);
      if (!sets.length) return milliseconds;
      const size = 8 * QUERIES * sets.length;
      const buffer = device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
      sets.forEach((set, k) => commands().resolveQuerySet(set, 0, QUERIES, buffer, 8 * QUERIES * k));
      await copyOut(buffer, size, (bytes) => {
        const times = new BigInt64Array(bytes.buffer);
        lapOfPass.forEach((lap, k) => {
          milliseconds[lap] += Math.max(Number(times[2 * k + 1] - times[2 * k]), 0) / 1e6;
        });
      });
      [buffer, ...sets].forEach((each) => each.destroy());
      return failure ? milliseconds.fill(NaN) : milliseconds;
    }

    return {
      start: () => inTurn([], () => (commands(), laps++, (nextTimestamps = timestamps))),
      stop: () => inTurn([], () => (commands(), (nextTimestamps = undefined))),
      finish: () => whenDue(collect),
    };
  }

  return {
    compile,
    copyImage,
    copyRow: (/** @type {Parameters<typeof copyRow>} */ ...row) => inTurn([], () => copyRow(...row)),
    create,
    createChecked,
    destroy,
    done,
    draw,
    failure: () => failure,
    isLost: () => isLost,
    lose: () => (device.destroy(), noteLoss()),
    paste,
    present,
    presentByReading,
    read,
    repeat,
    run,
    stopwatch,
    verdict: () => whenDue(() => (flush(), verdict())),
    write,
  };
};
