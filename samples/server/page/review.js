// Review: one question at a time, answered from the keyboard.
import { giveFaces, giveName, mergeInto } from "./actions.js";
import { noIndex } from "./add-folder.js";
import { get } from "./api.js";
import { change, undo } from "./changes.js";
import { button, empty, linkButton, setText } from "./controls.js";
import { element, fill } from "./elements.js";
import { openFaces, whereSeen } from "./face-grid.js";
import { counted } from "./format.js";
import { status } from "./status.js";
import { askWho, extent, face, subjectLink } from "./subjects.js";
import { oneAtATime, sleep } from "./timing.js";

const TIME_TO_SEE = 350; // A key that comes sooner after the pictures was meant for the question before.
const PICTURES = 4; // On each side.
const PAGE = 100; // Of questions, among which one that is not skipped is looked for.

/** @type {(pictures: HTMLElement[], subject: Subject | null, otherwise?: string) => HTMLElement} */
const side = (pictures, subject, otherwise) =>
  element("figure.side", {},
    element("div.pictures", {}, ...pictures.slice(0, PICTURES)),
    element("figcaption", {},
      subject ? element("a", { href: subjectLink(subject.id) }, element("bdi", {}, subject.label)) :
        element("b", {}, "One face"),
      element("small", {}, subject ? extent(subject) : otherwise)));

/** @param {Question} question */
function sides({ subject, faces, other, other_pictures: pictures }) {
  const asked = faces.map((it, i) =>
    element("button", { title: `Open ${whereSeen(it)}`, onclick: () => openFaces(faces, i) },
      face({ name: null, picture: it.picture }, `The face in ${whereSeen(it)}`)));
  const known = (pictures.length ? pictures : [other.picture]).map((picture) =>
    face({ name: other.name, picture }, other.label));
  return [side(asked, subject, faces[0] && whereSeen(faces[0])), side(known, other)];
}

/** @param {Question} question */
async function askWhoInstead({ subject, faces, other }) {
  const who = await askWho("Who is it?", { newNames: true, except: [other.id], like: subject?.id });
  if (!who) return null;
  if (!subject) return giveFaces([faces[0].id], who);
  return who.subject ? mergeInto(subject, who.subject) : giveName(subject, who.name);
}

/** @type {import("./router.js").MakeView} */
export function reviewView() {
  if (!status.index) return { title: "Review", node: noIndex(), refresh: async () => {} };

  /** @type {Question | undefined} */
  let question;
  let seen = false;
  let turns = 0;
  /** @type {{id: string, skipped: boolean, change: number | null}[]} What the user has done, in order. */
  let steps = [];
  /** @type {string | undefined} The question to go back to. */
  let undone;

  /** @param {boolean} value */
  function setSeen(value) {
    seen = value;
    for (const each of [no, skip, yes, instead]) each.ariaDisabled = String(!seen);
    return ++turns;
  }

  /** @param {Question | undefined} next */
  async function show(next) {
    const turn = setSeen(false);
    const isNew = next?.id !== question?.id;
    question = next;
    if (!next) return;
    if (isNew) {
      fill(title, ...(next.other.name === null ? ["Same person?"] :
        ["Is this ", element("bdi", {}, next.other.label), "?"]));
      fill(pair, ...sides(next));
    }
    await Promise.allSettled([...pair.querySelectorAll("img")].map((image) =>
      Object.assign(image, { loading: "eager" }).decode()));
    await sleep(TIME_TO_SEE);
    if (turn === turns) setSeen(true);
  }

  const refresh = oneAtATime(async () => {
    const skipped = new Set(steps.filter((step) => step.skipped).map((step) => step.id));
    /** @type {Question[]} */
    let open = [];
    let total = 1;
    const { total: doubts } = await get("/doubts", { limit: 1 });
    for (let offset = 0; !open.length && offset < total; offset += PAGE) {
      /** @type {Listing<Question>} */
      const page = await get("/questions", { offset, limit: PAGE });
      total = page.total;
      open = page.items.filter(({ id }) => !skipped.has(id));
    }
    // The question on the screen stays for as long as it stands, even if a better one has come.
    const next = open.find(({ id }) => id === undone) ?? open.find(({ id }) => id === question?.id) ?? open[0];
    undone = undefined;
    if (next?.id !== question?.id) show(next);
    asking.hidden = !next;
    setText(left, `${counted(Math.max(total - skipped.size, 1), "question")} left, the most useful first`);
    fill(end, !next && ending(total));
    many.hidden = doubts < 2;
    setText(many.children[1], `Settle ${counted(doubts, "doubtful stranger")} at once`);
  });

  /** @param {number} skipped */
  function ending(skipped) {
    const again = () => {
      steps = steps.filter((step) => !step.skipped);
      return refresh();
    };
    if (!skipped) return empty("check", "Nothing to review", ["Questions come up as you add folders and name people."]);
    return empty("check", "That was the last", [`You skipped ${counted(skipped, "question")}.`],
      button("Ask again", again));
  }

  /** @param {((asked: Question) => Promise<Change | null>) | null} how Null skips. */
  async function answer(how) {
    if (!seen || !question) return;
    const { id } = question;
    setSeen(false);
    try {
      const made = await how?.(question);
      if (made || !how) steps.push({ id, skipped: !how, change: made?.id ?? null });
      await refresh();
    } finally {
      if (question?.id === id) show(question);
    }
  }

  async function back() {
    const step = steps.pop();
    if (!step) return;
    setSeen(false);
    try {
      if (step.change !== null) await undo(step.change);
      undone = step.id;
      await refresh();
    } finally {
      show(question);
    }
  }

  /** @type {(text: string, keys: string[], run: () => unknown, look?: "primary" | "quiet") => HTMLButtonElement} */
  function control(text, keys, run, look = undefined) {
    const node = button(text, run, { look });
    node.append(element("span.keys", { ariaHidden: "true" }, ...keys.map((key) => element("kbd", {}, key))));
    node.ariaKeyShortcuts = keys[0];
    return node;
  }
  const say = (/** @type {boolean} */ same) => answer(({ id }) => change("PUT", `/questions/${id}`, { same }));
  const no = control("No", ["N", "←"], () => say(false));
  const yes = control("Yes", ["Y", "→"], () => say(true), "primary");
  const instead = control("Someone else…", ["E"], () => answer(askWhoInstead), "quiet");
  const many = Object.assign(linkButton("", "#/doubts", "check"), { hidden: true });
  const skip = control("Skip", ["S", "↓"], () => answer(null), "quiet");
  const takeBack = control("Undo", ["U", "↑"], back, "quiet");
  /** @type {Record<string, HTMLButtonElement>} */
  const keys = {
    n: no, arrowleft: no, y: yes, arrowright: yes, s: skip, arrowdown: skip, u: takeBack, arrowup: takeBack,
    e: instead,
  };

  const [title, left, pair] = [element("h1", { ariaLive: "polite" }), element("p.hint"), element("div.pair")];
  const asking = element("div.review", { hidden: true },
    title, left, many, pair, element("div.answers", {}, takeBack, no, yes, instead, skip));
  const end = element("div");
  return {
    title: "Review",
    node: element("div", {}, asking, end),
    refresh,
    onkey(event) {
      const pressed = keys[event.key.toLowerCase()];
      if (!pressed) return;
      event.preventDefault();
      if (!event.repeat) pressed.click();
    },
  };
}
