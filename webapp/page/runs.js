// Runs the code, and tells how each run goes.

import { Python } from "../python.js";
import { BackendMenu, explain } from "./backends.js";
import { Offer, showComparison } from "./comparison.js";
import { find } from "./find.js";
import { duration } from "./format.js";
import { hideProgress, showProgress } from "./loading.js";
import { clearNotice, clearOutput, notify, print, setStatus, warn } from "./messages.js";
import { clearVerdict } from "./verdict.js";

const LONGEST_REPEAT_SECONDS = 20;
const UNINSPECTED = "This run's draws were not recorded. Press Run to see them.";

export class Runs {
  /** @type {{code: string, isInspected: boolean} | undefined} */
  #last;
  /** How far the last run has come. Its state is "waiting" until Python takes it up. */
  #progress = { state: "waiting", seconds: 0, hasAnimated: false };
  #hasOldControls = false;
  #turn = 0;
  #isComparing = false;
  #offer = new Offer();
  /** @type {import("../editor/marks.js").Fault[]} the lines that this run's verdict blames */
  #blamed = [];
  /** Why Python could not start, if it could not. */
  #startFailure = "";
  #backends = new BackendMenu(() => this.#switchBackend());
  /** Resolves when the last switch of back end has replaced Python. */
  #switched = Promise.resolve();
  #parts;
  python;

  /**
   * @param {object} parts
   * @param {import("../../pykernels/display/page/stage.js").Stage} parts.stage
   * @param {import("./inspector.js").Inspector} parts.inspector
   * @param {(code: string, faults: import("../editor/marks.js").Fault[]) => void} parts.onFaults
   * @param {() => Promise<void>} parts.filesArrived
   * @param {(code: string) => string} parts.exerciseOf an ID, or "" if the code answers none
   * @param {(verdict: import("./verdict.js").Verdict) => void} parts.onVerdict
   */
  constructor(parts) {
    this.#parts = parts;
    this.python = new Python(this.#backends.choice, {
      starting: (port) => parts.stage.connect(port),
      progress: showProgress,
      ready: (device) => {
        hideProgress();
        this.#backends.show(device);
        if (this.#backends.isFallback(device)) notify(explain(device));
        setStatus("ready");
      },
      stranded: () => this.#switchBackend(),
      unavailable: (message) => {
        this.#startFailure = message;
        hideProgress();
        warn(message);
        setStatus("failed", "Unavailable");
      },
      restarted: (reason) => {
        this.#showState({ state: "stopped" });
        notify(`Python ${reason}, so it was restarted. Your files are kept.`);
      },
      clear: () => {
        clearOutput();
        clearVerdict();
      },
      verdict: (verdict) => {
        this.#blamed = verdict.marks ?? [];
        parts.onVerdict(verdict);
      },
      output: print,
      notice: (text) => notify(text),
      state: (ending) => this.#showState(ending),
      draws: (report) => parts.inspector.show(report),
      offer: ({ code, obstacle }) => this.#offer.set(code, obstacle),
      comparison: (outcome) => {
        this.#isComparing = false;
        showComparison(outcome);
      },
    });
  }

  /** @param {string} code */
  run(code) {
    this.#parts.stage.clock.reset();
    return this.#run(code, this.#parts.inspector.isOpen);
  }

  /** Run the last run's code again, if there is any: the editor's may be waiting for Run. */
  repeat() {
    const { isOpen, isOfFrame } = this.#parts.inspector;
    // A frame is compared with a frame, which is inspected once the animation is under way.
    if (this.#last) this.#run(this.#last.code, isOpen && !isOfFrame);
  }

  /** Inspecting slows a run down, so it is done only for someone who looks. */
  inspect() {
    const { state, seconds, hasAnimated } = this.#progress;
    const hasEnded = ["done", "failed"].includes(state);
    const isQuick = hasEnded && !hasAnimated && seconds < LONGEST_REPEAT_SECONDS;
    if (state === "animating") this.#inspectFrame();
    else if (this.#last?.isInspected === false && (isQuick || state === "waiting")) {
      this.#run(this.#last.code, true);
    }
  }

  /** @param {string} code */
  compare(code) {
    if (this.#offer.refuses(code)) return;
    this.#last = { code, isInspected: false };
    return this.#begin("compare", code, this.#parts.inspector.flags, this.#parts.exerciseOf(code));
  }

  stop() {
    this.#turn++;
    this.#parts.stage.picture.stopWebcam();
    return this.python.stop();
  }

  /**
   * Take away all that the last document left, and run the new one if it may run by itself.
   * @type {(code: string, isTrusted: boolean) => Promise<void>}
   */
  open(code, isTrusted) {
    this.#last = undefined;
    this.#hasOldControls = true;
    this.#offer.set(code, "");
    this.#parts.stage.keepFigures([]);
    this.#parts.inspector.clear();
    return isTrusted ? this.run(code) : this.#begin("clear");
  }

  /** @type {(code: string, isInspected: boolean) => Promise<void>} */
  #run(code, isInspected) {
    const { inspector, exerciseOf } = this.#parts;
    this.#last = { code, isInspected };
    return this.#begin("run", code, inspector.flags, isInspected, exerciseOf(code));
  }

  async #inspectFrame() {
    this.#parts.inspector.explain("Waiting for the next frame…");
    await this.python.call("inspect_frame");
    this.#parts.stage.clock.step();
  }

  #switchBackend() {
    this.#startFailure = "";
    this.#switched = this.#switched.then(async () => {
      await this.python.switchTo(this.#backends.choice);
      this.#backends.show();
      this.#showState({ state: "loading" });
      clearNotice();
    });
    this.repeat();
  }

  /** @type {(method: string, ...args: unknown[]) => Promise<void>} */
  async #begin(method, ...args) {
    if (this.#startFailure) return warn(this.#startFailure);
    const turn = ++this.#turn;
    this.#progress = { state: "waiting", seconds: 0, hasAnimated: false };
    await this.#switched;
    await this.python.stop();
    await this.#parts.filesArrived();
    if (turn !== this.#turn) return;
    if (this.#hasOldControls && method !== "clear") this.python.call("forget_controls");
    this.#hasOldControls = false;
    this.#isComparing = method === "compare";
    await this.python.call(method, ...args);
  }

  /** @param {{state: string, seconds?: number, text?: string, marks?: any[]}} ending */
  #showState({ state, seconds = 0, text, marks = [] }) {
    find("#stop", HTMLButtonElement).disabled = state !== "running" && state !== "animating";
    setStatus(state, state === "done" ? `Finished in ${duration(1000 * seconds)}` : undefined);
    this.#follow(state, seconds);
    if (this.#isComparing && state === "running") notify("Running on the GPU, and then in NumPy…");
    else if (this.#isComparing) clearNotice();
    this.#isComparing &&= state === "running";
    if (text) print({ kind: "stderr", text: `${text}\n` });
    if (this.#last) this.#parts.onFaults(this.#last.code, [...marks, ...this.#blamed]);
    this.#blamed = [];
  }

  /** @type {(state: string, seconds: number) => void} */
  #follow(state, seconds) {
    const { inspector } = this.#parts;
    if (!this.#last || state === "loading") return;
    const { isInspected } = this.#last;
    this.#progress = { state, seconds, hasAnimated: this.#progress.state === "animating" };
    if (state === "running") inspector.explain(isInspected ? "Running…" : UNINSPECTED);
    else if (state === "animating" && inspector.isOpen && !isInspected) this.#inspectFrame();
    else if (inspector.isEmpty) inspector.explain(UNINSPECTED);
  }
}
