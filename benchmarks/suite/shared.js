// What the peers' adapters have in common. The file is one expression.

(() => {
  const PATIENCE_SECONDS = 60;

  // The runner's flags unlock features that a visitor's browser lacks, so no peer may have them.
  if (globalThis.GPUAdapter) {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = function (descriptor = {}) {
      const asked = [...(descriptor.requiredFeatures ?? [])];
      const requiredFeatures = asked.filter((name) => !String(name).startsWith("chromium-"));
      return requestDevice.call(this, { ...descriptor, requiredFeatures });
    };
  }

  /**
   * The bytes of the storage buffers that `work` binds. A pooled buffer counts once.
   * @type {(device: GPUDevice, work: () => Promise<unknown>) => Promise<number>}
   */
  async function boundBytes(device, work) {
    /** @type {Set<GPUBuffer>} */
    const buffers = new Set();
    device.createBindGroup = (descriptor) => {
      for (const { resource } of /** @type {any} */ (descriptor.entries)) {
        const buffer = resource.buffer ?? resource;
        if (buffer.usage & GPUBufferUsage.STORAGE) buffers.add(buffer);
      }
      return GPUDevice.prototype.createBindGroup.call(device, descriptor);
    };
    try {
      await work();
    } finally {
      Reflect.deleteProperty(device, "createBindGroup");
    }
    return [...buffers].reduce((total, { size }) => total + size, 0);
  }

  /**
   * A peer that is prepared at its first call, and whose calls fail rather than wait for ever.
   * @type {(prepare: Function, ...request: any[]) => object}
   */
  function patiently(prepare, ...request) {
    /** @type {any} */
    let peer;
    const method = (/** @type {string} */ name) => (/** @type {any} */ argument) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error("no answer")), 1e3 * PATIENCE_SECONDS);
        (async () => (peer ??= await prepare(...request))[name]?.(argument))()
          .then(resolve, (error) => reject(new Error(error?.message ?? error)))
          .finally(() => clearTimeout(timer));
      });
    return {
      values: method("values"),
      run: method("run"),
      peakBytes: method("peakBytes"),
      dispose: async () => peer?.dispose(),
    };
  }

  return { boundBytes, patiently };
})();
