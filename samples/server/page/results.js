// A file as a search shows it: a video as a timeline, and a photo as a card.
import { setText } from "./controls.js";
import { caption, element } from "./elements.js";
import { counted, folderName, number, timecode } from "./format.js";
import { icon } from "./icons.js";
import { laneRow, rulerRow, videoCard } from "./lanes.js";
import { keyed, pager } from "./lists.js";
import { face, tintOf } from "./subjects.js";
import { openViewer } from "./viewer.js";

const THUMBNAIL = 400; // Pixels: sharp on a dense screen, and yet quick to make.

const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** @param {IndexedFile} file */
export const dateOf = (file) => (isNaN(Date.parse(file.date)) ? file.date : dates.format(new Date(file.date)));

/** @param {IndexedFile} file Returns milliseconds, as lanes take. */
export const lengthOf = (file) =>
  1000 * Math.max(file.duration, 0.001, ...file.lanes.map((lane) => lane.marks.at(-1)?.to ?? 0));

/** @type {(file: IndexedFile, lane: FileLane, play: (mark: number) => void) => HTMLElement} */
export function subjectLane(file, { subject, marks }, play) {
  const who = { label: subject.label, tint: tintOf(subject.name), face: face(subject) };
  const intervals = marks.map(({ from, to }) => ({ from: 1000 * from, to: 1000 * to }));
  return laneRow({ ...who, marks: intervals, play }, lengthOf(file));
}

/** @type {(file: IndexedFile, lane: FileLane) => import("./viewer.js").Moment[]} */
export const momentsOf = (file, lane) => lane.marks.map((mark) => ({ file: file.id, at: mark.from, face: mark.face }));

/** @type {(file: IndexedFile, at: number) => HTMLElement} */
function thumbnail(file, at) {
  const route = `/v1/files/${file.id}/picture?size=${THUMBNAIL}&at=${at}`;
  return face({ name: file.name, picture: route });
}

/** @param {IndexedFile} file */
function videoResult(file) {
  const facts = `${folderName(file.folder)} · ${dateOf(file)} · ${timecode(lengthOf(file))}`;
  const card = videoCard({ ...file, folder: "" }, facts);
  card.children[0].setAttribute("title", `${file.folder}${file.name}`);
  const first = file.lanes[0]?.marks[0];
  const play = () => openViewer([{ file: file.id, at: 0 }], 0);
  card.append(
    element("div.timeline", {},
      element("button.poster", { title: `Play ${file.name}`, onclick: play },
        thumbnail(file, first ? (first.from + first.to) / 2 : 0), icon("play")),
      element("div", {},
        file.lanes.length ? rulerRow(lengthOf(file)) : element("p.hint", {}, "Nobody was found in it."),
        ...file.lanes.map((lane) => subjectLane(file, lane, (mark) => openViewer(momentsOf(file, lane), mark))),
        file.more_lanes > 0 && element("button.more", { onclick: play }, counted(file.more_lanes, "other")))));
  return card;
}

/** @param {IndexedFile} file */
function whoIsIn({ lanes, more_lanes: more }) {
  if (lanes.length + more < 2) return lanes[0]?.subject.label ?? "Nobody";
  const names = lanes.flatMap(({ subject }) => subject.name ?? []);
  const others = lanes.length - names.length + more;
  return [...names, ...(others ? [counted(others, names.length ? "other" : "stranger")] : [])].join(" · ");
}

/**
 * @param {IndexedFile} file
 * @param {() => IndexedFile[]} all The photos that Previous and Next step through.
 * @returns {HTMLElement}
 */
function photoResult(file, all) {
  const who = whoIsIn(file);
  function open() {
    const moments = all().map(({ id }) => ({ file: id, at: 0 }));
    openViewer(moments, moments.findIndex((it) => it.file === file.id));
  }
  return element("button.card.photo", { title: `${who}\n${file.folder}${file.name}\n${dateOf(file)}`, onclick: open },
    thumbnail(file, 0), caption(who, file.name));
}

/**
 * The videos and then the photos that a search finds.
 * @param {(query: {kind: string, offset: number, limit: number}) => Promise<Listing<IndexedFile>>} load
 */
export function resultSections(load) {
  /**
   * @param {string} kind
   * @param {string} title
   * @param {number} size
   * @param {HTMLElement} list
   * @param {typeof photoResult} render
   */
  function section(kind, title, size, list, render) {
    /** @type {IndexedFile[]} */
    let files = [];
    const show = keyed(list, (/** @type {IndexedFile} */ file) => render(file, () => files));
    const count = element("small");
    const pages = pager({
      size,
      endless: kind === "photos",
      load: (page) => load({ kind, ...page }),
      show: (/** @type {IndexedFile[]} */ items, total) => {
        show((files = items));
        setText(count, number(total));
        node.hidden = !total;
      },
    });
    const node = element("section", { id: kind, hidden: true },
      element("h2", {}, `${title} `, count), list, pages.more);
    return { ...pages, node };
  }
  return [
    section("videos", "Videos", 5, element("div"), videoResult),
    section("photos", "Photos", 24, element("div.cards"), photoResult),
  ];
}
