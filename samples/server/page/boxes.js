// Boxes and names over a picture: a photo, a video or a camera's.
import { setText } from "./controls.js";
import { element, tinted } from "./elements.js";
import { tintOf } from "./subjects.js";

/** @typedef {{id: number, box: Box, name: string | null, label: string, tag?: string}} Boxed */

/** @type {(node: HTMLElement, box: Box, size: {width: number, height: number}) => void} */
export function place(node, [x, y, width, height], size) {
  Object.assign(node.style, {
    left: `${(100 * x) / size.width}%`,
    top: `${(100 * y) / size.height}%`,
    width: `${(100 * width) / size.width}%`,
    height: `${(100 * height) / size.height}%`,
  });
}

/**
 * A face keeps its button while it moves, so that it can be clicked and keeps the focus.
 * @template {Boxed} T
 * @param {(face: T) => unknown} onclick
 */
export function boxLayer(onclick) {
  const node = element("div.boxes");
  /** @type {Map<number, HTMLButtonElement>} */
  const buttons = new Map();

  /** @type {(faces: T[], size: {width: number, height: number}, chosen?: number) => void} */
  function show(faces, size, chosen = undefined) {
    for (const [id, button] of buttons) {
      if (faces.some((it) => it.id === id)) continue;
      button.remove();
      buttons.delete(id);
    }
    for (const it of faces) {
      const button = buttons.get(it.id) ?? node.appendChild(element("button.box", {}, element("bdi")));
      buttons.set(it.id, button);
      place(tinted(button, tintOf(it.name)), it.box, size);
      setText(button.children[0], it.label);
      button.ariaLabel = it.name === null ? `Name ${it.label || "this face"}` : `Correct ${it.label}`;
      button.onclick = () => onclick(it);
      button.classList.toggle("named", it.name !== null);
      button.classList.toggle("tag", Boolean(it.tag));
      button.classList.toggle("chosen", it.id === chosen && faces.length > 1);
      button.classList.toggle("low", it.box[1] + it.box[3] > 0.88 * size.height);
    }
  }
  return { node, show };
}
