// Small parts of the report and of the server's page. Users' text enters them only as text nodes and attribute values.
import { number } from "./format.js";

/** @typedef {Node | string | null | undefined | false} Child */
/**
 * @template {string} Name
 * @typedef {Name extends `${infer Tag}.${string}` ? Tag : Name} TagOf
 */
/**
 * @template {string} Name
 * @typedef {HTMLElementTagNameMap[TagOf<Name> & keyof HTMLElementTagNameMap]} ElementOf
 */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Replaces what `node` holds. A child that is absent or false is left out.
 * @param {Element} node
 * @param {...Child} children
 */
export function fill(node, ...children) {
  node.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @template {string} Name
 * @param {Name} name A tag and its classes, as in "button.card".
 * @param {Partial<ElementOf<Name>> & {role?: string}} [properties]
 * @param {...Child} children
 * @returns {ElementOf<Name>}
 */
export function element(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  if (classes.length) node.classList.add(...classes);
  if (children.length) fill(node, ...children);
  return /** @type {any} */ (node);
}

/**
 * Gives each named person a hue far from that of the numbers next to theirs. Strangers have none, and stay grey.
 * @template {HTMLElement} T
 * @param {T} node
 * @param {number | null} tint
 */
export function tinted(node, tint) {
  if (tint === null) node.style.removeProperty("--tint");
  else node.style.setProperty("--tint", `oklch(var(--lightness) 0.14 ${255 + tint * 137.5})`);
  return node;
}

/**
 * A face, or the initial of `name` if there is no picture or it fails to load.
 * @param {string | null} src
 * @param {string | null} name Null for a stranger.
 * @param {number | null} tint
 * @param {string} alt Empty where the name is written next to it.
 * @returns {HTMLElement}
 */
export function portrait(src, name, tint, alt = "") {
  const meaning = alt ? { role: "img", ariaLabel: alt } : { ariaHidden: "true" };
  const initial = () => tinted(element("span.face", meaning, name ? [...name][0] : "?"), tint);
  if (!src) return initial();
  const image = element("img.face", { loading: "lazy", draggable: false, src, alt });
  image.onerror = () => image.replaceWith(initial());
  return tinted(image, tint);
}

/**
 * What a card says under its picture.
 * @param {string} title
 * @param {string} detail
 */
export const caption = (title, detail) =>
  element("span.caption", {}, element("bdi", {}, title), element("small", {}, detail));

/**
 * Fills `list` with the first `size` of `items`. A button after it adds more, so no list costs more than is read.
 * @template T
 * @param {Element} list
 * @param {T[]} items
 * @param {number} size
 * @param {(item: T) => Node} render
 */
export function paged(list, items, size, render) {
  list.replaceChildren();
  list.parentNode?.querySelector(":scope > .more")?.remove();
  const more = element("button.more", { onclick: extend });
  list.after(more);
  function extend() {
    const done = list.childElementCount;
    list.append(...items.slice(done, done + Math.max(size, Math.min(done, 10 * size))).map(render));
    more.textContent = `Show more (${number(items.length - list.childElementCount)} left)`;
    if (list.childElementCount === items.length) more.remove();
  }
  extend();
}
