// What the server knows of a file's frames, fetched a window of time at a time, a little ahead.

const WINDOW = 10; // Seconds.
export const MAX_GAP = 0.5; // Windows overlap by so much.
const EARLY = 0.002; // Times are rounded, and a frame must not be missed for that.
const RETRY_TIME = 2000;

/**
 * The frame that shows at `time`, and the next.
 * @template {{time: number}} Frame
 * @param {Frame[]} frames
 * @param {number} time
 * @returns {[Frame | undefined, Frame | undefined]}
 */
export function framesAt(frames, time) {
  const later = frames.findIndex((frame) => frame.time > time + EARLY);
  return [frames[(later < 0 ? frames.length : later) - 1], frames[later]];
}

/**
 * @template Answer
 * @param {IndexedFile} file
 * @param {(query: {from: number, seconds: number}) => Promise<Answer>} load
 */
export function windowsOf(file, load) {
  /** @type {Map<number, Answer>} */
  const windows = new Map();
  /** @type {Map<number, object>} The latest request for each window. */
  const requests = new Map();

  /** @param {number} index */
  async function want(index) {
    if (requests.has(index) || index * WINDOW > file.duration) return;
    const query = { from: Math.max(index * WINDOW - MAX_GAP, 0), seconds: WINDOW + 2 * MAX_GAP };
    requests.set(index, query);
    try {
      const answer = await load(query);
      if (requests.get(index) === query) windows.set(index, answer);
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
      return windows.get(index);
    },
    /** Asks again, and gives what it has meanwhile. */
    refresh: () => requests.clear(),
  };
}
