// A text field with suggestions, after ARIA's combobox pattern.
import { element, fill } from "./elements.js";
import { oneAtATime } from "./timing.js";

/**
 * @template Value
 * @typedef {{value: Value, text: string, detail?: string, picture?: Element}} Suggestion
 */

let made = 0;

/**
 * @template Value
 * @param {object} options
 * @param {string} options.label
 * @param {string} [options.placeholder]
 * @param {(text: string) => Promise<Suggestion<Value>[]>} options.suggest
 * @param {(value: Value) => unknown} options.pick
 * @param {(text: string) => unknown} [options.enter] Takes the text as typed. Without it, Enter picks the first.
 * @param {boolean} [options.open] Whether the suggestions always show, below the field.
 */
export function combobox({ label, placeholder = label, suggest, pick, enter, open = false }) {
  const list = element("ul", { id: `suggestions-${++made}`, role: "listbox", ariaLabel: label, hidden: true });
  const input = element("input.field", {
    type: "text", role: "combobox", ariaLabel: label, placeholder, ariaAutoComplete: "list", ariaExpanded: "false",
    autocomplete: "off", spellcheck: false, enterKeyHint: "done",
  });
  input.setAttribute("aria-controls", list.id);

  /** @type {Suggestion<Value>[]} */
  let suggestions = [];
  /** @type {string | null} The text that they are for. */
  let suggestedFor = null;
  let active = -1;
  let wanted = open;

  /** @param {number} index */
  function activate(index) {
    active = index;
    for (const [i, option] of [...list.children].entries()) option.ariaSelected = String(i === index);
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Suggestion<Value>[]} found */
  function show(found) {
    suggestions = found;
    fill(list, ...found.map(({ value, text, detail, picture }, i) =>
      element("li", { id: `${list.id}-${i}`, role: "option", onclick: () => finish(() => pick(value)) },
        picture, element("bdi", {}, text), detail && element("small", {}, detail))));
    list.hidden = !found.length;
    input.ariaExpanded = String(!list.hidden);
    activate(enter || !found.length || !input.value.trim() ? -1 : 0);
  }

  const update = oneAtATime(async () => {
    const text = input.value;
    const found = await suggest(text.trim());
    if (!wanted || text !== input.value) return;
    suggestedFor = text;
    show(found);
  });

  function offer() {
    wanted = true;
    return update();
  }

  function dismiss() {
    if (open) return;
    wanted = false;
    suggestedFor = null;
    show([]);
  }

  /** @param {() => unknown} then */
  function finish(then) {
    dismiss();
    return then();
  }

  async function accept() {
    // What is listed may be for fewer letters than have been typed.
    if (!enter && active < 0 && input.value.trim() && suggestedFor !== input.value) await offer();
    const chosen = suggestions[active];
    if (chosen) await finish(() => pick(chosen.value));
    else await finish(() => enter?.(input.value.trim()));
  }

  input.oninput = () => {
    suggestedFor = null;
    activate(-1);
    return offer();
  };
  input.onclick = () => list.hidden && offer();
  input.onblur = dismiss;
  list.onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || input.readOnly) return;
    if (step && list.hidden) offer();
    else if (step) activate((Math.max(active, Math.min(-step, 0)) + step + suggestions.length) % suggestions.length);
    else if (event.key === "Enter") accept();
    else if (event.key === "Escape" && !open && !list.hidden) dismiss();
    else return;
    event.preventDefault();
  });
  if (open) offer();
  return { node: element("div.combobox", { className: open ? "open" : "" }, input, list), input, offer };
}
