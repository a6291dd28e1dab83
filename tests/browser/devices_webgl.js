// Wraps the real contexts that are made from now on, to give them limits and faults.
// A limit is both reported and enforced: a call that would fail on such a device throws.
// The file is one expression.

(/** @type {Record<string, any>} */ traits) => {
  const makeContext = OffscreenCanvas.prototype.getContext;
  const state = {
    callsUntilLoss: Infinity,
    losses: 0,
    freeBytes: Infinity,
    failsNextDraw: false,
    launches: 0,
    objects: 0,
    noticed: async () => {},
    unwrap: () => void (OffscreenCanvas.prototype.getContext = makeContext),
  };

  /** @type {(holds: boolean, rule: string) => void} */
  function demand(holds, rule) {
    if (!holds) throw new Error(`this device has ${rule}`);
  }

  /** @type {(gl: any, names: string[], wrapper: (call: () => any, ...given: any[]) => any) => void} */
  function around(gl, names, wrapper) {
    for (const name of names) {
      const method = gl[name].bind(gl);
      gl[name] = (/** @type {any[]} */ ...given) => wrapper(() => method(...given), ...given);
    }
  }

  /** @param {any} gl */
  function limit(gl) {
    const reported = new Map([
      [gl.MAX_TEXTURE_SIZE, traits.textureSize],
      [gl.MAX_ARRAY_TEXTURE_LAYERS, traits.layers],
      [gl.MAX_TEXTURE_IMAGE_UNITS, traits.samplers],
      [gl.MAX_FRAGMENT_UNIFORM_VECTORS, traits.uniformVectors],
      [gl.MAX_DRAW_BUFFERS, traits.advertisedTargets],
      [gl.IMPLEMENTATION_COLOR_READ_TYPE, gl.UNSIGNED_INT],
    ]);
    const allowed = ["WEBGL_lose_context", "WEBGL_debug_renderer_info"];
    around(gl, ["getParameter"], (call, name) => reported.get(name) ?? call());
    around(gl, ["getExtension"], (call, name) => (allowed.includes(name) ? call() : null));
    around(gl, ["texStorage2D", "texStorage3D"], (call, _, __, ___, width, height, layers = 1) => {
      demand(Math.max(width, height) <= traits.textureSize, "smaller textures");
      demand(layers <= traits.layers, "fewer layers");
      call();
    });
    around(gl, ["activeTexture"], (call, unit) => {
      demand(unit - gl.TEXTURE0 < traits.samplers, "fewer samplers");
      call();
    });
    around(gl, ["drawBuffers"], (call, targets) => {
      demand(targets.length <= traits.targets, "fewer render targets");
      call();
    });
    around(gl, ["readPixels"], (call, ...given) => {
      demand(given[5] === gl.UNSIGNED_INT, "only 32-bit reads");
      call();
    });
    around(gl, ["checkFramebufferStatus"], (call, target) => {
      const slot = gl.COLOR_ATTACHMENT0 + traits.targets;
      const kind = gl.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE;
      const isOverfull = gl.getFramebufferAttachmentParameter(target, slot, kind);
      return isOverfull ? gl.FRAMEBUFFER_UNSUPPORTED : call();
    });
    around(gl, ["linkProgram"], (call, program) => {
      call();
      let vectors = 0;
      for (let k = 0; k < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); k++) {
        vectors += gl.getActiveUniform(program, k).size;
      }
      demand(vectors <= traits.uniformVectors, "fewer uniforms");
    });
  }

  /** @param {any} gl */
  function addFaults(gl) {
    const switchOff = gl.getExtension("WEBGL_lose_context");
    const sizes = new Map();
    let error = 0;
    /** @type {unknown} */
    let texture;
    around(gl, ["bindTexture"], (call, _, bound) => ((texture = bound), call()));
    around(gl, ["texStorage2D", "texStorage3D"], (call, _, __, format, width, height, layers = 1) => {
      const bytes = (format === gl.RGBA8UI ? 4 : 16) * width * height * layers;
      if (bytes > state.freeBytes) return void (error = gl.OUT_OF_MEMORY);
      state.freeBytes -= bytes;
      sizes.set(texture, bytes);
      call();
    });
    around(gl, ["deleteTexture"], (call, deleted) => {
      state.freeBytes += sizes.get(deleted) ?? 0;
      sizes.delete(deleted);
      call();
    });
    around(gl, ["drawArrays"], (call) => {
      state.launches++;
      if (state.failsNextDraw) error = gl.OUT_OF_MEMORY;
      else call();
      state.failsNextDraw = false;
    });
    around(gl, ["getError"], (call) => {
      const pending = error;
      error = 0;
      return pending || call();
    });

    const methods = Object.keys(WebGL2RenderingContext.prototype).filter(
      (name) => typeof gl[name] === "function",
    );
    const starting = (/** @type {RegExp} */ verb) => methods.filter((name) => verb.test(name));
    around(gl, starting(/^create|^fenceSync/), (call) => (state.objects++, call()));
    around(gl, starting(/^delete/), (call, object) => ((state.objects -= +!!object), call()));
    around(gl, methods, (call) => {
      if (state.callsUntilLoss-- === 0) {
        switchOff.loseContext();
        state.losses++;
      }
      return call();
    });
  }

  /** @type {any} */ (OffscreenCanvas.prototype).getContext = function (
    /** @type {any} */ kind,
    /** @type {any} */ attributes,
  ) {
    const context = makeContext.call(this, kind, attributes);
    if (context && kind === "webgl2") (traits.textureSize ? limit : addFaults)(context);
    return context;
  };
  return state;
};
