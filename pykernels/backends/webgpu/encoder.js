// The open encoder and its uniforms. Plans that follow one another closely share a submit.
// The file is one expression.

/**
 * @typedef {object} Encoder
 * @property {GPUBuffer} uniforms
 * @property {Uint32Array<ArrayBuffer>} words what the next submit puts in `uniforms`
 * @property {(count: number) => number} takeWords the first of so many, which are zero
 * @property {() => GPUCommandEncoder} commands
 * @property {(pipeline: GPUComputePipeline) => GPUComputePassEncoder} passWith
 * @property {(next?: () => GPUComputePassTimestampWrites) => void} timePasses
 * @property {() => void} flush
 * @property {() => void} flushNowAndThen
 * @typedef {(device: GPUDevice) => Encoder} MakeEncoder
 */

/** @satisfies {MakeEncoder} */ ((device) => {
  const { queue } = device;
  const { UNIFORM, COPY_DST } = GPUBufferUsage;
  const FLUSH_MILLISECONDS = 0.5;
  const UNIFORM_WORDS = 2 ** 16;
  const uniforms = device.createBuffer({ size: 4 * UNIFORM_WORDS, usage: UNIFORM | COPY_DST });
  const words = new Uint32Array(UNIFORM_WORDS);
  const wordStep = device.limits.minUniformBufferOffsetAlignment / 4;
  /** @type {GPUCommandEncoder | undefined} */
  let encoder;
  /** @type {GPUComputePassEncoder | undefined} */
  let pass;
  /** @type {(() => GPUComputePassTimestampWrites) | undefined} */
  let nextTimestamps;
  let usedWords = 0;
  let lastFlush = 0;

  /** @param {number} count */
  function takeWords(count) {
    if (usedWords + count > UNIFORM_WORDS) flush();
    const first = usedWords;
    words.fill(0, first, first + count);
    usedWords += Math.ceil(count / wordStep) * wordStep;
    return first;
  }

  /** The open encoder, outside any pass. */
  function commands() {
    pass?.end();
    pass = undefined;
    if (!encoder) queueMicrotask(flush);
    return (encoder ??= device.createCommandEncoder());
  }

  /** @param {GPUComputePipeline} pipeline */
  function passWith(pipeline) {
    pass ??= commands().beginComputePass({ timestampWrites: nextTimestamps?.() });
    pass.setPipeline(pipeline);
    return pass;
  }

  /** @type {Encoder["timePasses"]} */
  function timePasses(next) {
    commands();
    nextTimestamps = next;
  }

  function flush() {
    if (!encoder) return;
    if (usedWords) queue.writeBuffer(uniforms, 0, words, 0, usedWords);
    queue.submit([commands().finish()]);
    encoder = undefined;
    usedWords = 0;
    lastFlush = performance.now();
  }

  // The GPU would otherwise idle while Python runs.
  function flushNowAndThen() {
    if (performance.now() - lastFlush >= FLUSH_MILLISECONDS) flush();
  }

  return { commands, flush, flushNowAndThen, passWith, takeWords, timePasses, uniforms, words };
});
