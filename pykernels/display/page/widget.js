// A stage in a notebook's cell, as an anywidget. Python's half is stages/notebooks/cell.py.

import { make } from "./elements.js";
import { Stage } from "./stage.js";
import { STYLE } from "./style.js";

const RETURN_MILLISECONDS = 1000; // moving a cell removes its output and draws it again

// Outside the layer, since a notebook resets these elements.
const NOTEBOOK_STYLE = `
  .pk-cell { --pk-height: 20rem; max-width: 48rem; padding: 0.25rem 0; }
  .pk-cell .pk-figures { justify-content: start; }
  .pk-cell button, .pk-cell select {
    background: #8882;
    border: 1px solid #8886;
    border-radius: 4px;
    color: inherit;
    cursor: pointer;
    font: inherit;
    padding: 0.15rem 0.5rem;
  }
  .pk-cell option { background: Canvas; color: CanvasText; }
  .pk-cell .pk-text {
    display: flex;
    flex-direction: column-reverse;
    font: 0.8rem ui-monospace, monospace;
    margin: 0.5rem 0 0;
    max-height: 8rem;
    overflow: auto;
    white-space: pre-wrap;
  }
  .pk-cell .pk-text:empty { display: none; }
`;

/** One stage serves every view of the widget, and is shown in the newest. */
export function widget() {
  const text = make("div", { className: "pk-text", role: "log", ariaLive: "off", tabIndex: 0 });
  const element = make("div", { className: "pk-cell" });
  element.onkeydown = (event) => {
    const isCommand = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (!isCommand) event.stopPropagation(); // or the notebook takes a slider's arrow keys
  };
  const stage = new Stage(element, element);
  // marimo puts it in a shadow tree, which the document's styles do not reach.
  element.append(text, make("style", {}, STYLE + NOTEBOOK_STYLE));
  /** @type {HTMLElement[]} */
  let views = [];
  /** @type {BroadcastChannel | undefined} */
  let channel;
  /** @type {unknown} */
  let heldTick;

  /** @param {string} name */
  function connect(name) {
    const { port1, port2 } = new MessageChannel();
    channel = new BroadcastChannel(name);
    channel.onmessage = ({ data }) => {
      if (data.type === "text") text.textContent = data.text;
      else port2.postMessage(data, data.bitmap ? [data.bitmap] : []);
    };
    port2.onmessage = ({ data }) => {
      if (data.type === "tick" && !views.length) heldTick = data;
      else channel?.postMessage(data);
      data.bitmap?.close(); // a channel copies, where a port would take
    };
    stage.connect(port1);
    channel.postMessage({ type: "mounted" });
  }

  function reportRemoval() {
    if (!views.length) channel?.postMessage({ type: "removed" });
  }

  return {
    initialize: () => () => {
      channel?.postMessage({ type: "removed" });
      channel?.close();
      channel = undefined;
      stage.picture.stopWebcam();
    },

    /** @param {{model: {get: (name: string) => string}, el: HTMLElement}} view */
    render({ model, el }) {
      if (!channel) connect(model.get("channel"));
      views.push(el);
      el.append(element);
      if (heldTick) channel?.postMessage(heldTick);
      heldTick = undefined;
      return () => {
        views = views.filter((view) => view !== el);
        if (el.contains(element)) views.at(-1)?.append(element);
        setTimeout(reportRemoval, RETURN_MILLISECONDS);
      };
    },
  };
}
