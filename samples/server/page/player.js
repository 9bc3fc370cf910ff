// A video with controls of our own, since the browser's would lie under the boxes.
import { messageOf } from "./api.js";
import { canPlayClips, playClips } from "./clips.js";
import { iconButton, setText } from "./controls.js";
import { element } from "./elements.js";
import { timecode } from "./format.js";
import { icon } from "./icons.js";
import { lengthOf } from "./results.js";

/** @type {(button: HTMLElement, picture: import("./icons.js").Icon, title: string) => void} */
function relabel(button, picture, title) {
  Object.assign(button, { title, ariaLabel: title }).replaceChildren(icon(picture));
}

let muted = false; // From one video to the next.

/**
 * Plays the file itself if the browser can, and else the server's clips, until `signal` aborts.
 * @param {IndexedFile} file
 * @param {Media} media
 * @param {number} start
 * @param {AbortSignal} signal
 * @param {(message: string) => void} fail
 */
export function player(file, media, start, signal, fail) {
  const video = element("video", { playsInline: true, muted, ariaLabel: file.name });
  const duration = lengthOf(file) / 1000;
  let converting = false;
  let wantsPlay = true;

  function convert() {
    const type = media.clip_type;
    if (converting || !type || !canPlayClips(type)) return fail("The browser cannot play this video.");
    converting = true;
    start = time();
    playClips(video, { id: file.id, duration, type, start }, signal, (error) => fail(messageOf(error)));
  }

  const time = () => (video.readyState && video.videoWidth ? video.currentTime : start);

  function play() {
    wantsPlay = true;
    video.play().catch(() => {}); // If the browser wants a click for that, the button is there.
  }
  function pause() {
    wantsPlay = false;
    video.pause();
  }
  /** @param {number} to */
  function seek(to) {
    start = Math.min(Math.max(to, 0), duration);
    if (video.readyState) video.currentTime = start;
  }
  const toggle = () => (video.paused ? play() : pause());

  video.onerror = () => signal.aborted || convert();
  video.onloadedmetadata = () => {
    if (!video.videoWidth) return convert(); // The browser decodes the sound only.
    video.currentTime = start;
    if (wantsPlay) play();
  };
  video.onclick = toggle;
  signal.addEventListener("abort", () => {
    video.removeAttribute("src"); // With load(), this silences it and lets go of the file.
    video.load();
  });
  if (media.type && video.canPlayType(media.type)) video.src = `v1/files/${file.id}/content`;
  else queueMicrotask(convert);

  const playButton = iconButton("play", "Play", toggle);
  video.onplay = () => relabel(playButton, "pause", "Pause");
  video.onpause = () => relabel(playButton, "play", "Play");
  const soundButton = iconButton("sound", "Mute", () => (muted = video.muted = !video.muted));
  video.onvolumechange = () => relabel(soundButton, video.muted ? "mute" : "sound", video.muted ? "Unmute" : "Mute");
  if (muted) relabel(soundButton, "mute", "Unmute");
  const clock = element("time");
  const slider = element("input", { type: "range", max: String(duration), step: "any", ariaLabel: "Position" });
  slider.oninput = () => seek(slider.valueAsNumber);
  const controls = element("div.lane.transport", {}, element("div", {}, playButton, soundButton, clock), slider);

  /** Brings the controls up to date, and returns the share that has been played. */
  function update() {
    const now = timecode(1000 * time());
    slider.valueAsNumber = time();
    slider.ariaValueText = now;
    setText(clock, `${now} / ${timecode(1000 * duration)}`);
    return time() / duration;
  }
  return { video, controls, time, play, pause, toggle, seek, update };
}
