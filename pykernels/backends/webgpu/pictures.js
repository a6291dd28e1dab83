// Copies the browser's images into buffers, and buffers into bitmaps. The file is one expression.

(/** @type {Gpu} */ { device, order, encoder }, /** @type {CopyOut} */ copyOut) => {
  const { queue } = device;
  const { hurry, inTurn, whenDue } = order;
  const { commands, flush } = encoder;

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

  return { copyImage, present, presentByReading };
};
