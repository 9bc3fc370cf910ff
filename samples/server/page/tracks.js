// Where a file's faces are at any time.
import { get } from "./api.js";
import { MAX_GAP, framesAt, windowsOf } from "./windows.js";

/** @typedef {import("./boxes.js").Boxed & {subject: Subject}} TrackedFace */

/**
 * @param {Boxes} boxes
 * @param {number} time
 * @returns {TrackedFace[]}
 */
function facesAt({ frames, subjects }, time) {
  const [now, next] = framesAt(frames, time);
  if (!now) return [];
  const glides = next && next.time - now.time <= MAX_GAP;
  const share = glides ? Math.max(time - now.time, 0) / (next.time - now.time) : 0;
  return now.faces.map(({ face, subject: id, box: from }) => {
    const to = next?.faces.find((it) => it.face === face)?.box ?? from;
    const box = /** @type {Box} */ (from.map((value, i) => value + share * (to[i] - value)));
    return { id: face, box, subject: subjects[id], name: subjects[id].name, label: subjects[id].label };
  });
}

/** @param {IndexedFile} file */
export function tracksOf(file) {
  const windows = windowsOf(file, (query) => get(`/files/${file.id}/boxes`, query));
  return {
    /** @param {number} time */
    at(time) {
      const boxes = windows.at(time);
      return boxes ? facesAt(boxes, time) : [];
    },
    refresh: windows.refresh,
  };
}
