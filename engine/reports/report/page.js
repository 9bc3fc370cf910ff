// The page's sections, and the filter that decides what they hold.
let chosen = null;

function choose(subject) {
  chosen = subject === chosen ? null : subject;
  for (const card of document.querySelectorAll(".subject")) card.ariaPressed = card.subject === chosen;
  byId("chosen").hidden = chosen === null;
  if (chosen !== null) byId("chosen").replaceChildren(face(chosen), element("bdi", {}, label(chosen)), "×");
  const found = select(byId("filter").value, chosen);
  showFiles(found);
  if (chosen !== null) byId(found.videos.length ? "videos" : "photos").scrollIntoView();
}

function subjectButton(subject) {
  const onclick = () => choose(subject);
  return element("button.subject", { subject, ariaPressed: subject === chosen, title: label(subject), onclick },
    face(subject),
    element("span.caption", {},
      element("bdi", {}, label(subject)),
      element("small", {}, `${span(subjects.time[subject])} · ${counted(subjects.files[subject], "file")}`)));
}

const shellWord = (text) => (/^[\w./][\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function strangerCard(subject) {
  if (subject >= data.subjects.recognisable) {
    return element("div.card", {}, subjectButton(subject), element("small.unclear", {}, "Too unclear to be named"));
  }
  const index = data.index ? shellWord(data.index) : "FILE";
  const parts = ["l1face enroll", "--name NAME", `--from-index ${index}`, `--unknown ${subjects.unknown[subject]}`];
  const command = element("code.command", {}, ...parts.flatMap((part) => [" ", element("span", {}, part)]).slice(1));
  return element("div.card", {}, subjectButton(subject), command);
}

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
    element("span.caption", {}, element("bdi", {}, who), element("small", {}, fileName(file))));
}

const problemRow = ({ kind, text }) => element("p.problem", {}, element("b", {}, kind), element("bdi", {}, text));

function showSection(id, items, pageSize, render) {
  const link = document.querySelector(`nav a[href="#${id}"]`);
  byId(id).hidden = link.hidden = !items.length;
  link.lastChild.textContent = number(items.length);
  paged(byId(id).querySelector(".items"), items, pageSize, render);
}

function showFiles(found) {
  showSection("videos", found.videos, 10, (file) => videoCard(file, found.inFile(file)));
  showSection("photos", found.photos, 16, (file) => photoCard(file, found.inFile(file)));
  byId("matches").textContent = found.everything ? "" : counted(found.count, "appearance");
}

function showAll() {
  const found = select(byId("filter").value, chosen);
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

  const pictured = (table) =>
    `${number(table.picture.reduce((sum, picture) => sum + (picture > 0), 0))} of ${number(table.count)}`;
  byId("left-out").hidden = !data.picturesIncomplete;
  byId("left-out").textContent =
    `Some pictures were left out to keep this file small: ${pictured(subjects)} people and strangers have one, ` +
    `and ${pictured(appearances)} appearances. Every appearance is listed.`;
}

for (const section of document.querySelectorAll("section")) {
  const title = section.querySelector("h2").textContent;
  document.querySelector("nav").append(element("a", { href: `#${section.id}` }, title, element("small")));
}
byId("no-index").hidden = Boolean(data.index);
byId("chosen").onclick = () => choose(null);
let typing;
byId("filter").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(showAll, 80);
};
showTotals();
showAll();
