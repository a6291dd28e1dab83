// Issues the GL calls of a prepared draw, so that a plan costs Python one bridge call.
// It owns the draw state, and skips whatever has not changed. The file is one expression.

/**
 * @typedef {{handle: WebGLTexture, target: number, framebuffer?: WebGLFramebuffer}} Texture
 * @typedef {{handle: WebGLProgram, lastDraw?: Draw}} Shader
 * @typedef {{setter: string, kind: string, location: WebGLUniformLocation | null}} Uniform
 * @typedef {object} Draw
 * @property {Shader} shader
 * @property {number} width 0 if the last two operands tell it and the height
 * @property {number} height
 * @property {number} bands parts that are drawn one at a time
 * @property {number} outputs
 * @property {number} inputs
 * @property {number} tiles layers that one pass writes together
 * @property {number} passes layers that are written one after another
 * @property {WebGLUniformLocation | null} passLocation
 * @property {(Uniform & {values: number[]})[]} fixed
 * @property {(Uniform & {count: number})[]} varying
 */

(/** @type {WebGL2RenderingContext & Record<string, any>} */ gl, /** @type {MakePlans} */ plans) => {
  const FLUSH_MILLISECONDS = 1;
  /** @type {Texture[]} */
  const bound = [];
  const sharedFramebuffer = gl.createFramebuffer();
  let sharedCount = 0;
  let activeUnit = 0;
  let lastFlush = 0;
  let hasChangedTarget = false;
  /** @type {WebGLSync | null} */
  let fence = null;
  /** @type {{shader?: Shader, framebuffer?: unknown, width?: number, height?: number}} */
  const current = {};

  /** @type {(unit: number, texture: Texture) => void} */
  function bindTexture(unit, texture) {
    if (activeUnit !== unit) gl.activeTexture(gl.TEXTURE0 + (activeUnit = unit));
    if (bound[unit] !== texture) gl.bindTexture(texture.target, (bound[unit] = texture).handle);
  }

  /** @param {WebGLFramebuffer | null} framebuffer */
  function bindFramebuffer(framebuffer) {
    if (current.framebuffer === framebuffer) return;
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, (current.framebuffer = framebuffer));
    hasChangedTarget = true;
  }

  /** @type {(framebuffer: number, slot: number, texture?: Texture, layer?: number) => void} */
  function attach(framebuffer, slot, texture, layer = 0) {
    const point = gl.COLOR_ATTACHMENT0 + slot;
    if (texture?.target === gl.TEXTURE_2D_ARRAY) {
      gl.framebufferTextureLayer(framebuffer, point, texture.handle, 0, layer);
    } else {
      gl.framebufferTexture2D(framebuffer, point, gl.TEXTURE_2D, texture?.handle ?? null, 0);
    }
  }

  /** @type {(targets: Texture[], tiles: number, pass: number, countBefore: number) => number} */
  function attachAll(targets, tiles, pass, countBefore) {
    const count = targets.length * tiles;
    for (let slot = 0; slot < Math.max(count, countBefore); slot++) {
      attach(gl.DRAW_FRAMEBUFFER, slot, targets[Math.floor(slot / tiles)], pass + (slot % tiles));
    }
    if (count !== countBefore) {
      gl.drawBuffers(Array.from({ length: count }, (_, slot) => gl.COLOR_ATTACHMENT0 + slot));
    }
    return count;
  }

  /** @type {(targets: Texture[], step: Draw, pass: number) => void} */
  function aimAt(targets, { tiles, passes }, pass) {
    const [first] = targets;
    if (!first) return bindFramebuffer(null); // a draw with no outputs is on the canvas
    if (targets.length === 1 && passes === 1) {
      // Changing an attachment makes the browser validate it again, so each texture keeps its own.
      const isNew = !first.framebuffer;
      bindFramebuffer((first.framebuffer ??= gl.createFramebuffer()));
      if (isNew) attachAll(targets, tiles, 0, 1);
    } else {
      bindFramebuffer(sharedFramebuffer);
      sharedCount = attachAll(targets, tiles, pass, sharedCount);
    }
  }

  /** @type {(uniform: Uniform, values: number[]) => void} */
  function setUniform({ setter, kind, location }, values) {
    if (kind === "m") gl[setter](location, false, values);
    else if (kind !== "d" && kind !== "l") gl[setter](location, values);
    else {
      const wide = kind === "d" ? Float64Array.from(values) : BigInt64Array.from(values, BigInt);
      gl[setter](location, new Uint32Array(wide.buffer));
    }
  }

  /**
   * @param {Draw} step
   * @param {any[]} operands the output textures, the input textures, then the varying uniforms
   */
  function issue(step, operands) {
    const { shader } = step;
    const width = step.width || operands[operands.length - 2];
    const height = step.height || operands[operands.length - 1];
    if (current.shader !== shader) gl.useProgram((current.shader = shader).handle);
    if (current.width !== width || current.height !== height) {
      gl.viewport(0, 0, (current.width = width), (current.height = height));
    }
    if (shader.lastDraw !== step) {
      for (const uniform of step.fixed) setUniform(uniform, uniform.values);
      shader.lastDraw = step;
    }
    let next = step.outputs;
    for (let unit = 0; unit < step.inputs; unit++, next++) {
      if (bound[unit] !== operands[next]) bindTexture(unit, operands[next]);
    }
    for (const uniform of step.varying) {
      setUniform(uniform, operands.slice(next, (next += uniform.count)));
    }
    for (let pass = 0; pass < step.passes; pass++) {
      aimAt(operands.slice(0, step.outputs), step, pass);
      if (step.passes > 1) gl.uniform1i(step.passLocation, pass);
      if (step.bands > 1) drawInBands(width, height, step.bands);
      else gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  }

  /**
   * Each band is submitted by itself, so that none lasts long enough to wake a watchdog.
   * @type {(width: number, height: number, bands: number) => void}
   */
  function drawInBands(width, height, bands) {
    const bandRows = 2 * Math.ceil(height / bands / 2); // 2 by 2 fragments may cooperate
    for (let row = 0, band = 1; row < height; row += bandRows, band++) {
      gl.viewport(0, row, width, Math.min(bandRows, height - row));
      gl.drawArrays(gl.TRIANGLES, 0, 3);
      // Vulkan needs a fence to submit, which costs more, and its watchdogs are more patient.
      hasChangedTarget = band % 4 !== 0;
      flush();
    }
    gl.viewport(0, 0, width, height);
  }

  function flush() {
    // ANGLE on Vulkan ignores a flush until the target changes, but not one after a fence.
    if (!hasChangedTarget) {
      gl.deleteSync(fence);
      fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    }
    hasChangedTarget = false;
    gl.flush();
    lastFlush = performance.now();
  }

  // Browsers hold commands back until a read, so without this the GPU idles while Python runs.
  function flushNowAndThen() {
    if (performance.now() - lastFlush >= FLUSH_MILLISECONDS) flush();
  }

  /** @type {(step: Draw, ...operands: any[]) => void} */
  function draw(step, ...operands) {
    issue(step, operands);
    flushNowAndThen();
  }

  /**
   * Whole rows of texels go in one copy where both textures have them in the same columns.
   * @type {(stack: Stack, from: Texture, to: Texture, index: number) => void}
   */
  function copyRow({ source, target, pitch }, from, to, index) {
    const texels = Math.min(pitch, source[1] * source[2]);
    bindTexture(0, to);
    for (let done = 0; done < texels; ) {
      const [x, y, layer, inLayer] = locate(source, done);
      const [toX, toY, toLayer, toInLayer] = locate(target, index * pitch + done);
      const most = Math.min(texels - done, inLayer, toInLayer);
      const width = Math.min(most, source[0] - x, target[0] - toX);
      const rows = width === source[0] && width === target[0] ? Math.floor(most / width) : 1;
      if (!x && !y) attach(gl.READ_FRAMEBUFFER, 0, from, layer);
      if (target[2] === 1) gl.copyTexSubImage2D(to.target, 0, toX, toY, x, y, width, rows);
      else gl.copyTexSubImage3D(to.target, 0, toX, toY, toLayer, x, y, width, rows);
      done += width * rows;
    }
  }

  /**
   * A texel's column, row and layer, and how many texels that layer has from it on.
   * @type {(layout: number[], texel: number) => number[]}
   */
  function locate([width, layerTexels], texel) {
    const place = texel % layerTexels;
    const layer = Math.floor(texel / layerTexels);
    return [place % width, Math.floor(place / width), layer, layerTexels - place];
  }

  const { issueAll, makePasses } = plans(issue, copyRow, flushNowAndThen);

  /** @type {(routine: Routine, ...variables: any[]) => void} */
  const run = (routine, ...variables) => issueAll(routine, variables);

  /** @type {(loop: Loop, first: number, passes: number, ...operands: any[]) => void} */
  const repeat = (loop, first, passes, ...operands) => makePasses(loop, first, passes, operands);

  /** @param {Texture} texture */
  function destroy(texture) {
    bindFramebuffer(sharedFramebuffer); // one that is not bound would keep the texture's memory
    gl.deleteFramebuffer(texture.framebuffer ?? null);
    gl.deleteTexture(texture.handle);
  }

  /**
   * Call a GL method with a view of a Python buffer as its last argument. No Python runs while
   * the view exists, so the heap cannot grow and detach it.
   * @type {(buffer: any, type: string, method: string, ...leading: any[]) => void}
   */
  function callWithView(buffer, type, method, ...leading) {
    const view = buffer.getBuffer(type);
    try {
      gl[method](...leading, view.data);
    } finally {
      view.release();
    }
  }

  const isLost = () => gl.isContextLost();
  const lose = () => gl.getExtension("WEBGL_lose_context")?.loseContext();

  return { attach, bindTexture, callWithView, copyRow, destroy, draw, isLost, lose, repeat, run };
};
