// The columns that report.cpp wrote. A subject, a file or an appearance is a row number; times are milliseconds.
import { byId } from "./shared/elements.js";

/**
 * @type {{
 *   subjects: {count: number, recognisable: number, names: string[]},
 *   files: {count: number, folders: {path: string, url: string}[], names: string[], damage: Record<number, string>},
 *   appearances: {count: number}, points: {count: number},
 *   failures: string[], index: string, pictures: string[], picturesIncomplete: boolean,
 * }}
 */
export const data = JSON.parse(byId("data").textContent ?? "");
byId("data").remove();

/**
 * Replaces each named column of `table`, zigzag LEB128 in base64, with its numbers.
 * @template {{count: number}} Table
 * @template {string} Column
 * @param {Table & Record<string, any>} table
 * @param {...Column} columns
 */
function unpack(table, ...columns) {
  for (const column of columns) {
    const bytes = atob(table[column]);
    const numbers = new Float64Array(table.count);
    for (let row = 0, at = 0; row < numbers.length; row++) {
      let bits = 0;
      for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
        byte = bytes.charCodeAt(at++);
        bits += (byte & 127) * scale;
      }
      numbers[row] = bits & 1 ? -(bits + 1) / 2 : bits / 2;
    }
    Object.assign(table, { [column]: numbers });
  }
  return /** @type {Table & Record<Column, Float64Array>} */ (table);
}

/**
 * Turns `numbers` into their running sums, in place.
 * @param {Float64Array} numbers
 */
function accumulate(numbers) {
  for (let i = 1; i < numbers.length; i++) numbers[i] += numbers[i - 1];
  return numbers;
}

export const subjects = unpack(data.subjects, "unknown", "time", "files", "photos", "picture");
export const files = unpack(data.files, "folder", "isPhoto", "duration", "appearances", "points");
const steps = unpack(data.appearances, "subject", "step", "length", "score", "picture");
export const appearances = { ...steps, from: accumulate(steps.step) };
const endOfFile = accumulate(files.appearances.slice());
const corners = unpack(data.points, "subject", "startsPath", "time", "x", "y", "width", "height");
[corners.time, corners.x, corners.y, corners.width, corners.height].forEach(accumulate);
/** The corners of each face's path through a file. */
export const points = { ...corners, endOfFile: accumulate(files.points.slice()) };

/** @param {number} file */
const firstAppearance = (file) => endOfFile[file] - files.appearances[file];
/** @param {number} subject */
export const isNamed = (subject) => subject < subjects.names.length;
/** @param {number} subject */
export const label = (subject) => subjects.names[subject] ?? `unknown ${subjects.unknown[subject]}`;
/** @param {number} file */
export const fileUrl = (file) => files.folders[files.folder[file]].url + files.names[file];
/** @param {number} file */
export const folderPath = (file) => files.folders[files.folder[file]].path;
/** @param {number} file */
export const filePath = (file) => folderPath(file) + fileName(file);
/** @param {number} number */
export const pictureUrl = (number) => `data:image/jpeg;base64,${data.pictures[number - 1]}`;

const utf8 = new TextDecoder();
/**
 * Unlike decodeURIComponent, this accepts a name that is not UTF-8.
 * @param {number} file
 */
export function fileName(file) {
  return files.names[file].replace(/(%..)+/g, (run) =>
    utf8.decode(Uint8Array.from(run.slice(1).split("%"), (hex) => parseInt(hex, 16))));
}

/**
 * Drops case and accents, so that "zoe" finds "Zoë" however it is composed.
 * @param {string} text
 */
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
/** @type {string[]} */
const foldedPaths = [];

/**
 * The appearances of `chosen`, or of anyone if that is null, whose person or path contains `text`.
 * @param {string} text
 * @param {number | null} chosen
 */
export function select(text, chosen) {
  const wanted = fold(text.trim());
  const everything = !wanted && chosen === null;
  const byName = new Uint8Array(subjects.count);
  for (let subject = 0; subject < subjects.count; subject++)
    byName[subject] = Number(!wanted || fold(label(subject)).includes(wanted));

  const shown = new Uint8Array(appearances.count);
  const seen = new Uint8Array(subjects.count);
  /** @type {{count: number} & Record<"people" | "strangers" | "videos" | "photos", number[]>} */
  const found = { count: 0, people: [], strangers: [], videos: [], photos: [] };
  for (let file = 0; file < files.count; file++) {
    const byPath = !wanted || (foldedPaths[file] ??= fold(filePath(file))).includes(wanted);
    const before = found.count;
    for (let row = firstAppearance(file); row < endOfFile[file]; row++) {
      const subject = appearances.subject[row];
      if (!byPath && !byName[subject]) continue;
      seen[subject] = 1;
      if (chosen !== null && subject !== chosen) continue;
      shown[row] = 1;
      found.count++;
    }
    if (found.count > before || (byPath && chosen === null && !files.isPhoto[file]))
      (files.isPhoto[file] ? found.photos : found.videos).push(file);
  }
  // The others' cards stay while one is chosen, so that the choice can move.
  for (let subject = 0; subject < subjects.count; subject++)
    if (seen[subject]) (isNamed(subject) ? found.people : found.strangers).push(subject);

  const problems = [
    ...data.failures.map((cause) => ({ kind: "Failed", text: cause })),
    ...Object.entries(files.damage).map(([file, cause]) => {
      const path = filePath(Number(file));
      return { kind: "Damaged", text: cause.startsWith(path) ? cause : `${path}: ${cause}` };
    }),
  ].filter((problem) => fold(problem.text).includes(wanted));

  const inFile = (/** @type {number} */ file) => {
    const rows = [];
    for (let row = firstAppearance(file); row < endOfFile[file]; row++) if (shown[row]) rows.push(row);
    return rows;
  };
  return { ...found, everything, problems, inFile };
}
