// A TensorFlow.js backend that forwards every kernel to `pk.run_kernel`. It converts data and
// never computes.

/**
 * @typedef {{dataId: object, shape: number[], dtype: string}} TensorInfo
 * @typedef {object} Entry
 * @property {number} references
 * @property {number} [handle] of the Array, on Python's side
 * @property {Uint8Array[]} [strings] which have no Array: they can be kept, but not used
 */

/**
 * An attribute with `undefined` for `null` and plain arrays for typed ones, which is how they
 * reach Python as None and as lists.
 * @type {(value: any) => unknown}
 */
function plain(value) {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return Array.from(/** @type {ArrayLike<unknown>} */ (value), plain);
  }
  return value?.constructor === Object ? mapValues(value, plain) : (value ?? undefined);
}

/** @type {(object: object, convert: (value: any) => unknown) => object} */
function mapValues(object, convert) {
  if (Array.isArray(object)) return object.map(convert);
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value)]));
}

/**
 * @param {any} tf
 * @param {string} backendName
 * @param {any} bridge see bridge.py
 */
export function registerForwardingBackend(tf, backendName, bridge) {
  class ForwardingBackend extends tf.KernelBackend {
    /** @type {Map<object, Entry>} */
    entries = new Map();

    /** @param {Omit<Entry, "references">} content */
    hold(content) {
      const dataId = {};
      this.entries.set(dataId, { ...content, references: 1 });
      return dataId;
    }

    /** @param {object} dataId */
    entry(dataId) {
      const entry = this.entries.get(dataId);
      if (!entry) throw new Error("this tensor has been disposed");
      return entry;
    }

    /** @type {(values: any, shape: number[], dtype: string) => object} */
    write(values, shape, dtype) {
      if (dtype === "string") return this.hold({ strings: values });
      return this.hold({ handle: bridge.write(values, shape, dtype) });
    }

    /** @param {object} dataId */
    readSync(dataId) {
      const { handle, strings } = this.entry(dataId);
      return strings ?? bridge.read(handle);
    }

    /** @param {object} dataId */
    async read(dataId) {
      const { handle, strings } = this.entry(dataId);
      return strings ?? bridge.read_async(handle);
    }

    /** @type {(name: string, inputs: object, attrs?: object) => TensorInfo | TensorInfo[]} */
    runKernel(name, inputs, attrs = {}) {
      /** @type {(input: any) => unknown} */
      const toOperand = (input) => {
        if (Array.isArray(input)) return input.map(toOperand);
        if (!(input instanceof tf.Tensor)) return input ?? undefined; // pixels, or left out
        if (input.dtype === "string") throw new Error(`${name}: there are no string tensors`);
        return this.entry(input.dataId).handle;
      };
      const results = bridge.run(name, mapValues(inputs, toOperand), plain(attrs));
      const describe = (/** @type {any} */ { handle, shape, dtype }) => ({
        dataId: this.hold({ handle }),
        shape,
        dtype,
      });
      if (results.error) throw new Error(results.error);
      if (name === "Draw") {
        // Its caller frees no result, since backends hand the image back under the same handle.
        bridge.release(results.handle);
        return /** @type {any} */ (inputs).image;
      }
      if (name === "Identity") {
        // The leak check expects a clone to share its source's entry, so the result takes it over.
        const { dataId, shape, dtype } = /** @type {any} */ (inputs).x;
        const entry = this.entry(dataId);
        bridge.release(entry.handle);
        entry.handle = results.handle;
        entry.references++;
        return { dataId, shape, dtype };
      }
      return Array.isArray(results) ? results.map(describe) : describe(results);
    }

    /** @param {object} dataId */
    incRef(dataId) {
      this.entry(dataId).references++;
    }

    /** @param {object} dataId */
    refCount(dataId) {
      return this.entries.get(dataId)?.references ?? 0;
    }

    /** @param {object} dataId */
    disposeData(dataId, force = false) {
      const entry = this.entries.get(dataId);
      if (!entry) return true;
      if (--entry.references > 0 && !force) return false;
      if (entry.handle) bridge.release(entry.handle);
      return this.entries.delete(dataId);
    }

    dispose() {
      for (const dataId of this.entries.keys()) this.disposeData(dataId, true);
    }

    numDataIds() {
      return this.entries.size;
    }

    memory() {
      return { unreliable: false };
    }

    floatPrecision() {
      return 32;
    }

    timerAvailable() {
      return false;
    }
  }

  tf.registerBackend(backendName, () => new ForwardingBackend());
  for (const kernelName of bridge.kernel_names()) {
    const kernelFunc = (/** @type {any} */ { backend, inputs, attrs }) =>
      backend.runKernel(kernelName, inputs, attrs);
    tf.registerKernel({ kernelName, backendName, kernelFunc });
  }
}
