// Where a file's faces are at any time. They are fetched a window at a time, a little ahead.
import { get } from "./api.js";

const WINDOW = 10; // Seconds.
const MAX_GAP = 0.5; // A box glides between frames up to so far apart, and windows overlap by as much.
const EARLY = 0.002; // Times are rounded, and a frame must not be missed for that.
const RETRY_TIME = 2000;

/** @typedef {import("./boxes.js").Boxed & {subject: Subject}} TrackedFace */

/**
 * @param {Boxes} boxes
 * @param {number} time
 * @returns {TrackedFace[]}
 */
function facesAt({ frames, subjects }, time) {
  const later = frames.findIndex((frame) => frame.time > time + EARLY);
  const now = frames[(later < 0 ? frames.length : later) - 1];
  const next = frames[later];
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
  /** @type {Map<number, Boxes>} */
  const windows = new Map();
  /** @type {Map<number, object>} The latest request for each window. */
  const requests = new Map();

  /** @param {number} index */
  async function want(index) {
    if (requests.has(index) || index * WINDOW > file.duration) return;
    const query = { from: Math.max(index * WINDOW - MAX_GAP, 0), seconds: WINDOW + 2 * MAX_GAP };
    requests.set(index, query);
    try {
      const boxes = await get(`/files/${file.id}/boxes`, query);
      if (requests.get(index) === query) windows.set(index, boxes);
    } catch {
      setTimeout(() => requests.delete(index), RETRY_TIME);
    }
  }

  return {
    /** @param {number} time */
    at(time) {
      const index = Math.floor(time / WINDOW);
      want(index);
      want(index + 1);
      for (const old of [...requests.keys(), ...windows.keys()].filter((it) => Math.abs(it - index) > 1)) {
        requests.delete(old);
        windows.delete(old);
      }
      const boxes = windows.get(index);
      return boxes ? facesAt(boxes, time) : [];
    },
    /** Asks again, and shows what it has meanwhile. */
    refresh: () => requests.clear(),
  };
}
