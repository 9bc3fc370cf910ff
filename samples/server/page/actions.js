// What can be done to a person, a stranger or their faces. Each resolves to the change, or to null if none was made.
import { get, hasCode } from "./api.js";
import { change } from "./changes.js";
import { button } from "./controls.js";
import { ask, confirm } from "./dialogs.js";
import { element, portrait } from "./elements.js";
import { counted, number } from "./format.js";
import { enrolPhotos, pickPhotos } from "./photos.js";
import { MAX_NAME, askName, askWho, extent, face } from "./subjects.js";

/** @type {(subject: Subject, name: string) => Promise<Change>} */
export const giveName = (subject, name) => change("PUT", `/subjects/${subject.id}/name`, { name });

/** @type {(subject: Subject, other: Subject) => Promise<Change>} */
export const mergeInto = (subject, other) => change("POST", `/subjects/${subject.id}/merge`, { into: other.id });

/** @type {(picture: HTMLElement, title: string, detail: string) => HTMLElement} */
export const introduction = (picture, title, detail) =>
  element("div.introduction", {}, picture,
    element("div", {}, element("bdi", {}, title), element("p.hint", {}, detail)));

/** @param {Subject} subject */
async function rename(subject) {
  /** @type {string | null} */
  const name = await ask(`Rename ${subject.label}`, (answer) => {
    const input = element("input.field", {
      value: subject.label, ariaLabel: "Name", required: true, maxLength: MAX_NAME, autofocus: true,
    });
    input.onfocus = () => input.select();
    const submit = () => input.reportValidity() && answer(input.value.trim());
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault(); // Or the key would go on to press the button that opened the dialog.
      submit();
    });
    return [input, element("footer", {}, button("Rename", submit, { look: "primary" }))];
  });
  if (!name || name === subject.name) return null;
  try {
    return await giveName(subject, name);
  } catch (error) {
    if (!hasCode(error, 409)) throw error;
    /** @type {Listing<Subject>[]} */
    const pages = await Promise.all(["people", "hidden"].map((kind) => get("/subjects", { kind, q: name })));
    const folded = name.normalize().toLowerCase();
    const other = pages.flatMap((page) => page.items).find((it) => it.name?.toLowerCase() === folded);
    if (!other) throw error;
    const consequence = `If they are one person, ${subject.label}’s photos and faces go to ${other.label}.`;
    const agreed = await confirm(`${other.label} is enrolled already`, consequence, "Merge", "primary");
    return agreed ? mergeInto(subject, other) : null;
  }
}

/** @param {Subject} subject */
async function merge(subject) {
  const above = [introduction(face(subject), subject.label, extent(subject))];
  const who = await askWho("Who is the same person?", { strangers: true, except: [subject.id], above });
  return who?.subject ? mergeInto(subject, who.subject) : null;
}

/** @param {Subject} subject */
async function forget(subject) {
  /** @type {Traces} */
  const { templates, stores } = await get(`/subjects/${subject.id}/traces`);
  const amounts = stores.filter((store) => store.faces > 0).map(({ file, history, faces, files }) =>
    `${history ? counted(faces, "visit") : `${counted(faces, "face")} of ${counted(files, "file")}`} from ${
      file?.split("/").pop() ?? "the latest visits"}`);
  if (subject.name !== null) amounts.unshift(`their name and ${counted(templates, "template")} from the gallery`);
  const missed = stores.filter((store) => store.problem).map((store) => ` Out of reach: ${store.file}.`);
  const doubtful = stores.reduce((sum, store) => sum + store.maybe, 0);
  if (doubtful > 0) missed.push(` ${counted(doubtful, "stranger")} may be them too, and will stay unless confirmed.`);
  const consequence = `This erases ${new Intl.ListFormat("en-GB").format(amounts)}.${missed.join("")} Your photos ` +
    "and videos stay. It cannot be undone, and neither can any change before it.";
  const agreed = await confirm(`Forget ${subject.label}?`, consequence, "Forget", "danger");
  return agreed ? change("DELETE", `/subjects/${subject.id}`) : null;
}

/**
 * @param {Subject} subject
 * @param {(made: Change | null) => unknown} [then] After a change that may have put an end to the subject.
 * @returns {import("./dialogs.js").Action[]}
 */
