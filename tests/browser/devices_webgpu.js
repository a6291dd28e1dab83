// Wraps the real devices that are made from now on, to give them WebGPU's default limits, which
// the browser then enforces, or faults. The file is one expression.

(/** @type {Record<string, any>} */ traits) => {
  const requestDevice = GPUAdapter.prototype.requestDevice;
  /** @type {Promise<unknown>} */
  let loss = Promise.resolve();
  const state = {
    callsUntilLoss: Infinity,
    losses: 0,
    freeBytes: Infinity,
    failsNextDraw: false,
    spoilsNextDraw: false,
    launches: 0,
    submits: 0,
    objects: 0,
    noticed: async () => void (await loss),
    unwrap: () => void (GPUAdapter.prototype.requestDevice = requestDevice),
  };

  /** @type {(owner: any, name: string, wrapper: (call: () => any, ...given: any[]) => any) => void} */
  function around(owner, name, wrapper) {
    const method = owner[name].bind(owner);
    owner[name] = (/** @type {any[]} */ ...given) => wrapper(() => method(...given), ...given);
  }

  /** @param {GPUDevice} device */
  function addFaults(device) {
    const [push, pop, create, destroy] = [
      device.pushErrorScope,
      device.popErrorScope,
      device.createBuffer,
      device.destroy,
    ].map((/** @type {Function} */ method) => method.bind(device));
    /** @type {{filter: string, error?: GPUError}[]} */
    const scopes = [];

    function runOutOfMemory() {
      const scope = scopes.filter(({ filter }) => filter === "out-of-memory").pop();
      if (scope) scope.error ??= new GPUOutOfMemoryError("no room");
    }

    /** @param {any} object */
    function mortal(object) {
      const methods = Object.keys(Object.getPrototypeOf(object)).filter(
        (name) => typeof object[name] === "function" && name !== "destroy",
      );
      for (const name of methods) {
        around(object, name, (call) => {
          if (state.callsUntilLoss-- === 0) {
            destroy();
            loss = device.lost;
            state.losses++;
          }
          return call();
        });
      }
      return object;
    }

    around(device, "pushErrorScope", (call, filter) => (scopes.push({ filter }), call()));
    around(device, "popErrorScope", async (call) => {
      const error = scopes.pop()?.error;
      return (await call()) ?? error ?? null;
    });
    around(device, "createBuffer", (call, { size, usage }) => {
      if (!(usage & GPUBufferUsage.STORAGE)) return call();
      if (size > state.freeBytes) {
        runOutOfMemory();
        push("validation");
        const invalid = create({ size, usage: 0 });
        pop();
        return invalid;
      }
      state.freeBytes -= size;
      state.objects++;
      const buffer = call();
      around(buffer, "destroy", (free) => ((state.freeBytes += size), state.objects--, free()));
      return buffer;
    });
    around(device, "createCommandEncoder", (call) => {
      const encoder = call();
      around(encoder, "beginComputePass", (begin) => {
        const pass = begin();
        around(pass, "dispatchWorkgroups", (dispatch) => {
          state.launches++;
          if (state.spoilsNextDraw) pass.setBindGroup(0, null);
          if (state.failsNextDraw) runOutOfMemory();
          else dispatch();
          state.failsNextDraw = state.spoilsNextDraw = false;
        });
        return mortal(pass);
      });
      return mortal(encoder);
    });
    around(device.queue, "submit", (call, lists) => ((state.submits += lists.length), call()));
    mortal(device.queue);
    return mortal(device);
  }

  GPUAdapter.prototype.requestDevice = async function (wanted) {
    if (traits.hasDefaultLimits) return requestDevice.call(this);
    return addFaults(await requestDevice.call(this, wanted));
  };
  return state;
};
