// How a person or a stranger is shown, and how the user picks one.
import { get } from "./api.js";
import { combobox } from "./combobox.js";
import { ask } from "./dialogs.js";
import { element, portrait } from "./elements.js";
import { counted, span } from "./format.js";
import { icon } from "./icons.js";

/** @typedef {import("./elements.js").Child} Child */
/** @typedef {{name: string, subject?: undefined} | {subject: Subject, name?: undefined}} Who A new name, or not. */

const SUGGESTIONS = 6;
export const MAX_NAME = 200;

/**
 * Follows from the name, which is all that a camera knows, so a person has one colour everywhere.
 * @param {string | null} name
 */
export const tintOf = (name) =>
  (name === null ? null : [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1009, 0));

/** @type {(who: {name: string | null, picture: Picture}, alt?: string) => HTMLElement} */
export const face = ({ name, picture }, alt) => portrait(picture, name, tintOf(name), alt);

/** @param {Subject} subject */
export const extent = ({ files, seconds }) =>
  (files ? `${counted(files, "file")}${seconds ? ` · ${span(1000 * seconds)}` : ""}` : "In no file");

/** @param {string} id */
export const subjectLink = (id) => `#/subject/${id}`;

/**
 * People and then strangers whose label holds `text`.
 * @param {string} text
 * @param {{strangers?: boolean, except?: string[]}} options
 */
export async function suggestSubjects(text, { strangers = false, except = [] } = {}) {
  const query = { q: text, limit: SUGGESTIONS + except.length };
  /** @type {Listing<Subject>[]} */
  const pages = await Promise.all((strangers ? ["people", "strangers"] : ["people"]).map((kind) =>
    get("/subjects", { kind, ...query })));
  return pages
    .flatMap((page) => page.items.filter(({ id }) => !except.includes(id)).slice(0, SUGGESTIONS))
    .map((subject) => ({ value: subject, text: subject.label, detail: extent(subject), picture: face(subject) }));
}

/**
 * A field for a name, which completes those that are enrolled.
 * @param {string} label
 * @param {(name: string) => unknown} give
 */
export function nameField(label, give) {
  const field = combobox({
    label,
    placeholder: "Add a name",
    suggest: (text) => suggestSubjects(text),
    pick: (subject) => give(subject.label),
    enter: (text) => text && give(text),
  });
  Object.assign(field.input, { maxLength: MAX_NAME, autocapitalize: "words" });
  return field;
}

/**
 * Asks who is meant.
 * @param {string} title
 * @param {object} options
 * @param {boolean} [options.strangers] Whether they are offered too.
 * @param {boolean} [options.newNames] Whether a name that is not enrolled will do.
 * @param {string[]} [options.except]
 * @param {Child[]} [options.above]
 * @param {(close: () => void) => Child[]} [options.below]
 * @returns {Promise<Who | null>}
 */
export const askWho = (title, { strangers, newNames, except, above = [], below }) =>
  ask(title, (/** @type {(who: Who | null) => void} */ answer) => {
    /** @type {(text: string) => Promise<import("./combobox.js").Suggestion<Who>[]>} */
    async function suggest(text) {
      const known = (await suggestSubjects(text, { strangers, except })).map((it) =>
        ({ ...it, value: { subject: it.value } }));
      if (!newNames || !text || known.some((it) => it.text === text)) return known;
      const picture = element("span.face", {}, icon("plus"));
      return [{ value: { name: text }, text, detail: "New person", picture }, ...known];
    }
    const placeholder = newNames ? "Type a name" : "Find someone";
    const { node, input } = combobox({ label: "Name", placeholder, suggest, pick: answer, open: true });
    Object.assign(input, { maxLength: MAX_NAME, autocapitalize: "words", autofocus: true });
    return [...above, node, ...(below?.(() => answer(null)) ?? [])];
  });

/**
 * Asks for a person's name, enrolled or new.
 * @type {(title: string, ...above: Child[]) => Promise<string | undefined>}
 */
export async function askName(title, ...above) {
  const who = await askWho(title, { newNames: true, above });
  return who?.name ?? who?.subject?.label;
}
