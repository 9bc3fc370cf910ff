// Boxes and names over the viewer's photo or video.
import { files, isNamed, label, points } from "./data.js";
import { tintOf } from "./faces.js";
import { element, tinted } from "./shared/elements.js";

/**
 * Each face of `file` at `time`, between the two points of its path around that moment.
 * @param {number} file
 * @param {number} time
 */
function boxesAt(file, time) {
  const found = [];
  const end = points.endOfFile[file];
  for (let row = end - files.points[file]; row < end; row++) {
    const next = files.isPhoto[file] ? row : row + 1;
    const isUnderWay = next < end && !points.startsPath[next] && points.time[row] <= time && time < points.time[next];
    if (next !== row && !isUnderWay) continue;
    const share = isUnderWay ? (time - points.time[row]) / (points.time[next] - points.time[row]) : 0;
    const sides = [points.x, points.y, points.width, points.height];
    found.push({ subject: points.subject[row], box: sides.map((it) => it[row] + share * (it[next] - it[row])) });
  }
  return found;
}

/**
 * A layer that follows `picture` for as long as that is shown.
 * @param {HTMLImageElement | HTMLVideoElement} picture
 * @param {number} file
 */
export function boxesOver(picture, file) {
  const layer = element("div.boxes");
  let drawn = "";
  function draw() {
    if (!picture.isConnected) return;
    requestAnimationFrame(draw);
    const [width, height, time] = picture instanceof HTMLVideoElement
      ? [picture.videoWidth, picture.videoHeight, 1000 * picture.currentTime]
      : [picture.naturalWidth, picture.naturalHeight, 0];
    if (!width || drawn === `${width} ${time}`) return;
    drawn = `${width} ${time}`;
    layer.style.setProperty("--ratio", String(width / height));
    layer.replaceChildren(...boxesAt(file, time + 1).map(({ subject, box }) => {
      const node = element("span.box", { className: isNamed(subject) ? "named" : "" },
        element("bdi", {}, label(subject)));
      const [left, top, across, down] = box.map((value, i) => `${(100 * value) / (i % 2 ? height : width)}%`);
      Object.assign(node.style, { left, top, width: across, height: down });
      return tinted(node, tintOf(subject));
    }));
  }
  requestAnimationFrame(draw);
  return layer;
}
