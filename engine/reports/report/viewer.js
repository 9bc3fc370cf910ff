// The dialog that plays a video from an appearance or shows a photo, or else shows the face that was kept.
import { boxesOver } from "./boxes.js";
import { appearances, fileName, filePath, fileUrl, files, isNamed, label, subjects } from "./data.js";
import { face } from "./faces.js";
import { byId, element } from "./shared/elements.js";
import { number, timecode } from "./shared/format.js";

const viewer = /** @type {HTMLDialogElement} */ (byId("viewer"));
const stage = byId("stage");

function clearStage() {
  const video = stage.querySelector("video");
  video?.removeAttribute("src"); // With load(), this silences it and lets go of the file.
  video?.load();
  stage.replaceChildren();
}

/** @type {(file: number, row: number) => HTMLElement} */
function still(file, row) {
  const subject = appearances.subject[row];
  const own = appearances.picture[row];
  const figure = element("figure.still", {}, face(subject, own || subjects.picture[subject]));
  if (!files.isPhoto[file]) figure.append(element("time", {}, timecode(appearances.from[row], true)));
  const failure = files.isPhoto[file] ? "show this photo" : "play this video";
  const excuse = element("figcaption", {}, `The browser cannot ${failure}, or the file has moved.`);
  if (!own && subjects.picture[subject]) excuse.append(" This is their portrait: the report has no still from here.");
  figure.append(excuse);
  return figure;
}

/** @type {(file: number, row: number) => HTMLImageElement | HTMLVideoElement} */
function media(file, row) {
  const node = element(files.isPhoto[file] ? "img" : "video", { src: fileUrl(file) });
  const giveUp = () => {
    if (!node.isConnected) return;
    clearStage();
    stage.append(still(file, row));
  };
  node.onerror = giveUp;
  if (node instanceof HTMLImageElement) return Object.assign(node, { alt: fileName(file) });
  node.controls = node.playsInline = true;
  node.onloadedmetadata = () => {
    if (!node.videoWidth) return giveUp(); // The browser decodes the sound only.
    node.currentTime = appearances.from[row] / 1000;
    node.play().catch(() => {}); // If the browser wants a click for that, the controls are there.
  };
  return node;
}

/**
 * Opens `rows[at]`, an appearance in `file`. Previous and Next step through `rows`.
 * @type {(file: number, rows: number[], at: number) => void}
 */
export function view(file, rows, at) {
  const row = rows[at];
  const subject = appearances.subject[row];
  const from = appearances.from[row];
  const until = from + appearances.length[row];
  const facts = [];
  if (!files.isPhoto[file]) facts.push(`${timecode(from, true)} – ${timecode(until, true)}`);
  if (isNamed(subject)) facts.push(`score ${(appearances.score[row] / 100).toFixed(2)}`);
  if (rows.length > 1) facts.push(`${number(at + 1)} of ${number(rows.length)}`);
  byId("viewer-who").textContent = label(subject);
  byId("viewer-when").textContent = facts.join(" · ");
  Object.assign(byId("viewer-file"), { textContent: filePath(file), href: fileUrl(file) });
  for (const [id, to] of Object.entries({ previous: at - 1, next: at + 1 })) {
    const onclick = () => view(file, rows, to);
    Object.assign(byId(id), { hidden: rows.length === 1, disabled: !(to in rows), onclick });
  }
  clearStage();
  const picture = media(file, row);
  stage.append(picture, boxesOver(picture, file));
  if (!viewer.open) viewer.showModal();
}

byId("close").onclick = () => viewer.close();
viewer.addEventListener("click", (event) => event.target === viewer && viewer.close());
viewer.onclose = () => viewer.open || clearStage();
