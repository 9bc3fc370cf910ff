// The page's sections, and the filter that decides what they hold.
import { appearances, data, fileName, filePath, fileUrl, files, label, select, subjects } from "./data.js";
import { face } from "./faces.js";
import { byId, caption, element, paged } from "./shared/elements.js";
import { counted, number, span } from "./shared/format.js";
import { timeline } from "./timeline.js";
import { view } from "./viewer.js";

const filter = /** @type {HTMLInputElement} */ (byId("filter"));
/** @type {number | null} */
let chosen = null;

/** @param {number | null} subject */
function choose(subject) {
  chosen = subject === chosen ? null : subject;
  for (const card of document.querySelectorAll(".subject"))
    card.ariaPressed = String(card.getAttribute("value") === String(chosen));
  byId("chosen").hidden = chosen === null;
  if (chosen !== null) byId("chosen").replaceChildren(face(chosen), element("bdi", {}, label(chosen)), "×");
  const found = select(filter.value, chosen);
  showFiles(found);
  if (chosen !== null) byId(found.videos.length ? "videos" : "photos").scrollIntoView();
}

/** @param {number} subject */
function whereSeen(subject) {
  const photos = subjects.photos[subject];
  const videos = subjects.files[subject] - photos;
  const parts = [videos && `${span(subjects.time[subject])} in ${counted(videos, "video")}`];
  return [...parts, photos && counted(photos, "photo")].filter(Boolean).join(" · ");
}

/** @param {number} subject */
function subjectButton(subject) {
  const state = { value: String(subject), ariaPressed: String(subject === chosen) };
  return element("button.subject", { ...state, title: label(subject), onclick: () => choose(subject) },
    face(subject),
    caption(label(subject), whereSeen(subject)));
}

/** @param {string} text */
const shellWord = (text) => (/^[\w./][\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** @param {number} subject */
function strangerCard(subject) {
  if (subject >= data.subjects.recognisable) {
    return element("div.card", {}, subjectButton(subject), element("small.unclear", {}, "Too unclear to be enrolled"));
  }
  const index = data.index ? shellWord(data.index) : "FILE";
  const parts = ["l1face enroll", "--name NAME", `--from-index ${index}`, `--unknown ${subjects.unknown[subject]}`];
  const command = element("code.command", {}, ...parts.flatMap((part) => [" ", element("span", {}, part)]).slice(1));
  return element("div.card", {}, subjectButton(subject), command);
}

/** @type {(file: number, rows: number[]) => HTMLElement} */
function photoCard(file, rows) {
  const who = [...new Set(rows.map((row) => label(appearances.subject[row])))].join(" · ");
  const subject = appearances.subject[rows[0]];
  let picture = face(subject, appearances.picture[rows[0]]);
  if (!appearances.picture[rows[0]]) {
    const initial = picture;
    picture = element("img.face", { loading: "lazy", src: fileUrl(file), alt: "" });
    picture.onerror = () => picture.replaceWith(initial);
  }
  return element("button.card.photo", { title: `${who}\n${filePath(file)}`, onclick: () => view(file, rows, 0) },
    picture,
    caption(who, fileName(file)));
}

/** @param {{kind: string, text: string}} problem */
const problemRow = ({ kind, text }) => element("p.problem", {}, element("b", {}, kind), element("bdi", {}, text));

/** @type {<T>(id: string, items: T[], pageSize: number, render: (item: T) => Node) => void} */
function showSection(id, items, pageSize, render) {
  const link = byId(`to-${id}`);
  byId(id).hidden = link.hidden = !items.length;
  link.children[0].textContent = number(items.length);
  paged(byId(id).getElementsByClassName("items")[0], items, pageSize, render);
}

/** @param {ReturnType<typeof select>} found */
function showFiles(found) {
  showSection("videos", found.videos, 10, (file) => timeline(file, found.inFile(file)));
  showSection("photos", found.photos, 16, (file) => photoCard(file, found.inFile(file)));
  byId("matches").textContent = found.everything ? "" : counted(found.count, "appearance");
}

function showAll() {
  const found = select(filter.value, chosen);
  showSection("people", found.people, 16, (subject) => element("div.card", {}, subjectButton(subject)));
  showSection("strangers", found.strangers, 12, strangerCard);
  showSection("problems", found.problems, 20, problemRow);
  showFiles(found);
}

function showTotals() {
  const photos = files.isPhoto.reduce((sum, one) => sum + one, 0);
  const footage = files.duration.reduce((sum, ms) => sum + ms, 0);
  const people = subjects.names.length;
  byId("totals").textContent =
    `${counted(appearances.count, "appearance")} of ${counted(people, "person", "people")} and ` +
    `${counted(subjects.count - people, "stranger")}, in ${counted(files.count - photos, "video")}` +
    `${footage ? ` (${span(footage)})` : ""} and ${counted(photos, "photo")}.`;

  const pictured = (/** @type {{count: number, picture: Float64Array}} */ table) =>
    `${number(table.picture.reduce((sum, picture) => sum + Number(picture > 0), 0))} of ${number(table.count)}`;
  byId("left-out").hidden = !data.picturesIncomplete;
  byId("left-out").textContent =
    `Some pictures were left out to keep this file small: ${pictured(subjects)} people and strangers have one, ` +
    `and ${pictured(appearances)} appearances. Every appearance is listed.`;
}

// Until someone has a name, giving names is the job.
if (!subjects.names.length) byId("people").after(byId("strangers"));
for (const section of document.querySelectorAll("section")) {
  const link = { id: `to-${section.id}`, href: `#${section.id}` };
  document.querySelector("nav")?.append(element("a", link, section.querySelector("h2")?.textContent, element("small")));
}
byId("no-index").hidden = Boolean(data.index);
byId("chosen").onclick = () => choose(null);
let typing = 0;
filter.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(showAll, 80);
};
showTotals();
showAll();
