// One visit, as a notice links to it: the whole picture, who it was, and their other visits.
import { get, hasCode } from "./api.js";
import { button, empty, linkButton } from "./controls.js";
import { element } from "./elements.js";
import { icon } from "./icons.js";
import { keyed } from "./lists.js";
import { status } from "./status.js";
import { face } from "./subjects.js";
import { oneAtATime } from "./timing.js";
import { actionsOnVisit, dayOf, detailOf, stayOf, steady, timeOf, visitList } from "./visits.js";

/** @param {Visit} visit */
function summary(visit) {
  const actions = actionsOnVisit(visit, () => location.replace("#/history"));
  return element("header.profile", {},
    face(visit),
    element("div", {},
      element("h1", {}, element("bdi", {}, visit.label)),
      element("p.hint", {},
        element("bdi", {}, detailOf(visit)), ` · ${dayOf(visit.arrived)}, ${timeOf(visit)} · `, stayOf(visit))),
    element("div.tools", {}, ...actions.map(({ text, run, icon: picture, danger }) =>
      button(text, run, { icon: picture, look: danger ? "danger" : text === "Name" ? "primary" : undefined }))));
}

/**
 * A better picture may come for as long as they stay.
 * @param {{id: number, left: number | null}} visit
 */
function sceneOf({ id, left }) {
  const image = element("img.scene", { src: `v1/visits/${id}/scene?left=${left}`, alt: "The visit’s best moment" });
  image.onerror = () => (image.hidden = true);
  return image;
}

/** @type {import("./router.js").MakeView} */
export function visitView(_, id) {
  /** @type {Visit | null} */
  let visit = null;
  const [top, scene] = [element("div"), element("div")];
  const [showSummary, showScene] = [keyed(top, summary), keyed(scene, sceneOf)];
  const others = visitList(() => ({ name: visit?.name, unknown: visit?.unknown }), () => "They have no visit");
  const theirs = element("section", {}, element("h2", {}, "All their visits"), others.node);
  const content = element("div.whose", { hidden: true }, top, scene, theirs);
  const gone = empty("history", "That visit is no longer here",
    ["It may have been erased or marked as no face, or be too old."], linkButton("History", "#/history"));
  gone.hidden = true;

  const load = oneAtATime(async () => {
    try {
      visit = /** @type {Visit} */ (await get(`/visits/${encodeURIComponent(id)}`));
      showSummary([steady(visit)]);
      if (status.history_days !== null) showScene([{ id: visit.id, left: visit.left }]);
    } catch (error) {
      if (!hasCode(error, 404) && !hasCode(error, 400)) throw error;
      visit = null;
    }
    content.hidden = !visit;
    gone.hidden = Boolean(visit);
    theirs.hidden = !visit?.name && !visit?.unknown;
  });

  const node = element("div", {}, element("a.back", { href: "#/history" }, icon("left"), "History"), content, gone);
  /** @type {(then: () => unknown) => () => Promise<void>} */
  const loadAnd = (then) => async () => {
    await load();
    if (!theirs.hidden) await then();
  };
  return { title: "Visit", node, refresh: loadAnd(others.refresh), tick: loadAnd(others.tick) };
}
