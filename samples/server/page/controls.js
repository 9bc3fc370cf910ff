// Buttons, headings and notes, which every view is made of.
import { element } from "./elements.js";
import { icon } from "./icons.js";

/** @typedef {import("./elements.js").Child} Child */
/** @typedef {import("./icons.js").Icon} Icon */

/**
 * @param {string} text
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {{icon?: Icon, look?: "primary" | "danger" | "quiet"}} [options]
 */
export const button = (text, onclick, options = {}) =>
  element("button.button", { type: "button", className: options.look ?? "", onclick },
    options.icon && icon(options.icon), element("span", {}, text));

/** @type {(name: Icon, title: string, onclick: (event: MouseEvent) => unknown) => HTMLButtonElement} */
export const iconButton = (name, title, onclick) =>
  element("button.round", { type: "button", title, ariaLabel: title, onclick }, icon(name));

/** @type {(text: string, href: string, picture?: Icon, look?: "primary") => HTMLAnchorElement} */
export const linkButton = (text, href, picture, look) =>
  element("a.button", { href, className: look ?? "" }, picture && icon(picture), element("span", {}, text));

/**
 * A choice of one among a few, side by side.
 * @param {string} label
 * @param {Record<string, string>} choices Each value with its words.
 * @param {string} chosen
 * @param {(value: string) => unknown} onchange
 */
export function segments(label, choices, chosen, onchange) {
  const radios = Object.entries(choices).map(([value, text]) => {
    const state = { type: "radio", name: label, checked: value === chosen, onchange: () => onchange(value) };
    return element("label", {}, element("input", state), text);
  });
  return element("div.segments", { role: "radiogroup", ariaLabel: label }, ...radios);
}

/** @type {(text: string, control: HTMLElement) => HTMLElement} */
export const labelled = (text, control) => element("label.labelled", {}, element("small", {}, text), control);

/**
 * The first and the last day of a range.
 * @type {(days: {from?: string, to?: string}, onchange: (days: Record<string, string>) => unknown) => HTMLElement[]}
 */
export const dateFields = (days, onchange) =>
  /** @type {const} */ (["from", "to"]).map((end) => {
    // The limits also pass over a year that is only half typed.
    const limits = { min: "1800-01-01", max: "2199-12-31" };
    const input = element("input.field", { type: "date", value: days[end] ?? "", ...limits });
    input.onchange = () => input.validity.valid && onchange({ [end]: input.value });
    return labelled(end === "from" ? "From" : "To", input);
  });

/** @type {(title: string, about: Child, ...tools: Child[]) => HTMLElement} */
export const heading = (title, about, ...tools) =>
  element("header.heading", {},
    element("div", {}, element("h1", {}, title), element("p.hint", {}, about)),
    element("div.tools", {}, ...tools));

/** @type {(title: Child[], hint: string, ...tools: Child[]) => HTMLElement[]} */
export const sectionHeading = (title, hint, ...tools) =>
  [element("header.part", {}, element("h2", {}, ...title), ...tools), element("p.hint", {}, hint)];

/**
 * Stands where there is nothing to show, and says what to do next.
 * @type {(picture: Icon, title: string, advice: Child[], ...actions: Child[]) => HTMLElement}
 */
export const empty = (picture, title, advice, ...actions) =>
  element("div.empty", {}, icon(picture), element("h2", {}, title), element("p", {}, ...advice), ...actions);

/** @param {string} text */
export const code = (text) => element("code", {}, text);

/**
 * Leaves the node alone if it says so already, so that a selection in it lasts and a screen reader stays quiet.
 * @type {(node: Element, text: string) => void}
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Whether a key press is text for a field, and so no shortcut.
 * @param {KeyboardEvent} event
 */
export const isTyping = ({ target }) =>
  target instanceof HTMLInputElement && !["checkbox", "radio", "range"].includes(target.type);
