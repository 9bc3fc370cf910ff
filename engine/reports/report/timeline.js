// A video's card: a lane for each subject, and in it a mark for each appearance.
const SLOTS = 300; // Appearances that start within a 300th of a lane share a mark, which bounds its cost.

function marks(file, rows, duration) {
  const end = (row) => appearances.from[row] + appearances.length[row];
  const slot = (row) => Math.floor((appearances.from[row] / duration) * SLOTS);
  const buttons = [];
  for (let next = 0; next < rows.length; ) {
    const first = next;
    while (next < rows.length && slot(rows[next]) === slot(rows[first])) next++;
    const from = appearances.from[rows[first]];
    const to = end(rows[next - 1]);
    const several = next - first > 1 ? `, ${counted(next - first, "appearance")}` : "";
    const title = `${label(appearances.subject[rows[first]])}, ${timecode(from)} – ${timecode(to)}${several}`;
    const mark = element("button.mark", { title, onclick: () => view(file, rows, first) });
    mark.style.left = `min(${(100 * from) / duration}%, 100% - 5px)`;
    mark.style.width = `${(100 * (to - from)) / duration}%`;
    buttons.push(mark);
  }
  return buttons;
}

function videoCard(file, rows) {
  const lanes = new Map();
  let duration = Math.max(files.duration[file], 1);
  for (const row of rows) {
    const subject = appearances.subject[row];
    if (!lanes.has(subject)) lanes.set(subject, []);
    lanes.get(subject).push(row);
    duration = Math.max(duration, appearances.from[row] + appearances.length[row]);
  }

  const found = rows.length ? counted(rows.length, "appearance") : "Nobody found";
  const list = element("div");
  const card = element("article.video", {},
    element("header", {},
      element("h3", {}, element("span.folder", {}, folderPath(file)), fileName(file)),
      element("span.hint", {}, `${found} · ${timecode(duration)}`)),
    list);
  if (file in files.damage) list.before(element("p.damage", {}, files.damage[file]));
  if (!rows.length) return card;

  const ticks = [0, 0.25, 0.5, 0.75, 1].map((part) => element("span", {}, timecode(part * duration, duration < 20000)));
  list.before(element("div.lane", {}, element("span"), element("div.ruler", {}, ...ticks)));
  paged(list, [...lanes.keys()].sort((a, b) => a - b), 6, (subject) =>
    element("div.lane", {},
      element("span.who", { title: label(subject) }, face(subject), element("bdi", {}, label(subject))),
      tinted(element("div.track", {}, ...marks(file, lanes.get(subject), duration)), subject)));
  return card;
}
