// The dialog that shows a photo or plays a video, with its faces boxed and named. Back closes it.
import { nameFace } from "./actions.js";
import { get, messageOf } from "./api.js";
import { boxLayer } from "./boxes.js";
import { iconButton, setText } from "./controls.js";
import { showModal } from "./dialogs.js";
import { element, fill } from "./elements.js";
import { folderName, number } from "./format.js";
import { keyed } from "./lists.js";
import { player } from "./player.js";
import { dateOf, momentsOf, subjectLane } from "./results.js";
import { addressWith, currentRoute } from "./router.js";
import { face } from "./subjects.js";
import { tracksOf } from "./tracks.js";
import { zoomable } from "./zoom.js";

/** @typedef {{file: number, at: number, face?: number}} Moment */

const PHOTO_SIZE = 2048;
const ZOOMED_SIZE = 4096;
const SEEK_STEP = 5; // Seconds.
const MAX_LANES = 100;

/** @type {ReturnType<typeof viewer> | null} */
let shown = null;

/**
 * Opens `moments[index]`. Previous and Next step through the others.
 * @type {(moments: Moment[], index: number) => void}
 */
export function openViewer(moments, index) {
  if (!shown) history.pushState("viewer", "", addressWith(moments[index]));
  (shown ??= viewer()).go(moments, index);
}

/** @param {Moment | null} moment What the address asks for. */
export function followAddress(moment) {
  if (moment) (shown ??= viewer()).go([moment], 0);
  else shown?.dialog.close();
}

export const refreshViewer = () => shown?.refresh();

/** @param {string} text */
const excuse = (text) => element("p.excuse", {}, text);

/**
 * One file on the stage, with its lanes or its faces below, until `signal` aborts.
 * @param {ShownFile} file
 * @param {Media} media
 * @param {Moment} moment
 * @param {AbortSignal} signal
 */
function scene(file, media, moment, signal) {
  /** @type {(text: string) => void} */
  const fail = (text) => frame.replaceWith(excuse(text));
  const playing = file.photo ? null : player(file, media, moment.at, signal, fail);
  const picture = playing?.video ?? element("img", {
    src: `/v1/files/${file.id}/picture?size=${PHOTO_SIZE}`,
    alt: file.name,
    draggable: false,
    onerror: () => fail("This photo cannot be read."),
  });

  /** @type {(id: number, subject: Subject) => unknown} */
  function name(id, subject) {
    playing?.pause();
    return nameFace(id, subject);
  }
  const tracks = tracksOf(file);
  const boxes = boxLayer((/** @type {import("./tracks.js").TrackedFace} */ it) => name(it.id, it.subject));
  const frame = element("div.frame", {}, picture, boxes.node);
  const setShape = (/** @type {number} */ ratio) => ratio && frame.style.setProperty("--ratio", String(ratio));
  setShape(media.width / media.height);
  // Its pixels may not be square.
  playing?.video.addEventListener("resize", () => setShape(playing.video.videoWidth / playing.video.videoHeight));

  const lanes = element(file.photo ? "div.chips" : "div.lanes");
  const showLanes = keyed(lanes, (/** @type {FileLane & {id: string}} */ lane) => {
    if (playing) return subjectLane(file, lane, (mark) => openViewer(momentsOf(file, lane), mark));
    const { subject, marks } = lane;
    return element("button.chip", { onclick: () => name(marks[0].face, subject) },
      face(subject), element("bdi", {}, subject.label));
  });
  const showFile = (/** @type {IndexedFile} */ now) =>
    showLanes(now.lanes.slice(0, MAX_LANES).map((lane) => ({ ...lane, id: lane.subject.id })));
  showFile(file);

  (function draw() {
    if (signal.aborted) return;
    requestAnimationFrame(draw);
    const faces = tracks.at(playing?.time() ?? 0);
    if (playing) lanes.style.setProperty("--played", String(playing.update()));
    const ready = "complete" in picture ? picture.complete : picture.readyState >= picture.HAVE_CURRENT_DATA;
    frame.classList.toggle("waiting", !ready);
    boxes.show(faces, media, moment.face);
  })();

  let isSharp = !file.photo || Math.max(media.width, media.height) <= PHOTO_SIZE;

  return {
    file: file.id,
    /** Lays a larger copy over the photo, once that has loaded. */
    sharpen() {
      if (isSharp) return;
      isSharp = true;
      const src = `/v1/files/${file.id}/picture?size=${ZOOMED_SIZE}`;
      const larger = element("img", { src, alt: "", draggable: false });
      larger.onload = () => picture.after(larger);
    },
    frame,
    below: [playing?.controls, lanes],
    playing,
    /** @param {Moment} to */
    jump(to) {
      moment = to;
      playing?.seek(to.at);
      playing?.play();
    },
    async refresh() {
      tracks.refresh();
      showFile(await get(`/files/${file.id}`));
    },
  };
}

