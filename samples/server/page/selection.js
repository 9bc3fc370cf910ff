// Ticks on the items of a list, and the bar that acts on those that are ticked.
import { button, iconButton, setText } from "./controls.js";
import { element } from "./elements.js";
import { number } from "./format.js";

/**
 * @template Id
 * @typedef {(ticked: Id[], rest: Id[]) => Promise<Change | null>} OnSelected
 */

/** Clears the selection that was last ticked in. There is room for only one bar. */
export let clearSelection = () => {};

/**
 * @template {string | number} Id
 * @param {HTMLElement} scope Holds the boxes and the bar.
 * @param {() => Id[]} shown The items that can be ticked now, in order.
 */
export function selection(scope, shown) {
  /** @type {Set<Id>} */
  const ticked = new Set();
  /** @type {WeakMap<Element, Id>} */
  const boxes = new WeakMap();
  /** @type {Id | undefined} */
  let lastClicked;
  /** @type {{node: HTMLElement, applies: (ticked: Id[], rest: Id[]) => boolean}[]} */
  const actions = [];

  /** @returns {[Id[], Id[]]} */
  const split = () => [shown().filter((id) => ticked.has(id)), shown().filter((id) => !ticked.has(id))];

  /** Call it when the list has changed: nothing may happen to an item that the user no longer sees. */
  function update() {
    const [kept, rest] = split();
    ticked.clear();
    for (const id of kept) ticked.add(id);
    for (const input of scope.querySelectorAll("input")) {
      const id = boxes.get(input);
      if (id !== undefined) input.checked = ticked.has(id);
    }
    for (const { node, applies } of actions) node.hidden = !applies(kept, rest);
    bar.hidden = !ticked.size;
    scope.classList.toggle("selecting", ticked.size > 0);
    setText(count, `${number(ticked.size)} selected`);
  }

  /** @type {(ids: Id[], value: boolean) => void} */
  function set(ids, value) {
    if (clearSelection !== clear) clearSelection();
    clearSelection = clear;
    for (const id of ids) ticked[value ? "add" : "delete"](id);
    update();
  }

  function clear() {
    ticked.clear();
    update();
  }

  /** @type {(id: Id, label: string) => HTMLInputElement} Shift ticks a range. */
  function box(id, label) {
    const input = element("input.tick", { type: "checkbox", ariaLabel: label });
    boxes.set(input, id);
    input.onclick = ({ shiftKey }) => {
      const ids = shown();
      const from = shiftKey && lastClicked !== undefined && ids.includes(lastClicked) ? lastClicked : id;
      const ends = [ids.indexOf(from), ids.indexOf(id)];
      lastClicked = id;
      set(ids.slice(Math.min(...ends), Math.max(...ends) + 1), input.checked);
    };
    return input;
  }

  /**
   * Adds a button to the bar. The first is the main one.
   * @param {string} text
   * @param {OnSelected<Id>} run
   * @param {(ticked: Id[], rest: Id[]) => boolean} [applies]
   */
  function action(text, run, applies = () => true) {
    const look = actions.length ? undefined : "primary";
    const node = tools.appendChild(button(text, async () => (await run(...split())) && clear(), { look }));
    actions.push({ node, applies });
    return node;
  }

  /** @param {() => Id[]} [some] */
  const allButton = (some = shown) => button("Select all", () => set(some(), true), { look: "quiet" });

  const [count, tools] = [element("b", { role: "status" }), element("div.tools")];
  const bar = element("div.selection", { hidden: true, role: "group", ariaLabel: "What is selected" },
    count, tools, iconButton("close", "Clear the selection", clear));
  return { bar, box, action, allButton, update };
}
