// The source of pk.picture(): a file, or the webcam.

import { decodePicture } from "./decode.js";
import { button, make } from "./elements.js";

export class PictureInput {
  /** @type {File | undefined} */
  #file;
  /** @type {HTMLVideoElement | undefined} */
  #video;
  #note = make("span", { className: "pk-note", role: "status" });
  #webcam = button("Webcam", () => (this.#video ? this.stopWebcam() : this.#startWebcam()));
  #reset = button("Default picture", () => this.#useDefault());
  #send;

  /** @param {(bitmap?: ImageBitmap) => void} send given no bitmap for the default picture */
  constructor(send) {
    this.#send = send;
    const input = make("input", { type: "file", accept: "image/*", hidden: true });
    input.onchange = async () => {
      const [file] = input.files ?? [];
      if (file) await this.choose(file).catch((error) => (this.#note.textContent = error.message));
      input.value = "";
    };
    const choose = button("Choose picture", () => input.click());
    this.#webcam.ariaPressed = "false";
    this.#reset.hidden = true;
    const parts = [input, choose, this.#webcam, this.#reset, this.#note];
    this.element = make("div", { className: "pk-picture" }, ...parts);
  }

  /** The chosen file, if the picture is from one. */
  get file() {
    return this.#file;
  }

  /**
   * Rejects, with a message for the user, if the file is no picture.
   * @param {File} file
   */
  async choose(file) {
    const bitmap = await decodePicture(file, file.name);
    const size = `${bitmap.width} × ${bitmap.height}`;
    this.stopWebcam();
    this.#file = file;
    this.#note.textContent = `${file.name}, ${size}`;
    this.#reset.hidden = false;
    this.#send(bitmap);
    return size;
  }

  /** Send the picture again, to a Python that has restarted. */
  resend() {
    if (this.#video) this.sendNextFrame();
    else if (this.#file) this.choose(this.#file);
  }

  sendNextFrame() {
    const video = this.#video;
    video?.requestVideoFrameCallback(async () => {
      if (video !== this.#video) return;
      const bitmap = await createImageBitmap(video);
      if (video === this.#video) this.#send(bitmap); // or it would replace a newer choice
    });
  }

  stopWebcam() {
    const stream = /** @type {MediaStream | undefined} */ (this.#video?.srcObject);
    stream?.getTracks().forEach((track) => track.stop());
    this.#video = undefined;
    this.#webcam.ariaPressed = "false";
  }

  #useDefault() {
    this.stopWebcam();
    this.#file = undefined;
    this.#note.textContent = "";
    this.#reset.hidden = true;
    this.#send();
  }

  async #startWebcam() {
    this.#webcam.disabled = true;
    try {
      const srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
      this.#video = make("video", { srcObject, muted: true, playsInline: true });
      await this.#video.play();
      this.#webcam.ariaPressed = "true";
      this.#file = undefined;
      this.#note.textContent = "";
      this.#reset.hidden = false;
      this.sendNextFrame();
    } catch (error) {
      this.stopWebcam();
      this.#note.textContent = `The webcam did not start: ${/** @type {Error} */ (error).message}`;
    } finally {
      this.#webcam.disabled = false;
    }
  }
}
