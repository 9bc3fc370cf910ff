// The strangers who may be someone enrolled, as a grid in which many are confirmed or declined at once.
import { nameStrangers } from "./actions.js";
import { get } from "./api.js";
import { change } from "./changes.js";
import { empty, heading, linkButton, sectionHeading } from "./controls.js";
import { element } from "./elements.js";
import { openButton, whereSeen } from "./face-grid.js";
import { counted } from "./format.js";
import { keyed, pager } from "./lists.js";
import { selection } from "./selection.js";
import { face, subjectLink } from "./subjects.js";

/** @type {(yes: string[], no: string[]) => Promise<Change>} */
const settle = (yes, no) => change("POST", "/doubts", { yes, no });

/** @param {string} [person] An id. Without it, everyone's are shown, each person's after their cover. */
export function doubtGrid(person) {
  /** @type {Question[]} */
  let questions = [];
  const node = element("section", { id: "doubts", hidden: true });
  const ticks = selection(node, () => questions.map((it) => it.id));
  const strangersOf = (/** @type {string[]} */ ids) =>
    questions.flatMap((it) => (ids.includes(it.id) && it.subject ? it.subject.id : []));
  ticks.action("Confirm", (yes) => settle(yes, []));
  ticks.action("Confirm, decline the rest", settle, (_, rest) => rest.length > 0);
  ticks.action("Decline", (no) => settle([], no));
  ticks.action("Someone else…", (ids) => nameStrangers(strangersOf(ids)));

  /** @param {Question} question */
  function tile({ id, subject, faces, other }) {
    const more = subject && subject.faces > 1 && counted(subject.faces, "face");
    return element("div.tile", { title: faces.map(whereSeen).join("\n") },
      element("div.pictures", {}, ...faces.map((it) => face({ name: null, picture: it.picture }))),
      ticks.box(id, `${subject?.label} is ${other.label}`),
      more && element("small", {}, more),
      faces[0] && openButton(faces[0], () => faces));
  }

  /** @param {{id: string, other: Subject, asked: Question[]}} group */
  const row = ({ other, asked }) =>
    element("div.candidates", {},
      element("a.tile", { href: subjectLink(other.id) }, face(other), element("bdi", {}, other.label)),
      ...asked.map(tile));

  const list = element(person ? "div.tiles" : "div.rows");
  const [showTiles, showRows] = [keyed(list, tile), keyed(list, row)];
  const pages = pager({
    size: 60,
    load: (page) => get("/doubts", { person, ...page }),
    show: (/** @type {Question[]} */ items) => {
      questions = items;
      const people = [...new Map(items.map(({ other }) => [other.id, other])).values()];
      const about = (/** @type {Subject} */ other) => items.filter((it) => it.other.id === other.id);
      if (person) showTiles(items);
      else showRows(people.map((other) => ({ id: other.id, other, asked: about(other) })));
      ticks.update();
      node.hidden = !items.length;
    },
  });
  const hint = `Tick those that are ${person ? "them" : "the person beside them"}, or select all and untick the rest.`;
  node.append(...sectionHeading([person ? "Maybe them too" : "Doubtful faces"], hint, ticks.allButton()),
    ticks.bar, list, pages.more);
  return { node, refresh: pages.refresh };
}

/** @type {import("./router.js").MakeView} */
export function doubtsView() {
  const grid = doubtGrid();
  const none = empty("check", "No face is doubtful", ["More come up as you add folders and name people."]);
  none.hidden = true;
  const node = element("div", {},
    heading("Review", "Many at once", linkButton("One by one", "#/review", "review")), grid.node, none);
  return { title: "Review", node, refresh: () => grid.refresh().then(() => (none.hidden = !grid.node.hidden)) };
}
