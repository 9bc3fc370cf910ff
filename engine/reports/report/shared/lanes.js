// A video's timeline: a lane for each subject, and in it a mark for each appearance. Times are milliseconds.
import { element, tinted } from "./elements.js";
import { counted, timecode } from "./format.js";

/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {number | null} tint
 * @property {HTMLElement} face
 * @property {{from: number, to: number}[]} marks In the order of time.
 * @property {(mark: number) => void} play
 */

const SLOTS = 300; // Appearances that start within a 300th of a lane share a mark, which bounds its cost.

/** @type {(lane: Lane, duration: number) => HTMLElement[]} */
function markButtons({ label, marks, play }, duration) {
  const slot = (/** @type {number} */ mark) => Math.floor((marks[mark].from / duration) * SLOTS);
  const buttons = [];
  for (let next = 0; next < marks.length; ) {
    const first = next;
    while (next < marks.length && slot(next) === slot(first)) next++;
    const from = marks[first].from;
    const to = marks[next - 1].to;
    const several = next - first > 1 ? `, ${counted(next - first, "appearance")}` : "";
    const title = `${label}, ${timecode(from)} – ${timecode(to)}${several}`;
    const mark = element("button.mark", { title, onclick: () => play(first) });
    mark.style.left = `min(${(100 * from) / duration}%, 100% - 5px)`;
    mark.style.width = `${(100 * (to - from)) / duration}%`;
    buttons.push(mark);
  }
  return buttons;
}

/** @type {(lane: Lane, duration: number) => HTMLElement} */
export const laneRow = (lane, duration) =>
  element("div.lane", {},
    element("span.who", { title: lane.label }, lane.face, element("bdi", {}, lane.label)),
    tinted(element("div.track", {}, ...markButtons(lane, duration)), lane.tint));

/** @param {number} duration */
export function rulerRow(duration) {
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((part) => element("span", {}, timecode(part * duration, duration < 20000)));
  return element("div.lane", {}, element("span"), element("div.ruler", {}, ...ticks));
}

/**
 * A video's card, as yet without lanes.
 * @param {{folder: string, name: string, damage?: string | null}} file
 * @param {string} facts
 */
export const videoCard = ({ folder, name, damage }, facts) =>
  element("article.video", {},
    element("header", {},
      element("h3", {}, element("span.folder", {}, folder), name),
      element("span.hint", {}, facts)),
    damage && element("p.damage", {}, damage));
