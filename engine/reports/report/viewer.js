// The dialog that plays a video from an appearance or shows a photo, or else shows the face that was kept.
const viewer = byId("viewer");
const stage = byId("stage");

function clearStage() {
  const video = stage.querySelector("video");
  video?.removeAttribute("src"); // With load(), this silences it and lets go of the file.
  video?.load();
  stage.replaceChildren();
}

function still(file, row) {
  const subject = appearances.subject[row];
  const own = appearances.picture[row];
  const figure = element("figure.still", {}, face(subject, own || subjects.picture[subject]));
  if (!files.isPhoto[file]) figure.append(element("time", {}, timecode(appearances.from[row], 2)));
  const failure = files.isPhoto[file] ? "show this photo" : "play this video";
  const caption = element("figcaption", {}, `The browser cannot ${failure}, or the file has moved.`);
  if (!own && subjects.picture[subject]) caption.append(" This is their portrait: the report has no still from here.");
  figure.append(caption);
  return figure;
}

function media(file, row) {
  const node = element(files.isPhoto[file] ? "img" : "video", { src: fileUrl(file) });
  node.onerror = () => {
    if (!node.isConnected) return;
    clearStage();
    stage.append(still(file, row));
  };
  if (files.isPhoto[file]) return Object.assign(node, { alt: fileName(file) });
  node.controls = node.playsInline = true;
  node.onloadedmetadata = () => {
    if (!node.videoWidth) return node.onerror(); // The browser decodes the sound only.
    node.currentTime = appearances.from[row] / 1000;
    node.play().catch(() => {}); // If the browser wants a click for that, the controls are there.
  };
  return node;
}

/** Opens `rows[at]`, an appearance in `file`. Previous and Next step through `rows`. */
function view(file, rows, at) {
  const row = rows[at];
  const subject = appearances.subject[row];
  const from = appearances.from[row];
  const facts = [];
  if (!files.isPhoto[file]) facts.push(`${timecode(from, 2)} – ${timecode(from + appearances.length[row], 2)}`);
  if (isNamed(subject)) facts.push(`score ${(appearances.score[row] / 100).toFixed(2)}`);
  if (rows.length > 1) facts.push(`${number(at + 1)} of ${number(rows.length)}`);
  byId("viewer-who").textContent = label(subject);
  byId("viewer-when").textContent = facts.join(" · ");
  Object.assign(byId("viewer-file"), { textContent: filePath(file), href: fileUrl(file) });
  for (const [id, to] of [["previous", at - 1], ["next", at + 1]])
    Object.assign(byId(id), { hidden: rows.length === 1, disabled: !(to in rows), onclick: () => view(file, rows, to) });
  clearStage();
  stage.append(media(file, row));
  if (!viewer.open) viewer.showModal();
}

byId("close").onclick = () => viewer.close();
viewer.onclick = (event) => event.target === viewer && viewer.close();
viewer.onclose = () => viewer.open || clearStage();
