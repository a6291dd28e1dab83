// The page's half of pk.show, pk.animate and the controls. Python's half is stages/page.py.

import { Clock } from "./clock.js";
import { makeControl } from "./controls.js";
import { make } from "./elements.js";
import { Figure } from "./figure.js";
import { PictureInput } from "./picture.js";
import { followPointer } from "./pointer.js";
import { STYLE } from "./style.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);

/** @type {(element: Element, port: MessagePort) => Stage} */
export function mount(element, port) {
  const stage = new Stage(element);
  stage.connect(port);
  return stage;
}

export class Stage {
  /** @type {MessagePort | undefined} */
  #port;
  /** @type {Map<string, Figure>} */
  #figures = new Map();
  /** @type {Map<string, {element: HTMLElement, declaration: string, value?: unknown}>} */
  #controls = new Map();
  /** @type {Map<number, (answer?: unknown) => void>} */
  #questions = new Map();
  #asked = 0;
  #figureList = make("div", { className: "pk-figures" });
  #controlList = make("div", { className: "pk-controls" });
  #takePointer;
  clock = new Clock((delta) => this.#post({ type: "tick", delta, pointer: this.#takePointer() }));
  picture = new PictureInput((bitmap) =>
    this.#post({ type: "picture", bitmap }, bitmap ? [bitmap] : []),
  );

  /**
   * @param {Element} parent
   * @param {GlobalEventHandlers} area where the pointer is followed
   */
  constructor(parent, area = document) {
    this.#takePointer = followPointer(area);
    if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
    const parts = [this.#figureList, this.#controlList, this.clock.element];
    parent.append(make("div", { className: "pk-stage" }, ...parts));
  }

  get wantsPicture() {
    return this.picture.element.isConnected;
  }

  /**
   * Talk to a new Python, and tell it what the user has chosen so far.
   * @param {MessagePort} port
   */
  connect(port) {
    this.#port?.close();
    this.#port = port;
    port.onmessage = ({ data }) => this.#receive(data);
    this.#rest();
    this.#questions.forEach((answer) => answer());
    this.#questions.clear();
    for (const { declaration, value } of this.#controls.values()) {
      if (value !== undefined) this.#post({ type: "control", declaration, value });
    }
    this.picture.resend();
  }

  /** Remove every figure but those with these keys. */
  keepFigures(/** @type {string[]} */ keys) {
    removeOthers(this.#figures, keys);
  }

  /** @param {any} message */
  #receive(message) {
    switch (message.type) {
      case "figure":
        return this.#figureFor(message.key).update(message);
      case "control":
        return this.#declare(message.declaration);
      case "keep":
        this.keepFigures(message.figures);
        removeOthers(this.#controls, message.controls);
        return this.wantsPicture || this.picture.stopWebcam();
      case "wantTick":
        this.#figureList.classList.add("pk-animating");
        return this.clock.want();
      case "idle":
        return this.#rest();
      case "pictureTaken":
        return this.picture.sendNextFrame();
      case "answer":
        this.#questions.get(message.id)?.(message.answer);
        return this.#questions.delete(message.id);
    }
  }

  /** With no animation to follow it, a finger on a picture scrolls the page. */
  #rest() {
    this.#figureList.classList.remove("pk-animating");
    this.clock.stop();
  }

  /** @param {string} key */
  #figureFor(key) {
    let figure = this.#figures.get(key);
    if (!figure) {
      figure = new Figure((type, place) => this.#ask({ type, key, ...place }));
      this.#figures.set(key, figure);
      this.#figureList.append(figure.element);
    }
    return figure;
  }

  /** @param {string} declaration JSON, which goes back to Python as it came */
  #declare(declaration) {
    const parsed = JSON.parse(declaration);
    const before = this.#controls.get(parsed.name);
    if (before?.declaration === declaration) return;
    /** @param {unknown} value */
    const choose = (value) => {
      this.#controls.set(parsed.name, { element, declaration, value });
      this.#post({ type: "control", declaration, value });
    };
    const element = parsed.kind === "picture" ? this.picture.element : makeControl(parsed, choose);
    this.#controls.set(parsed.name, { element, declaration });
    if (before) before.element.replaceWith(element);
    else this.#controlList.append(element);
  }

  /** @param {object} question */
  #ask(question) {
    return new Promise((resolve) => {
      this.#questions.set(++this.#asked, resolve);
      this.#post({ ...question, id: this.#asked });
    });
  }

  /** @type {(message: object, transferred?: Transferable[]) => void} */
  #post(message, transferred = []) {
    this.#port?.postMessage(message, transferred);
  }
}

/** @type {(items: Map<string, {element: Element}>, kept: string[]) => void} */
function removeOthers(items, kept) {
  for (const [key, { element }] of items) {
    if (kept.includes(key)) continue;
    element.remove();
    items.delete(key);
  }
}
