// How a person or a stranger is shown, and how the user picks one.
import { addressOf, get, hasCode } from "./api.js";
import { changesMade } from "./changes.js";
import { combobox } from "./combobox.js";
import { ask } from "./dialogs.js";
import { element, portrait } from "./elements.js";
import { counted, span } from "./format.js";
import { icon } from "./icons.js";
import { status } from "./status.js";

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
export const face = ({ name, picture }, alt) => portrait(addressOf(picture), name, tintOf(name), alt);

/** @param {Subject} subject */
export const extent = ({ files, seconds }) =>
  (files ? `${counted(files, "file")}${seconds ? ` · ${span(1000 * seconds)}` : ""}` :
    status.index ? "In no file" : "");

/** @param {string} id */
export const subjectLink = (id) => `#/subject/${id}`;

/** @type {(whom: string | number, limit: number) => Promise<{items: Subject[]}>} */
async function likeliest(whom, limit) {
  await changesMade(); // The last may have enrolled the one who is meant,
  return get(`/${typeof whom === "number" ? "visits" : "subjects"}/${whom}/likeliest`, { limit }).catch((error) => {
    if (!hasCode(error, 404)) throw error; // or named this stranger too.
    return { items: [] };
  });
}

/**
 * People and then strangers whose label holds `text`. Without any text, the people who are most `like` that stranger
 * or visit.
 * @param {string} text
 * @param {{strangers?: boolean, except?: string[], like?: string | number}} options
 */
export async function suggestSubjects(text, { strangers = false, except = [], like } = {}) {
  const limit = SUGGESTIONS + except.length;
  /** @type {{items: Subject[]}[]} */
  const pages = await Promise.all(like && !text ? [likeliest(like, limit)] :
    (strangers ? ["people", "strangers"] : ["people"]).map((kind) => get("/subjects", { kind, q: text, limit })));
  return pages
    .flatMap((page) => page.items.filter(({ id }) => !except.includes(id)).slice(0, SUGGESTIONS))
    .map((it) => ({ value: it, text: it.label, detail: it.files ? extent(it) : "", picture: face(it) }));
}

/**
 * A field for a stranger's name. It offers the likeliest at once, and completes the others.
 * @param {{id: string | number, label: string}} stranger
 * @param {(name: string) => unknown} give
 */
export function nameField(stranger, give) {
  const field = combobox({
    label: `Name ${stranger.label}`,
    placeholder: "Add a name",
    suggest: (text) => suggestSubjects(text, { like: stranger.id }),
    pick: (subject) => give(subject.label),
    enter: (text) => text && give(text),
  });
  Object.assign(field.input, { maxLength: MAX_NAME, autocapitalize: "words", onfocus: field.offer });
  return field;
}

/**
 * Asks who is meant.
 * @param {string} title
 * @param {object} options
 * @param {boolean} [options.strangers] Whether they are offered too.
 * @param {boolean} [options.newNames] Whether a name that is not enrolled will do.
 * @param {string[]} [options.except]
 * @param {string | number} [options.like] The stranger or visit in question, whose likeliest names are offered first.
 * @param {Child[]} [options.above]
 * @param {(close: () => void) => Child[]} [options.below]
 * @returns {Promise<Who | null>}
 */
export const askWho = (title, { strangers, newNames, except, like, above = [], below }) =>
  ask(title, (/** @type {(who: Who | null) => void} */ answer) => {
    /** @type {(text: string) => Promise<import("./combobox.js").Suggestion<Who>[]>} */
    async function suggest(text) {
      const known = (await suggestSubjects(text, { strangers, except, like })).map((it) =>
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
 * @type {(title: string, options?: Parameters<typeof askWho>[1]) => Promise<string | undefined>}
 */
export async function askName(title, options = {}) {
  const who = await askWho(title, { newNames: true, ...options });
  return who?.name ?? who?.subject?.label;
}
