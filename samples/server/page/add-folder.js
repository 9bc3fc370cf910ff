// Add a folder: one of those that the command line allows, or any within them.
import { get, send } from "./api.js";
import { button, code, empty, heading, linkButton, segments, setText } from "./controls.js";
import { element, fill, paged } from "./elements.js";
import { folderName } from "./format.js";
import { icon } from "./icons.js";
import { keyed } from "./lists.js";
import { outcome, scanProgress } from "./scan.js";
import { poll, status } from "./status.js";

const PRESETS = {
  full: "Looks at every frame of a video, and finds the most.",
  fast: "Looks at five frames a second. It can miss a brief appearance.",
};

/** What stands in for a view that needs an index. */
export const noIndex = () =>
  empty("folder", "There is no archive", ["Start ", code("l1face serve"), " with ", code("--index FILE"),
    " to see who is in your photos and videos."]);

/** @param {Scan} scan */
function report(scan) {
  const problems = element("div");
  const node = element("div", {},
    element("div.outcome", {}, element("h3", {}, outcome(scan)), linkButton("See who is there", "#/people", "people")),
    problems);
  paged(problems, scan.problems, 10, (text) => element("p.problem", {}, element("bdi", {}, text)));
  return node;
}

/** @type {import("./router.js").MakeView} */
export function addFolderView() {
  const title = "Add a folder";
  if (!status.index || !status.places) {
    const advice = ["Name one on the command line, as in ", code("l1face serve ~/Pictures --index FILE"), "."];
    const node = status.index ? empty("folder", "No folder may be added", advice) : noIndex();
    return { title, node, refresh: async () => {} };
  }

  /** @type {Place[]} From one of the command line's folders down to the open one. */
  let trail = [];
  let preset = "full";
  let opened = 0;
  /** @type {Followed[]} */
  let followed = [];
  const aboutFollowed = element("p.hint", { id: "followed" });
  const unfollow = button("Stop keeping up", () => send("DELETE", `/followed/${trail.at(-1)?.id}`).then(refresh));
  const crumbs = element("nav.crumbs", { ariaLabel: "The open folder", tabIndex: -1 });
  const list = element("div.folders");
  const aboutPreset = element("p.hint", {}, PRESETS.full);
  const add = button("Add this folder", start, { icon: "plus", look: "primary" });
  const progress = scanProgress();
  const last = element("div");
  const showLast = keyed(last, (/** @type {Scan & {id: string}} */ scan) => report(scan));
  const state = element("section.panel", { hidden: true }, progress.node, last);

  /** @type {(wanted: Place[]) => Promise<void>} */
  async function open(wanted) {
    const turn = ++opened;
    /** @type {{items: Place[]}} */
    const { items } = await get("/places", { in: wanted.at(-1)?.id });
    if (turn !== opened) return;
    if (turn === 1 && items.length === 1) return open(items);
    trail = wanted;
    if (node.contains(document.activeElement)) crumbs.focus();
    fill(crumbs, ...["Folders", ...trail.map((place) => place.name)].flatMap((name, depth) => [
      depth > 0 && icon("right"),
      element("button", { disabled: depth === trail.length, onclick: () => open(trail.slice(0, depth)) }, name),
    ]));
    paged(list, items, 100, (place) =>
      element("button", { title: place.path, onclick: () => open([...trail, place]) },
        icon("folder"), element("bdi", {}, trail.length ? place.name : place.path), icon("right")));
    if (!items.length) fill(list, element("p.hint", {}, "There are no folders within this one."));
    tick();
  }

  async function start() {
    await send("POST", "/scan", { place: trail.at(-1)?.id, preset });
    await poll();
  }

  async function refresh() {
    followed = (await get("/followed")).items;
    const names = followed.map((it) => `${folderName(it.path)} (${it.preset})`);
    setText(aboutFollowed, names.length ? `Keeping up with ${new Intl.ListFormat("en-GB").format(names)}.` : "");
    return opened ? tick() : open([]);
  }

  function tick() {
    const { scan } = status;
    const running = scan?.state === "running";
    add.disabled = (running && !scan.automatic) || !trail.length;
    unfollow.hidden = !followed.some(({ path }) => path === trail.at(-1)?.path);
    state.hidden = !scan;
    progress.node.hidden = !running;
    if (running) progress.show(scan);
    showLast(scan && !running ? [{ ...scan, id: "last" }] : []);
  }

  const presets = segments("Preset", { full: "Full", fast: "Fast" }, preset, (value) => {
    preset = value;
    aboutPreset.textContent = PRESETS[/** @type {keyof typeof PRESETS} */ (value)];
  });
  const node = element("div.narrow", {},
    heading(title, "The photos and videos within it are read, now and as more come. They are never changed."),
    state,
    element("section.panel.browser", {},
      crumbs, element("div.scroller", {}, list), element("footer", {}, presets, aboutPreset, unfollow, add)),
    aboutFollowed);
  return { title, node, tick, refresh };
}
