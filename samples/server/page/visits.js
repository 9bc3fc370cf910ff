// A visit to a camera: how it is listed, named, corrected and erased.
import { introduction } from "./actions.js";
import { get, send } from "./api.js";
import { change, inTurn } from "./changes.js";
import { button, empty } from "./controls.js";
import { confirm, menuButton } from "./dialogs.js";
import { element } from "./elements.js";
import { span } from "./format.js";
import { keyed, pager } from "./lists.js";
import { askName, face } from "./subjects.js";
import { toast } from "./toasts.js";

const REFRESH_TICKS = 3; // All that a list shows is read again, which can be a lot.
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat("en-GB", { weekday: "long", day: "numeric", month: "long", year: "numeric" });

/** @param {number} time Unix time. */
export function dayOf(time) {
  const [day, today, yesterday] = [new Date(1000 * time), new Date(), new Date()];
  yesterday.setDate(today.getDate() - 1);
  if (day.toDateString() === today.toDateString()) return "Today";
  return day.toDateString() === yesterday.toDateString() ? "Yesterday" : calendar.format(day);
}

/** @param {Visit} visit */
export const timeOf = ({ arrived }) => clock.format(1000 * arrived);

/** @param {Visit} visit */
export const stayOf = ({ arrived, left }) =>
  (left === null ? element("span.here", {}, "Here now") : span(1000 * (left - arrived)));

/**
 * Its camera, and what is in doubt.
 * @param {Visit} visit
 */
export const detailOf = ({ camera, maybe, unclear }) =>
  [maybe !== null && `Maybe ${maybe}`, unclear && "Unclear", camera].filter(Boolean).join(" · ");

/**
 * What can be said of a visit other than a name.
 * @param {Visit} visit
 * @returns {import("./dialogs.js").Action[]}
 */
function denialsOf({ id, name, maybe }) {
  const deny = (/** @type {string} */ how) => () => change("POST", `/visits/${id}/${how}`);
  /** @type {import("./dialogs.js").Action[]} */
  const all = [
    { text: "Not this person", icon: "close", run: deny("reject") },
    { text: "Not a face", icon: "hide", run: deny("dismiss") },
  ];
  return all.slice(name === null && maybe === null ? 1 : 0);
}

/** @param {number} id */
export async function nameVisit(id) {
  /** @type {Visit} */
  const visit = await get(`/visits/${id}`);
  /** @type {(() => unknown) | undefined} */
  let denial;
  const name = await askName("Who is this?", {
    like: id,
    above: [introduction(face(visit), visit.label, detailOf(visit))],
    below: (close) => [element("footer", {}, ...denialsOf(visit).map(({ text, run }) => button(text, () => {
      denial = run;
      close();
    })))],
  });
  await (name ? change("PUT", `/visits/${id}/name`, { name }) : denial?.());
}

/** @param {Visit} visit */
async function erase(visit) {
  const consequence = "The visit and its face are erased. This cannot be undone.";
  if (!(await confirm(`Erase this visit of ${visit.label}?`, consequence, "Erase", "danger"))) return false;
  await inTurn(() => send("DELETE", `/visits/${visit.id}`));
  toast("Erased the visit");
  return true;
}

/**
 * A visit without its score, which changes all the time and is not shown.
 * @param {Visit} visit
 */
export const steady = (visit) => ({ ...visit, score: 0 });

/**
 * @param {Visit} visit
 * @param {() => unknown} onErased
 * @returns {import("./dialogs.js").Action[]}
 */
export const actionsOnVisit = (visit, onErased) => [
  { text: visit.name === null ? "Name" : "Correct the name", icon: "rename", run: () => nameVisit(visit.id) },
  ...denialsOf(visit),
  { text: "Erase this visit", icon: "trash", danger: true, run: async () => (await erase(visit)) && onErased() },
];

/**
 * @param {Visit & {day?: string}} visit The day is said if it is given.
 * @param {() => unknown} onErased
 */
export function visitRow(visit, onErased) {
  const { id, name, label, day } = visit;
  return element("div.visit", {},
    element("a", { href: `#/visit/${id}` },
      face(visit),
      element("span.caption", {},
        element("bdi", {}, label),
        element("small", {}, `${day ? `${day}, ` : ""}${timeOf(visit)} · `, stayOf(visit)),
        element("small", {}, element("bdi", {}, detailOf(visit))))),
    name === null && element("button.invitation", { ariaLabel: `Name ${label}`, onclick: () => nameVisit(id) }, "Name"),
    menuButton(label, () => actionsOnVisit(visit, onErased)));
}

/** @param {Visit[]} visits */
const withDays = (visits) =>
  visits.flatMap((visit, i) => {
    const day = dayOf(visit.arrived);
    return i && day === dayOf(visits[i - 1].arrived) ? [steady(visit)] : [{ id: day }, steady(visit)];
  });

/**
 * Visits, day by day.
 * @param {() => import("./api.js").Query} query
 * @param {() => string} whyNone
 */
export function visitList(query, whyNone) {
  const [rows, nothing] = [element("div.visits.days"), element("div")];
  /** @type {(rows: ReturnType<typeof withDays>) => void} */
  const show = keyed(rows, (row) => ("label" in row ? visitRow(row, list.refresh) : element("h2", {}, row.id)));
  const showNothing = keyed(nothing, ({ id }) => empty("history", String(id), []));
  const list = pager({
    size: 60,
    endless: true,
    load: (page) => get("/visits", { ...query(), ...page }),
    show: (/** @type {Visit[]} */ visits) => {
      show(withDays(visits));
      showNothing(visits.length ? [] : [{ id: whyNone() }]);
    },
  });
  let ticks = 0;
  const tick = () => ++ticks % REFRESH_TICKS || list.refresh();
  return { ...list, tick, node: element("div", {}, rows, list.more, nothing) };
}