export function actionsOn(subject, then) {
  const { id, name, hidden } = subject;
  const toggle = () => setHidden([id], !hidden);
  /** @type {import("./dialogs.js").Action[]} */
  const ofPeople = name === null ? [] : [
    { text: "Add photos", icon: "photo", run: () => pickPhotos((files) => enrolPhotos(files, name)) },
    { text: "Rename", icon: "rename", run: () => rename(subject).then(then) },
  ];
  return [
    ...ofPeople,
    { text: "Merge", icon: "merge", run: () => merge(subject).then(then) },
    { text: hidden ? "Show again" : "Hide", icon: hidden ? "show" : "hide", run: toggle },
    { text: "Forget", icon: "trash", danger: true, run: () => forget(subject).then(then) },
  ];
}

/** @param {string[]} subjects The ids of strangers. */
export async function nameStrangers(subjects) {
  const name = await askName(subjects.length === 1 ? "Who is this?" : `Who are these ${number(subjects.length)}?`);
  return name ? change("POST", "/selection/name", { subjects, name }) : null;
}

/** @param {string[]} subjects The ids of strangers, who all become the first. */
export const mergeStrangers = (subjects) => change("POST", "/selection/merge", { subjects, into: subjects[0] });

/** @type {(subjects: string[], hidden: boolean) => Promise<Change>} */
export const setHidden = (subjects, hidden) => change("POST", "/selection/hidden", { subjects, hidden });

/** @param {number} id A face's. */
export const chooseCover = (id) => change("POST", `/faces/${id}/cover`);

/** @param {number[]} faces */
export const rejectFaces = (faces) => change("POST", "/faces/reject", { faces });

/** @param {number[]} faces */
export const dismissFaces = (faces) => change("POST", "/faces/dismiss", { faces });

/** @type {(faces: number[], who: import("./subjects.js").Who) => Promise<Change>} */
export const giveFaces = (faces, { name, subject }) =>
  change("POST", "/faces/move", { faces, name, subject: subject?.id });

/** @type {(faces: number[], from?: Subject) => Promise<Change | null>} */
export async function moveFaces(faces, from = undefined) {
  const options = { strangers: true, newNames: true, except: from && [from.id] };
  const who = await askWho(`Move ${counted(faces.length, "face")} to…`, options);
  return who && giveFaces(faces, who);
}

/**
 * Names or corrects one face, which `subject` has now. It is seen at `time` in a video, or has a `tag` in a photo.
 * @type {(id: number, subject: Subject, more?: {time?: number, tag?: string}) => Promise<Change | null>}
 */
export async function nameFace(id, subject, { time, tag } = {}) {
  const isStranger = subject.name === null;
  const wholeGroup = element("input", { type: "checkbox", checked: isStranger });
  const picture = portrait(`v1/faces/${id}/cover`, subject.name, null);
  /** @type {((faces: number[]) => Promise<Change>) | undefined} */
  let correction;
  const who = await askWho("Who is this?", {
    newNames: true,
    except: [subject.id],
    like: isStranger ? subject.id : undefined,
    above: [
      introduction(picture, subject.label, extent(subject)),
      isStranger && subject.faces > 1 &&
        element("label.option", {}, wholeGroup, `Name all ${counted(subject.faces, "face")} of ${subject.label}`),
    ],
    below: (close) => {
      const correct = (/** @type {typeof correction} */ how) => () => {
        correction = how;
        close();
      };
      return [element("footer", {},
        (!isStranger || subject.faces > 1) && button(`Not ${subject.label}`, correct(rejectFaces)),
        button("Not a face", correct(dismissFaces)),
        time !== undefined && button("Split here", correct(() => change("POST", `/faces/${id}/split`, { time }))),
        tag && button(`Accept ${tag}`, correct((faces) => giveFaces(faces, { name: tag })), { look: "primary" }),
        !isStranger && button("Use as cover", correct(() => chooseCover(id))))];
    },
  });
  if (!who) return correction?.([id]) ?? null;
  if (!wholeGroup.checked) return giveFaces([id], who);
  return who.subject ? mergeInto(subject, who.subject) : giveName(subject, who.name);
}

/**
 * Asks who is in a box that has no face yet.
 * @type {(file: IndexedFile, box: Box, time: number, tag?: string) => Promise<Change | null>}
 */
export async function addFace(file, box, time, tag = undefined) {
  /** @type {{name?: string} | undefined} */
  let other;
  const who = await askWho("Who is this?", {
    newNames: true,
    below: (close) => {
      const choose = (/** @type {typeof other} */ choice) => () => {
        other = choice;
        close();
      };
      return [element("footer", {},
        button("A stranger", choose({})),
        tag && button(`Accept ${tag}`, choose({ name: tag }), { look: "primary" }))];
    },
  });
  const chosen = who ? { name: who.name ?? who.subject.label } : other;
  return chosen ? change("POST", `/files/${file.id}/faces`, { box, time, ...chosen }) : null;
}
