// Zooms a picture and its boxes: by pinching, a double tap or the wheel. Dragging then moves it.

const MOST = 8;
const TAP_ZOOM = 3;
const TAP_SLACK = 10; // Pixels that a tap may move,
const DOUBLE_TAP_SLACK = 40; // that two may lie apart,
const DOUBLE_TAP_TIME = 350; // and milliseconds between them.
const WHEEL_A_DOUBLING = 300;

/** @typedef {{x: number, y: number}} Point */

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * The frame grows rather than being scaled, so names and borders keep their size. A press whose default has been
 * prevented is left alone.
 * @param {HTMLElement} stage
 * @param {HTMLElement} frame In the stage's middle. It gets --zoom, --x and --y.
 * @param {AbortSignal} signal
 * @param {() => unknown} [onzoom]
 */
export function zoomable(stage, frame, signal, onzoom) {
  let [zoom, x, y] = [1, 0, 0];
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {Point | null} Where the press began, for as long as it may be a tap. */
  let tap = null;
  let lastTap = { x: 0, y: 0, time: -Infinity };

  /** @param {MouseEvent} event Returns it from the stage's middle. */
  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = stage.getBoundingClientRect();
    return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
  }

  /** @type {(wanted: number, from: Point, to: Point) => void} What lies at `from` comes to lie at `to`. */
  function show(wanted, from, to) {
    const factor = clamp(wanted, 1, MOST) / zoom;
    const roomX = Math.max(frame.offsetWidth * factor - stage.clientWidth, 0) / 2;
    const roomY = Math.max(frame.offsetHeight * factor - stage.clientHeight, 0) / 2;
    zoom = clamp(wanted, 1, MOST);
    x = clamp(to.x + (x - from.x) * factor, -roomX, roomX);
    y = clamp(to.y + (y - from.y) * factor, -roomY, roomY);
    for (const [name, value] of Object.entries({ zoom, x: `${x}px`, y: `${y}px` }))
      frame.style.setProperty(`--${name}`, String(value));
    frame.classList.toggle("zoomed", zoom > 1);
    if (zoom > 1) onzoom?.();
  }

  function grip() {
    const [a, b = a] = pointers.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: distance(a, b) };
  }

  /** @param {PointerEvent} event */
  function release(event) {
    if (!pointers.delete(event.pointerId) || !tap || event.type === "pointercancel") return;
    const isSecond = event.timeStamp - lastTap.time < DOUBLE_TAP_TIME && distance(tap, lastTap) < DOUBLE_TAP_SLACK;
    lastTap = { ...tap, time: isSecond ? -Infinity : event.timeStamp };
    if (!isSecond) return;
    show(zoom > 1 ? 1 : TAP_ZOOM, tap, tap);
    tap = null;
  }

  stage.addEventListener("pointerdown", (event) => {
    if (event.defaultPrevented || event.button) return;
    pointers.set(event.pointerId, pointOf(event));
    tap = pointers.size === 1 ? pointOf(event) : null;
  }, { signal });
  addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId) || (tap && distance(tap, pointOf(event)) < TAP_SLACK)) return;
    tap = null;
    const before = grip();
    pointers.set(event.pointerId, pointOf(event));
    const after = grip();
    show(before.spread ? (zoom * after.spread) / before.spread : zoom, before, after);
  }, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", release, { signal });
  // A gesture that ends on a box is no click on it. One from the keyboard has no `detail`.
  stage.addEventListener("click", (event) => {
    if (event.detail && !tap) event.stopPropagation();
  }, { signal, capture: true });
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    show(zoom * 2 ** (-event.deltaY / WHEEL_A_DOUBLING), pointOf(event), pointOf(event));
  }, { signal, passive: false });
  addEventListener("resize", () => show(zoom, { x, y }, { x, y }), { signal });
}
