// The columns that report.cpp wrote. A subject, a file or an appearance is a row number; times are milliseconds.
const data = JSON.parse(document.getElementById("data").textContent);
document.getElementById("data").remove();

/** Replaces each named column of `table`, zigzag LEB128 in base64, with its numbers. */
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
    table[column] = numbers;
  }
  return table;
}

/** Turns `numbers` into their running sums, in place. */
function accumulate(numbers) {
  for (let i = 1; i < numbers.length; i++) numbers[i] += numbers[i - 1];
  return numbers;
}

const subjects = unpack(data.subjects, "unknown", "time", "files", "picture");
const files = unpack(data.files, "folder", "isPhoto", "duration", "appearances");
const appearances = unpack(data.appearances, "subject", "step", "length", "score", "picture");
appearances.from = accumulate(appearances.step);
files.end = accumulate(files.appearances.slice());

const firstAppearance = (file) => files.end[file] - files.appearances[file];
const isNamed = (subject) => subject < subjects.names.length;
const label = (subject) => subjects.names[subject] ?? `unknown ${subjects.unknown[subject]}`;
const fileUrl = (file) => files.folders[files.folder[file]].url + files.names[file];
const folderPath = (file) => files.folders[files.folder[file]].path;
const filePath = (file) => folderPath(file) + fileName(file);
const pictureUrl = (number) => `data:image/jpeg;base64,${data.pictures[number - 1]}`;

const utf8 = new TextDecoder();
/** Unlike decodeURIComponent, this accepts a name that is not UTF-8. */
function fileName(file) {
  return files.names[file].replace(/(%..)+/g, (run) =>
    utf8.decode(Uint8Array.from(run.slice(1).split("%"), (hex) => parseInt(hex, 16))));
}

/** Drops case and accents, so that "zoe" finds "Zoë" however it is composed. */
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const foldedPaths = [];

/** The appearances of `chosen`, or of anyone if that is null, whose person or path contains `text`. */
function select(text, chosen) {
  const wanted = fold(text.trim());
  const everything = !wanted && chosen === null;
  const byName = new Uint8Array(subjects.count);
  for (let subject = 0; subject < subjects.count; subject++)
    byName[subject] = !wanted || fold(label(subject)).includes(wanted);

  const shown = new Uint8Array(appearances.count);
  const seen = new Uint8Array(subjects.count);
  const found = { everything, count: 0, people: [], strangers: [], videos: [], photos: [] };
  for (let file = 0; file < files.count; file++) {
    const byPath = !wanted || (foldedPaths[file] ??= fold(filePath(file))).includes(wanted);
    const before = found.count;
    for (let row = firstAppearance(file); row < files.end[file]; row++) {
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

  found.problems = [
    ...data.failures.map((text) => ({ kind: "Failed", text })),
    ...Object.entries(files.damage).map(([file, cause]) => ({
      kind: "Damaged",
      text: cause.startsWith(filePath(file)) ? cause : `${filePath(file)}: ${cause}`,
    })),
  ].filter((problem) => fold(problem.text).includes(wanted));

  found.inFile = (file) => {
    const rows = [];
    for (let row = firstAppearance(file); row < files.end[file]; row++) if (shown[row]) rows.push(row);
    return rows;
  };
  return found;
}