function viewer() {
  /** @type {Moment[]} */
  let moments = [];
  let index = 0;
  /** @type {ReturnType<typeof scene> | null} */
  let current = null;
  let life = new AbortController();

  /** @type {(list: Moment[], at: number) => Promise<void>} */
  async function go(list, at) {
    if (!list[at]) return;
    [moments, index] = [list, at];
    const moment = moments[index];
    history.replaceState(history.state, "", addressWith(moment));
    steps.hidden = moments.length < 2;
    previous.ariaDisabled = String(index === 0);
    next.ariaDisabled = String(index === moments.length - 1);
    setText(position, `${number(index + 1)} of ${number(moments.length)}`);
    if (current?.file === moment.file) return current.jump(moment);

    life.abort();
    current = null;
    const { signal } = (life = new AbortController());
    /** @type {ShownFile | string} */
    const file = await get(`/files/${moment.file}`).catch(messageOf);
    if (signal.aborted) return;
    if (below.contains(document.activeElement)) stage.focus();
    if (typeof file !== "string") {
      setText(title, file.name);
      setText(about, `${dateOf(file)} · ${folderName(file.folder)}`);
      about.title = `${file.folder}${file.name}`;
      if (file.media) current = scene(file, file.media, moment, signal);
      if (current) zoomable(stage, current.frame, signal, current.sharpen);
    }
    const problem = typeof file === "string" ? file : file.problem;
    fill(stage, current?.frame ?? excuse(problem ?? "This file cannot be shown."));
    fill(below, ...(current?.below ?? []));
  }

  const [title, about, position] = [element("h3"), element("p.hint"), element("small")];
  const previous = iconButton("left", "Previous", () => go(moments, index - 1));
  const next = iconButton("right", "Next", () => go(moments, index + 1));
  const steps = element("div.steps", {}, previous, position, next);
  const stage = element("div.stage", { tabIndex: -1, autofocus: true });
  const below = element("div.below");
  const enlarge = iconButton("enlarge", "Fill the window", () =>
    (enlarge.ariaPressed = String(dialog.classList.toggle("enlarged"))));
  /** @type {HTMLDialogElement} */
  const dialog = element("dialog", { id: "viewer", ariaLabel: "Viewer" },
    element("header", {},
      element("div", {}, title, about), steps, enlarge, iconButton("close", "Close", () => dialog.close())),
    stage, below);

  dialog.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const turn = { PageUp: -1, PageDown: 1 }[event.key];
    const playing = current?.playing;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (playing && step) playing.seek(playing.time() + step * SEEK_STEP);
    else if (step || turn) go(moments, index + (step ?? turn ?? 0));
    else if (playing && event.key === " " && !(event.target instanceof HTMLButtonElement)) playing.toggle();
    else return;
    event.preventDefault();
  });

  showModal(dialog).then(() => {
    life.abort();
    shown = null;
    const { moment, address } = currentRoute();
    if (moment && history.state === "viewer") history.back();
    else if (moment) history.replaceState(null, "", address);
  });
  return { dialog, go, refresh: () => current?.refresh() };
}
