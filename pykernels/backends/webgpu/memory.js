// Makes and frees buffers, and copies into, between and out of them. The file is one expression.

/**
 * @typedef {{id: number, buffers: GPUBuffer[]}} Handle an array's layers
 * @typedef {(source: GPUBuffer, length: number, use: (bytes: Uint8Array) => void) => Promise<void>} CopyOut
 * @typedef {(stack: Stack, from: Handle, to: Handle, index: number) => void} CopyRow
 * @typedef {(gpu: Gpu, onDestroy: () => void) => {copyOut: CopyOut, copyRow: CopyRow}} MakeMemory
 */

/** @satisfies {MakeMemory} */ (({ device, isSoftware, health, order, encoder }, onDestroy) => {
  const { queue } = device;
  const { noteLoss, verdict } = health;
  const { inTurn, isWaiting, whenDue } = order;
  const { commands, flush } = encoder;
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const MOST_ASKING_MILLISECONDS = 20;
  const MOST_KEPT_STAGING_BYTES = 2 ** 26;
  const UPLOAD_BYTES = 2 ** 19;
  let handles = 0;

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
      onDestroy();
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
      const bytes = isWaiting() ? live.slice() : live;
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

  /** @type {CopyRow} */
  function copyRow(stack, from, to, index) {
    const { source: [, inSource], target: [, inTarget], pitch, texelBytes } = stack;
    for (let done = 0; done < pitch && !health.failure; ) {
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

  /**
   * Chromium looks for finished work every 2 ms, and whenever it is asked anything.
   * @param {Promise<unknown>} awaited
   */
  async function hasten(awaited) {
    let deadline = performance.now() + MOST_ASKING_MILLISECONDS;
    awaited.then(() => (deadline = 0));
    while (performance.now() < deadline && !health.failure) {
      device.pushErrorScope("validation");
      await device.popErrorScope().catch(noteLoss);
    }
  }

  /** @type {Map<number, GPUBuffer>} one idle staging buffer for each power of two */
  const stagings = new Map();

  /**
   * Give `use` the start of a buffer, unless something has failed.
   * @type {CopyOut}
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
    if (!health.failure) use(new Uint8Array(staging.getMappedRange(0, size), 0, length));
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
    return health.failure;
  }

  return { copyOut, copyRow, create, createChecked, destroy, paste, read, write };
});
