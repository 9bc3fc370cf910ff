// Cameras: each live picture, who is in it, and the latest visits.
import { get } from "./api.js";
import { code, empty, heading, iconButton, setText } from "./controls.js";
import { element } from "./elements.js";
import { counted } from "./format.js";
import { keyed } from "./lists.js";
import { livePicture } from "./live-picture.js";
import { status } from "./status.js";
import { face } from "./subjects.js";
import { oneAtATime } from "./timing.js";
import { dayOf, nameVisit, steady, visitRow } from "./visits.js";
import { zoneEditor } from "./zones.js";

const RECENT_VISITS = 12;
const STATES = {
  connecting: "Connecting",
  running: "Live",
  stalled: "No picture",
  retrying: "Reconnecting",
  ended: "Ended",
};

/** @param {Visit} visit */
const visitorChip = (visit) =>
  element("button.chip", { onclick: () => nameVisit(visit.id) }, face(visit), element("bdi", {}, visit.label));

/**
 * @param {Camera} first
 * @param {() => unknown} onchange
 */
function cameraCard(first, onchange) {
  const zones = zoneEditor(first, onchange);
  const picture = livePicture(first, zones.layer);
  const [state, rate, problem] = [element("span.state"), element("small"), element("p.damage")];
  const present = element("div.chips", { role: "group", ariaLabel: `Who is at ${first.name}` });
  const showPresent = keyed(present, visitorChip);
  const nobody = element("p.hint", {}, "Nobody is here.");
  const enlarge = iconButton("enlarge", `Enlarge ${first.name}`, () =>
    (enlarge.ariaPressed = String(node.classList.toggle("enlarged"))));
  const node = element("article.camera", {},
    element("header", {}, element("h3", {}, element("bdi", {}, first.name)), state, rate, enlarge),
    element("div.stage", {}, picture.node),
    element("footer", {}, element("div.zoning", {}, zones.hint, zones.opener), problem, present, nobody));

  /** @param {Camera} camera */
  function update(camera) {
    const running = camera.state === "running";
    node.dataset.state = camera.state;
    setText(state, STATES[camera.state]);
    setText(rate, running && camera.fps ? `${Math.round(camera.fps)} fps` : "");
    setText(problem, camera.problem ?? "");
    problem.hidden = !camera.problem;
    showPresent(camera.present.map(steady));
    nobody.hidden = camera.present.length > 0 || !running;
    zones.update(camera);
    picture.watch();
  }
  return { node, update };
}

/** @type {import("./router.js").MakeView} */
export function camerasView() {
  const title = "Cameras";
  if (!status.cameras) {
    const advice = ["Give their addresses on the command line, as in ", code("l1face serve rtsp://…"), "."];
    return { title, node: empty("camera", "There are no cameras", advice), refresh: async () => {} };
  }

  /** @type {Map<number, ReturnType<typeof cameraCard>>} */
  const cards = new Map();
  const [about, wall, recent] = [element("span"), element("div.wall"), element("div.visits")];
  const showCards = keyed(wall, (/** @type {Camera} */ camera) => {
    const card = cameraCard(camera, refresh);
    cards.set(camera.id, card);
    return card.node;
  });
  const showRecent = keyed(recent, (/** @type {Visit} */ visit) => visitRow(visit, refresh));
  const none = element("p.hint", { hidden: true }, "Nobody has come by yet.");

  /** @type {() => Promise<void>} */
  const refresh = oneAtATime(async () => {
    /** @type {[{items: Camera[]}, Listing<Visit>]} */
    const [cameras, visits] = await Promise.all([get("/cameras"), get("/visits", { limit: RECENT_VISITS })]);
    // A card is made anew only for another camera, since it holds the picture.
    showCards(cameras.items.map(({ id, name }) =>
      ({ id, name, state: "connecting", problem: null, fps: 0, zones: [], drawn_zones: [], present: [] })));
    for (const camera of cameras.items) cards.get(camera.id)?.update(camera);
    const here = cameras.items.reduce((sum, camera) => sum + camera.present.length, 0);
    setText(about, `${here ? `${counted(here, "person is", "people are")} here` : "Nobody is here"}. ` +
      "Click a face to name it.");
    showRecent(visits.items.map((visit) => {
      const day = dayOf(visit.arrived);
      return { ...steady(visit), day: day === "Today" ? "" : day };
    }));
    none.hidden = visits.total > 0;
  });

  const node = element("div", {},
    heading(title, about),
    element("div.watch", {},
      wall,
      element("section", { id: "recent" },
        element("header", {}, element("h2", {}, "Recent visits"), element("a", { href: "#/history" }, "See all")),
        recent, none)));
  return { title, node, refresh, tick: refresh };
}
