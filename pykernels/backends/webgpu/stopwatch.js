// Each lap is the time of the passes that are encoded between `start` and `stop`.
// The file is one expression.

(/** @type {Gpu} */ { device, health, order, encoder }, /** @type {CopyOut} */ copyOut) => {
  const { inTurn, whenDue } = order;
  const { commands, timePasses } = encoder;
  const { COPY_SRC, QUERY_RESOLVE } = GPUBufferUsage;
  const QUERIES = 1024;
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
    return health.failure ? milliseconds.fill(NaN) : milliseconds;
  }

  return {
    start: () => inTurn([], () => (laps++, timePasses(timestamps))),
    stop: () => inTurn([], () => timePasses()),
    finish: () => whenDue(collect),
  };
};
