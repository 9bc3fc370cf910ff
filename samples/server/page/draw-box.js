// Lets the user drag a box over a picture.
import { place } from "./boxes.js";
import { element } from "./elements.js";

const LEAST_SIDE = 6; // On the screen. Less is a slip.

/**
 * Resolves to the box in the picture's pixels, or to null once `signal` aborts.
 * @param {HTMLElement} frame
 * @param {{width: number, height: number}} size
 * @param {AbortSignal} signal
 * @returns {Promise<Box | null>}
 */
export function drawBox(frame, size, signal) {
  const outline = element("div.outline", { hidden: true });
  const sheet = frame.appendChild(element("div.drawing", {}, outline));
  /** @type {number[] | null} */
  let start = null;

  /** @param {PointerEvent} event */
  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    const within = (/** @type {number} */ share) => Math.min(Math.max(share, 0), 1);
    return [size.width * within((clientX - left) / width), size.height * within((clientY - top) / height)];
  }

  /** @type {(from: number[], to: number[]) => Box} */
  const between = ([x, y], [u, v]) => [Math.min(x, u), Math.min(y, v), Math.abs(x - u), Math.abs(y - v)];

  sheet.onpointerdown = (event) => {
    event.preventDefault(); // Or it would move the picture.
    if (!event.isPrimary) return;
    sheet.setPointerCapture(event.pointerId);
    start = pointOf(event);
  };
  sheet.onpointermove = (event) => {
    if (!start || !event.isPrimary) return;
    outline.hidden = false;
    place(outline, between(start, pointOf(event)), size);
  };
  /** @type {Promise<Box | null>} */
  const drawn = new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(null));
    sheet.onpointerup = sheet.onpointercancel = (event) => {
      if (!start || !event.isPrimary) return;
      const isMeant = event.type === "pointerup" && Math.min(outline.offsetWidth, outline.offsetHeight) >= LEAST_SIDE;
      if (isMeant) resolve(between(start, pointOf(event)));
      outline.hidden = !isMeant;
      start = null;
    };
  });
  signal.addEventListener("abort", () => sheet.remove());
  return drawn;
}
