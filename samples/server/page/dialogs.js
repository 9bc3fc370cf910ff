// Modal dialogs: a question, a menu, and the frame that the others use.
import { button, iconButton } from "./controls.js";
import { element } from "./elements.js";
import { keepToastsOnTop } from "./toasts.js";

/** @typedef {import("./elements.js").Child} Child */
/** @typedef {{text: string, icon: import("./icons.js").Icon, run: () => unknown, danger?: boolean}} Action */

/**
 * Shows `dialog` until it closes, which Escape and a click outside it do too.
 * @param {HTMLDialogElement} dialog
 * @returns {Promise<void>}
 */
export function showModal(dialog) {
  let pressedOutside = false; // A drag that only ends outside, as in selecting text, closes nothing.
  dialog.addEventListener("pointerdown", (event) => (pressedOutside = event.target === dialog));
  dialog.addEventListener("click", (event) => pressedOutside && event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  keepToastsOnTop();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      keepToastsOnTop();
      resolve();
    });
  });
}

/**
 * Resolves to the answer, or to null if the user gives none.
 * @template Answer
 * @param {string} title
 * @param {(answer: (value: Answer) => void) => Child[]} content
 * @returns {Promise<Answer | null>}
 */
export async function ask(title, content) {
  /** @type {Answer | null} */
  let answer = null;
  const give = (/** @type {Answer} */ value) => {
    answer = value;
    dialog.close();
  };
  const closer = iconButton("close", "Close", () => dialog.close());
  const body = element("div.body", {}, element("header", {}, element("h2", {}, title), closer), ...content(give));
  const dialog = element("dialog.sheet", { ariaLabel: title }, body);
  await showModal(dialog);
  return answer;
}

/**
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @param {"primary" | "danger"} look
 * @returns {Promise<boolean | null>}
 */
export const confirm = (title, consequence, verb, look) =>
  ask(title, (answer) => {
    const [no, yes] = [button("Cancel", () => answer(false)), button(verb, () => answer(true), { look })];
    (look === "danger" ? no : yes).autofocus = true;
    return [element("p", {}, consequence), element("footer", {}, no, yes)];
  });

/**
 * A button that opens a menu: next to it on a desktop, and from the foot of a phone.
 * @param {string} label Whose actions they are.
 * @param {() => Action[]} actions
 */
export function menuButton(label, actions) {
  const opener = iconButton("more", `Actions for ${label}`, async () => {
    /** @type {Action | undefined} */
    let chosen;
    const entries = actions().map((action) => {
      const choose = () => {
        chosen = action;
        menu.close();
      };
      return button(action.text, choose, { icon: action.icon, look: action.danger ? "danger" : undefined });
    });
    const menu = element("dialog.menu", { ariaLabel: opener.title },
      element("div.body", {}, element("h2", {}, element("bdi", {}, label)), ...entries));
    menu.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      entries.at((entries.findIndex((it) => it === event.target) + step) % entries.length)?.focus();
    });
    const closed = showModal(menu);
    const { right, bottom } = opener.getBoundingClientRect();
    menu.style.setProperty("--left", `${Math.max(right - menu.offsetWidth, 8)}px`);
    menu.style.setProperty("--top", `${Math.min(bottom + 4, innerHeight - menu.offsetHeight - 8)}px`);
    await closed;
    await chosen?.run();
  });
  opener.ariaHasPopup = "dialog";
  return opener;
}
