// Faces as tiles, with what can be done to those that are ticked.
import { chooseCover, dismissFaces, moveFaces, rejectFaces } from "./actions.js";
import { get } from "./api.js";
import { iconButton, sectionHeading, setText } from "./controls.js";
import { element } from "./elements.js";
import { number, timecode } from "./format.js";
import { keyed, pager } from "./lists.js";
import { selection } from "./selection.js";
import { face } from "./subjects.js";
import { openViewer } from "./viewer.js";

/** @param {Face} it */
export const whereSeen = (it) => `${it.file_name}${it.photo ? "" : ` at ${timecode(1000 * it.time)}`}`;

/** @type {(faces: Face[], index: number) => void} */
export const openFaces = (faces, index) =>
  openViewer(faces.map((it) => ({ file: it.file, at: it.time, face: it.id })), index);

/** @type {(it: Face, all: () => Face[]) => HTMLElement} */
export const openButton = (it, all) =>
  iconButton(it.photo ? "photo" : "play", `Open ${whereSeen(it)}`, () =>
    openFaces(all(), all().findIndex((other) => other.id === it.id)));

/**
 * @param {{id: string, title: string, hint: string}} about
 * @param {string} route
 * @param {{size: number, endless: boolean}} paging
 * @param {() => string} label Whose faces they are.
 */
function faceTiles({ id, title, hint }, route, paging, label) {
  /** @type {Face[]} */
  let faces = [];
  const node = element("section", { id, hidden: true });
  const ticks = selection(node, () => faces.map((it) => it.id));
  const [tiles, count] = [element("div.tiles"), element("small")];
  const showTiles = keyed(tiles, (/** @type {Face & {alt: string}} */ it) =>
    element("div.tile", { title: whereSeen(it) },
      face({ name: null, picture: it.picture }, it.alt),
      ticks.box(it.id, it.alt),
      it.confirmed && element("small", {}, "Confirmed"),
      openButton(it, () => faces)));
  const list = pager({
    ...paging,
    load: (page) => get(route, page),
    show: (/** @type {Face[]} */ items, total) => {
      faces = items;
      showTiles(faces.map((it) => ({ ...it, alt: `${label()} in ${whereSeen(it)}` })));
      setText(count, number(total));
      ticks.update();
      node.hidden = !faces.length;
    },
  });
  node.append(...sectionHeading([`${title} `, count], hint, ticks.allButton()), ticks.bar, tiles, list.more);
  return { node, ticks, refresh: list.refresh };
}

/** @param {string} id The subject's. */
export function faceGrid(id) {
  /** @type {Subject} */
  let subject;
  const about = { id: "faces", title: "Faces", hint: "The least sure come first. Tick the wrong ones." };
  const { node, ticks, refresh } =
    faceTiles(about, `/subjects/${id}/faces`, { size: 100, endless: true }, () => subject.label);
  const reject = ticks.action("Not them", rejectFaces);
  ticks.action("Not a face", dismissFaces);
  ticks.action("Move to…", (faces) => moveFaces(faces, subject));
  ticks.action("Use as cover", ([cover]) => chooseCover(cover), (faces) => faces.length === 1 && subject.name !== null);

  /** @param {Subject} now */
  function show(now) {
    subject = now;
    setText(reject.children[0], `Not ${subject.label}`);
    return refresh();
  }
  return { node, show };
}

/** What a running scan has found so far. */
export function newFaces() {
  const hint = "The latest first. They are sorted into groups when the scan ends, or when there are 2,000.";
  const grid = faceTiles({ id: "new", title: "New faces", hint }, "/faces/new", { size: 30, endless: false },
    () => "A new face");
  grid.ticks.action("Name…", (faces) => moveFaces(faces));
  return grid;
}
