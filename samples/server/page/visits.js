// A visit to a camera: how it is shown, named and erased.
import { introduction } from "./actions.js";
import { send } from "./api.js";
import { change, inTurn } from "./changes.js";
import { confirm, menuButton } from "./dialogs.js";
import { element } from "./elements.js";
import { span } from "./format.js";
import { askName, face } from "./subjects.js";
import { toast } from "./toasts.js";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat("en-GB", { weekday: "long", day: "numeric", month: "long", year: "numeric" });

/** @param {number} time Unix time. */
export function dayOf(time) {
  const [day, today, yesterday] = [new Date(1000 * time), new Date(), new Date()];
  yesterday.setDate(today.getDate() - 1);
  if (day.toDateString() === today.toDateString()) return "Today";
  return day.toDateString() === yesterday.toDateString() ? "Yesterday" : calendar.format(day);
}

/** @param {Pick<Visit, "id" | "name" | "label" | "camera" | "picture">} visit */
export async function nameVisitor(visit) {
  const name = await askName("Who is this?", introduction(face(visit), visit.label, visit.camera));
  if (name) await change("PUT", `/visits/${visit.id}/name`, { name });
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
 * @param {Visit & {day?: string}} visit The day is said if it is given.
 * @param {() => unknown} onErased
 */
export function visitRow(visit, onErased) {
  const { name, maybe, label, camera, arrived, left, day } = visit;
  const when = `${day ? `${day}, ` : ""}${clock.format(1000 * arrived)}`;
  return element("div.visit", {},
    element("button", { title: name === null ? "Name them" : "Correct the name", onclick: () => nameVisitor(visit) },
      face(visit),
      element("span.caption", {},
        element("bdi", {}, maybe === null ? label : `${label}, maybe ${maybe}`),
        element("small", {}, `${when} · `,
          left === null ? element("span.here", {}, "Here now") : span(1000 * (left - arrived))),
        element("small", {}, element("bdi", {}, camera))),
      name === null && element("span.invitation", {}, "Name")),
    menuButton(label, () => [
      { text: name === null ? "Name" : "Correct the name", icon: "rename", run: () => nameVisitor(visit) },
      { text: "Erase this visit", icon: "trash", danger: true, run: async () => (await erase(visit)) && onErased() },
    ]));
}
