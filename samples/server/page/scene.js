// One file on the viewer's stage: its picture, its boxes or its blurred preview, and the tools and lanes below.
import { addFace, nameFace } from "./actions.js";
import { get } from "./api.js";
import { blurPreview } from "./blur-preview.js";
import { boxLayer } from "./boxes.js";
import { button, setText } from "./controls.js";
import { drawBox } from "./draw-box.js";
import { element } from "./elements.js";
import { keyed } from "./lists.js";
import { player } from "./player.js";
import { momentsOf, subjectLane } from "./results.js";
import { face } from "./subjects.js";
import { tagsOn } from "./tags.js";
import { tracksOf } from "./tracks.js";
import { openViewer } from "./viewer.js";

const PHOTO_SIZE = 2048;
const ZOOMED_SIZE = 4096;
const MAX_LANES = 100;

/** @param {string} text */
export const excuse = (text) => element("p.excuse", {}, text);

/**
 * A button that stays pressed for as long as something lasts. Pressing it again aborts that, and so does `signal`.
 * @param {string} text
 * @param {import("./icons.js").Icon} icon
 * @param {AbortSignal} signal
 * @param {(life: AbortSignal) => Promise<unknown>} run
 */
function mode(text, icon, signal, run) {
  /** @type {AbortController | null} */
  let life = null;
  const stop = () => life?.abort();
  const node = button(text, async () => {
    if (life) return stop();
    life = new AbortController();
    node.ariaPressed = "true";
    await run(life.signal).finally(() => {
      stop();
      life = null;
      node.ariaPressed = "false";
    });
  }, { icon });
  node.ariaPressed = "false";
  signal.addEventListener("abort", stop);
  return { node, stop };
}

/**
 * Lasts until `signal` aborts.
 * @param {ShownFile} file
 * @param {Media} media
 * @param {import("./viewer.js").Moment} moment
 * @param {AbortSignal} signal
 */
export function scene(file, media, moment, signal) {
  /** @type {(text: string) => void} */
  const fail = (text) => frame.replaceWith(excuse(text));
  const playing = file.photo ? null : player(file, media, moment.at, signal, fail);
  const picture = playing?.video ?? element("img", {
    src: `v1/files/${file.id}/picture?size=${PHOTO_SIZE}`,
    alt: file.name,
    draggable: false,
    onerror: () => fail("This photo cannot be read."),
  });
  const now = () => playing?.time() ?? 0;

  /** @type {(id: number, subject: Subject) => unknown} */
  function name(id, subject) {
    playing?.pause();
    return nameFace(id, subject, { time: playing?.time(), tag: tags.nameOn(id) });
  }
  const [tracks, tags] = [tracksOf(file), tagsOn(file)];
  const boxes = boxLayer((/** @type {import("./boxes.js").Boxed & {subject?: Subject}} */ it) =>
    (it.subject ? name(it.id, it.subject) : addFace(file, it.box, 0, it.tag)));
  const frame = element("div.frame", {}, picture, boxes.node);
  const setShape = (/** @type {number} */ ratio) => ratio && frame.style.setProperty("--ratio", String(ratio));
  setShape(media.width / media.height);
  // Its pixels may not be square.
  playing?.video.addEventListener("resize", () => setShape(playing.video.videoWidth / playing.video.videoHeight));

  /** @type {ReturnType<typeof blurPreview> | null} */
  let preview = null;
  const advice = element("p.hint", { role: "status" });
  /** @type {(what: string, use: (box: Box) => unknown) => (life: AbortSignal) => Promise<unknown>} */
  const drawing = (what, use) => async (life) => {
    for (const other of [adding, hiding]) if (frame.querySelector(".drawing")) other.stop();
    playing?.pause();
    setText(advice, `Drag a box around ${what}.`);
    const box = await drawBox(frame, media, life);
    setText(advice, "");
    return box && use(box);
  };
  const adding = mode("Add a face", "plus", signal, drawing("the face", (box) => addFace(file, box, now())));
  const hiding = mode("Hide an area", "frame", signal, drawing("what to hide", (box) => preview?.hide(box, now())));
  const previewing = mode("Blurred copy", "hide", signal, async (life) => {
    preview = blurPreview(file, media, picture, life);
    advice.after(preview.note);
    hiding.node.hidden = false;
    await new Promise((resolve) => life.addEventListener("abort", resolve));
    hiding.stop();
    hiding.node.hidden = true;
    preview = null;
  });
  hiding.node.hidden = true;
  const tools = element("div.tools.modes", {}, adding.node, previewing.node, hiding.node, tags.accept, advice);

  const lanes = element(file.photo ? "div.chips" : "div.lanes");
  const showLanes = keyed(lanes, (/** @type {FileLane & {id: string}} */ lane) => {
    if (playing) return subjectLane(file, lane, (mark) => openViewer(momentsOf(file, lane), mark));
    const { subject, marks } = lane;
    return element("button.chip", { onclick: () => name(marks[0].face, subject) },
      face(subject), element("bdi", {}, subject.label));
  });
  const showFile = (/** @type {IndexedFile} */ latest) =>
    showLanes(latest.lanes.slice(0, MAX_LANES).map((lane) => ({ ...lane, id: lane.subject.id })));
  showFile(file);

  function faces() {
    const withTags = tracks.at(now()).map((it) => {
      const tag = tags.nameOn(it.id);
      return tag && tag !== it.name ? { ...it, tag, label: `${it.name ? `${it.name} · ` : ""}Tag: ${tag}` } : it;
    });
    return [...withTags, ...tags.missed()];
  }

  (function draw() {
    if (signal.aborted) return;
    requestAnimationFrame(draw);
    if (playing) lanes.style.setProperty("--played", String(playing.update()));
    const isLoaded = "complete" in picture ? picture.complete : picture.readyState >= picture.HAVE_CURRENT_DATA;
    const previewed = /** @type {ReturnType<typeof blurPreview> | null} */ (preview);
    frame.classList.toggle("waiting", !isLoaded || previewed?.show(now()) === false);
    boxes.show(previewed ? [] : faces(), media, moment.face);
  })();

  let isSharp = !file.photo || Math.max(media.width, media.height) <= PHOTO_SIZE;

  return {
    file: file.id,
    /** Lays a larger copy over the photo, once that has loaded. */
    sharpen() {
      if (isSharp) return;
      isSharp = true;
      const src = `v1/files/${file.id}/picture?size=${ZOOMED_SIZE}`;
      const larger = element("img", { src, alt: "", draggable: false });
      larger.onload = () => picture.after(larger);
    },
    frame,
    below: [playing?.controls, tools, lanes],
    playing,
    /** @param {import("./viewer.js").Moment} to */
    jump(to) {
      moment = to;
      playing?.seek(to.at);
      playing?.play();
    },
    async refresh() {
      tracks.refresh();
      preview?.refresh();
      await Promise.all([tags.refresh(), get(`/files/${file.id}`).then(showFile)]);
    },
  };
}
