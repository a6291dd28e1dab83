// Paces animations: answers each request for a frame at the screen's next refresh.

import { button, make } from "./elements.js";

const LONGEST_STEP_SECONDS = 1; // anything longer was a hidden tab
const RATE_MILLISECONDS = 500;

export class Clock {
  #isWanted = false;
  #isPaused = false;
  #request = 0;
  #last = 0;
  #counted = { since: 0, frames: 0 };
  #rate = make("span", { className: "pk-rate" });
  #pause = button("Pause", () => this.#setPaused(!this.#isPaused));
  element = make("div", { className: "pk-clock", hidden: true }, this.#pause, this.#rate);
  #tick;

  /** @param {(seconds: number) => void} tick */
  constructor(tick) {
    this.#tick = tick;
    this.reset();
  }

  /** Forget any press of Pause or Play. */
  reset() {
    this.#setPaused(matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  /** Let one frame through, even in a pause. */
  step() {
    if (this.#isPaused && this.#isWanted) this.#advance(performance.now());
  }

  want() {
    this.#isWanted = true;
    this.element.hidden = false;
    if (!this.#isPaused) this.#request ||= requestAnimationFrame((now) => this.#advance(now));
  }

  stop() {
    this.#isWanted = false;
    this.element.hidden = true;
    this.#interrupt();
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    this.#isPaused = isPaused;
    this.#pause.textContent = isPaused ? "Play" : "Pause";
    this.#interrupt();
    if (this.#isWanted) this.want();
  }

  #interrupt() {
    cancelAnimationFrame(this.#request);
    this.#request = this.#last = 0;
    this.#rate.textContent = "";
  }

  /** @param {number} now */
  #advance(now) {
    const seconds = this.#last ? (now - this.#last) / 1000 : 1 / 60;
    const elapsed = now - this.#counted.since;
    this.#counted.frames++;
    if (!this.#last || elapsed > RATE_MILLISECONDS) {
      const rate = Math.round((1000 * this.#counted.frames) / elapsed);
      if (this.#last) this.#rate.textContent = `${rate} fps`;
      this.#counted = { since: now, frames: 0 };
    }
    this.#last = now;
    this.#request = 0;
    this.#isWanted = false;
    this.#tick(Math.min(seconds, LONGEST_STEP_SECONDS));
  }
}
