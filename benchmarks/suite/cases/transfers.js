// The bare calls that move an array's bytes, on a context of their own. The file is one expression.

(() => {
  const gl = /** @type {WebGL2RenderingContext} */ (new OffscreenCanvas(1, 1).getContext("webgl2"));
  gl.getExtension("EXT_color_buffer_float");
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const width = 1024;

  return (/** @type {Float32Array} */ values) => {
    const height = Math.ceil(values.length / 4 / width);
    const data = new Float32Array(4 * width * height);
    data.set(values);
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, width, height);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);

    /** @param {number} calls */
    function upload(calls) {
      for (let call = 0; call < calls; call++) {
        gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RGBA, gl.FLOAT, data);
      }
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.FLOAT, new Float32Array(4));
    }

    /** @param {number} calls */
    function read(calls) {
      for (let call = 0; call < calls; call++) {
        gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, data);
      }
      return data;
    }

    upload(1);
    return { upload, read };
  };
})();
