// A video's card, with a lane for each subject in it.
import { appearances, fileName, files, folderPath, label } from "./data.js";
import { face, tintOf } from "./faces.js";
import { element, paged } from "./shared/elements.js";
import { counted, timecode } from "./shared/format.js";
import { laneRow, rulerRow, videoCard } from "./shared/lanes.js";
import { view } from "./viewer.js";

/** @param {number} row */
const interval = (row) => ({ from: appearances.from[row], to: appearances.from[row] + appearances.length[row] });

/** @type {(file: number, rows: number[]) => HTMLElement} */
export function timeline(file, rows) {
  /** @type {Map<number, number[]>} */
  const lanes = new Map();
  let duration = Math.max(files.duration[file], 1);
  for (const row of rows) {
    const subject = appearances.subject[row];
    if (!lanes.has(subject)) lanes.set(subject, []);
    lanes.get(subject)?.push(row);
    duration = Math.max(duration, interval(row).to);
  }

  const found = rows.length ? counted(rows.length, "appearance") : "Nobody found";
  const about = { folder: folderPath(file), name: fileName(file), damage: files.damage[file] };
  const card = videoCard(about, `${found} · ${timecode(duration)}`);
  if (!rows.length) return card;

  const list = element("div");
  card.append(rulerRow(duration), list);
  paged(list, [...lanes].sort(([a], [b]) => a - b), 6, ([subject, own]) => {
    const who = { label: label(subject), tint: tintOf(subject), face: face(subject) };
    return laneRow({ ...who, marks: own.map(interval), play: (mark) => view(file, own, mark) }, duration);
  });
  return card;
}
