// Plays a video that the browser cannot open, from short clips that the server converts as they are needed.
import { hasCode, request, withQuery } from "./api.js";
import { oneAtATime, sleep } from "./timing.js";

const CLIP = 2; // Seconds. Longer clips cost the server less, and start later after a seek.
const AHEAD = 6;
const BUSY_WAIT = 300;

/** @type {typeof MediaSource | undefined} An iPhone has only the managed kind. */
const Source = window.MediaSource ?? /** @type {any} */ (window).ManagedMediaSource;

/** @type {(target: EventTarget, type: string) => Promise<unknown>} */
const once = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

/** @param {TimeRanges} ranges */
const listed = (ranges) => Array.from({ length: ranges.length }, (_, i) => [ranges.start(i), ranges.end(i)]);

/** @param {string | null} type */
export const canPlayClips = (type) => Boolean(type && Source?.isTypeSupported(type));

/**
 * Feeds `video` until `signal` aborts.
 * @param {HTMLVideoElement} video
 * @param {{id: number, duration: number, type: string, start: number}} file
 * @param {AbortSignal} signal
 * @param {(error: unknown) => void} fail
 */
export async function playClips(video, { id, duration, type, start }, signal, fail) {
  const source = new /** @type {typeof MediaSource} */ (Source)();
  const url = URL.createObjectURL(source);
  Object.assign(video, { disableRemotePlayback: true, src: url });
  await once(source, "sourceopen");
  URL.revokeObjectURL(url);
  if (signal.aborted) return;
  source.duration = duration;
  const buffer = source.addSourceBuffer(type);
  const clips = Math.max(Math.ceil(duration / CLIP), 1);
  const clipAt = (/** @type {number} */ time) => Math.min(Math.floor(time / CLIP), clips - 1);
  const position = () => (video.readyState ? video.currentTime : start);
  let first = clipAt(start); // The clips from `first` up to `next` have been appended.
  let next = first;

  /** A video's first picture may come late, and a damaged one has holes. */
  function jumpOverGap() {
    const time = video.currentTime;
    const range = listed(video.buffered).find(([, end]) => end > time + 0.1);
    if (range && range[0] > time && clipAt(range[0]) < next) video.currentTime = range[0];
  }

  async function append(/** @type {number} */ clip) {
    const response = await request(withQuery(`/files/${id}/clip`, { from: clip * CLIP, seconds: CLIP }), { signal });
    const bytes = await response.arrayBuffer();
    if (bytes.byteLength) {
      buffer.appendBuffer(bytes);
      await once(buffer, "updateend");
    }
    if (next === clip) next++; // Unless the user has gone elsewhere meanwhile.
  }

  const feed = oneAtATime(async () => {
    const isDue = () => next * CLIP < position() + AHEAD || !listed(video.buffered).some(([, end]) => end > position());
    while (!signal.aborted && next < clips && isDue()) {
      await append(next).catch((error) => (hasCode(error, 503) ? sleep(BUSY_WAIT) : Promise.reject(error)));
      jumpOverGap();
    }
    if (next === clips && source.readyState === "open") source.endOfStream();
  });
  const keepFed = () => feed().catch((error) => signal.aborted || fail(error));

  video.addEventListener("seeking", () => {
    const time = video.currentTime;
    const isHeld = listed(video.buffered).some(([from, to]) => from <= time && time < to);
    if (!isHeld || clipAt(time) < first || clipAt(time) >= next) first = next = clipAt(time);
    keepFed();
  }, { signal });
  video.addEventListener("timeupdate", keepFed, { signal });
  video.addEventListener("waiting", () => keepFed().then(jumpOverGap), { signal });
  await keepFed();
}
