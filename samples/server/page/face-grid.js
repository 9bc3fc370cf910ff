// All faces of a subject, each ticked until the user finds it wrong.
import { dismissFaces, moveFaces, rejectFaces } from "./actions.js";
import { get } from "./api.js";
import { button, iconButton, setText } from "./controls.js";
import { element } from "./elements.js";
import { number, timecode } from "./format.js";
import { keyed, pager } from "./lists.js";
import { face } from "./subjects.js";
import { openViewer } from "./viewer.js";

/** @param {Face} it */
export const whereSeen = (it) => `${it.file_name}${it.photo ? "" : ` at ${timecode(1000 * it.time)}`}`;

/** @param {Face} it */
export const momentOf = (it) => ({ file: it.file, at: it.time, face: it.id });

/** @param {string} id The subject's. */
export function faceGrid(id) {
  /** @type {Subject} */
  let subject;
  /** @type {Face[]} */
  let faces = [];
  /** @type {Set<number>} */
  const unticked = new Set();
  let lastClicked = -1;

  /** @type {(clicked: number, ticked: boolean, range: boolean) => void} */
  function tick(clicked, ticked, range) {
    const ids = faces.map((it) => it.id);
    const ends = [ids.indexOf(range && ids.includes(lastClicked) ? lastClicked : clicked), ids.indexOf(clicked)];
    for (const each of ids.slice(Math.min(...ends), Math.max(...ends) + 1)) unticked[ticked ? "delete" : "add"](each);
    lastClicked = clicked;
    showTicks();
  }

  function showTicks() {
    for (const box of tiles.querySelectorAll("input")) box.checked = !unticked.has(Number(box.value));
    bar.hidden = !unticked.size;
    setText(count, `${number(unticked.size)} unticked`);
  }

  function tickAll() {
    unticked.clear();
    showTicks();
  }

  /** @param {Face & {label: string}} it */
  function tile(it) {
    const alt = `${it.label} in ${whereSeen(it)}`;
    const box = element("input", { type: "checkbox", value: String(it.id), ariaLabel: alt });
    box.onclick = (event) => tick(it.id, box.checked, event.shiftKey);
    const open = () => openViewer(faces.map(momentOf), faces.findIndex((other) => other.id === it.id));
    return element("div.tile", { title: whereSeen(it) },
      face({ name: subject.name, picture: it.picture }, alt),
      box,
      element("small", {}, it.confirmed ? "Confirmed" : it.score?.toFixed(2)),
      iconButton(it.photo ? "photo" : "play", `Open ${whereSeen(it)}`, open));
  }

  /** @param {(faces: number[]) => Promise<Change | null>} action */
  const onUnticked = (action) => async () => (await action([...unticked])) && tickAll();

  const count = element("b", { role: "status" });
  const reject = button("Not them", onUnticked(rejectFaces), { look: "primary" });
  const bar = element("div.selection", { hidden: true, role: "group", ariaLabel: "The unticked faces" },
    count,
    element("div.tools", {},
      reject,
      button("Not a face", onUnticked(dismissFaces)),
      button("Move to…", onUnticked((ids) => moveFaces(ids, subject)))),
    iconButton("close", "Tick all again", tickAll));

  const tiles = element("div.tiles");
  const showTiles = keyed(tiles, tile);
  const list = pager({
    size: 100,
    endless: true,
    load: (page) => get(`/subjects/${id}/faces`, page),
    show: (/** @type {Face[]} */ items) => {
      faces = items;
      // Nothing may happen to a face that the user no longer sees.
      const shown = new Set(faces.map((it) => it.id));
      for (const each of unticked) if (!shown.has(each)) unticked.delete(each);
      showTiles(faces.map((it) => ({ ...it, label: subject.label })));
      showTicks();
      node.hidden = !faces.length;
    },
  });
  const node = element("section", { id: "faces", hidden: true },
    element("h2", {}, "Faces"),
    element("p.hint", {}, "The least sure come first. Untick the wrong ones",
      element("span.keys", {}, "; Shift unticks a range"), "."),
    bar, tiles, list.more);

  /** @param {Subject} now */
  function show(now) {
    subject = now;
    setText(reject.children[0], `Not ${subject.label}`);
    return list.refresh();
  }
  return { node, show, tickAll };
}
