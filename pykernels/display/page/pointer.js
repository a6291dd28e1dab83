// Follows the pointer over the canvases that pykernels draws on.

/**
 * An event's place, as fractions of an element's width and height.
 * @type {(event: PointerEvent, element: Element) => {x: number, y: number}}
 */
export function placeWithin(event, element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const fraction = (/** @type {number} */ value) => Math.min(Math.max(value, 0), 1);
  return {
    x: fraction((event.clientX - left) / width),
    y: fraction((event.clientY - top) / height),
  };
}

/** Returns a function that gives the pointer's state, and its movement since the last call. */
export function followPointer(/** @type {GlobalEventHandlers} */ area) {
  const state = { x: 0.5, y: 0.5, dx: 0, dy: 0, down: false, over: false };
  let wasPressed = false; // so that a click or a swipe between two frames is not lost

  /** @param {PointerEvent} event */
  function update(event) {
    const { target, type } = event;
    if (!(target instanceof HTMLCanvasElement && "pykernels" in target.dataset)) return;
    if (!event.isPrimary) return; // a second finger would make the first seem to jump
    if (type === "pointerout") return void Object.assign(state, { over: false, down: false });
    const { x, y } = placeWithin(event, target);
    if (state.over) Object.assign(state, { dx: state.dx + x - state.x, dy: state.dy + y - state.y });
    Object.assign(state, { x, y, over: true, down: event.buttons > 0 });
    wasPressed ||= state.down;
  }

  for (const type of /** @type {const} */ (["move", "down", "up", "out"])) {
    area.addEventListener(`pointer${type}`, update);
  }
  return () => {
    const taken = { ...state, down: state.down || wasPressed, over: state.over || wasPressed };
    state.dx = state.dy = 0;
    wasPressed = false;
    return taken;
  };
}
