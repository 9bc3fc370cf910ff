// Shows a picture as its blurred copy will be, and lets the user add and remove masks.
import { get, messageOf, send, withQuery } from "./api.js";
import { change } from "./changes.js";
import { button, labelled, setText } from "./controls.js";
import { ask, confirm } from "./dialogs.js";
import { element } from "./elements.js";
import { currentRoute } from "./router.js";
import { sleep } from "./timing.js";
import { framesAt, windowsOf } from "./windows.js";

const BLOCKS = 5;
const LOOKING = "Looking for everything that may be a face…";
const POLL_TIME = 400;
const USUAL_LENGTH = 3; // Seconds, for an area in a video.
const MOST_PIXELS = 2048; // Along the canvas.

/** @type {(mask: Box, point: number[]) => boolean} */
const holds = ([x, y, width, height], [u, v]) => Math.hypot((u - x) / width - 0.5, (v - y) / height - 0.5) <= 0.5;

/** @type {(file: IndexedFile, time: number) => Promise<{from: number, to: number} | null>} */
const askWhen = (file, time) =>
  ask("Hide this area", (answer) => {
    const field = (/** @type {number} */ seconds) =>
      element("input.field", { type: "number", min: "0", step: "any", required: true, value: seconds.toFixed(2) });
    const [from, to] = [field(Math.floor(100 * time) / 100), field(Math.min(time + USUAL_LENGTH, file.duration))];
    function submit() {
      to.min = from.value;
      if (from.reportValidity() && to.reportValidity()) answer({ from: from.valueAsNumber, to: to.valueAsNumber });
    }
    return [
      element("p.hint", {}, "It stays in this place. For a face that moves, add the face instead."),
      element("div.span", {}, labelled("From second", from), labelled("To second", to)),
      element("footer", {},
        button("In the whole video", () => answer({ from: 0, to: file.duration })),
        button("Hide", submit, { look: "primary" })),
    ];
  });

/**
 * Lasts until `signal` aborts. It keeps the people whom the page is about, as that page's export would.
 * @param {IndexedFile} file
 * @param {Media} media
 * @param {HTMLImageElement | HTMLVideoElement} picture
 * @param {AbortSignal} signal
 */
export function blurPreview(file, media, picture, signal) {
  const route = `/files/${file.id}/masks`;
  const subject = currentRoute().params.getAll("subject");
  const scale = Math.min(MOST_PIXELS / Math.max(media.width, media.height), 1);
  const canvas = element("canvas.masks", { width: media.width * scale, height: media.height * scale });
  const [pen, blocks] = [canvas, element("canvas", { width: BLOCKS, height: BLOCKS })].map((it) =>
    /** @type {CanvasRenderingContext2D} */ (it.getContext("2d")));
  const note = element("p.hint", { role: "status" }, LOOKING);
  const windows = windowsOf(file, (query) => /** @type {Promise<Masks>} */ (get(route, { ...query, subject })));
  let isScanned = false;
  /** @type {MaskedFrame | undefined} */
  let shown;

  async function scan() {
    const look = () => /** @type {Promise<Masks>} */ (get(route, { seconds: 0.1, subject }));
    let masks = await look();
    if (!masks.frames) await send("POST", `${route}/scan`);
    while (!masks.frames && !signal.aborted) {
      await sleep(POLL_TIME);
      masks = await look();
      if (masks.progress) setText(note, `${LOOKING} ${Math.floor(100 * masks.progress)}%`);
      else if (!masks.frames && masks.progress === null) throw new Error(masks.problem ?? "That was stopped.");
    }
    isScanned = true;
    setText(note, "Click a mask to remove it.");
  }
  scan().catch((error) => setText(note, messageOf(error)));

  /** @param {MaskedFrame} frame */
  function paint({ hidden, clear }) {
    const across = ("naturalWidth" in picture ? picture.naturalWidth : picture.videoWidth) / media.width;
    const down = ("naturalHeight" in picture ? picture.naturalHeight : picture.videoHeight) / media.height;
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.clearRect(0, 0, media.width, media.height);
    pen.imageSmoothingEnabled = false;
    blocks.imageSmoothingQuality = "high";
    for (const [x, y, width, height] of hidden) {
      blocks.clearRect(0, 0, BLOCKS, BLOCKS);
      blocks.drawImage(picture, x * across, y * down, width * across, height * down, 0, 0, BLOCKS, BLOCKS);
      pen.save();
      pen.beginPath();
      pen.ellipse(x + width / 2, y + height / 2, width / 2, height / 2, 0, 0, 2 * Math.PI);
      pen.clip();
      pen.fill(); // A block that reaches beyond the picture would let it through.
      pen.drawImage(blocks.canvas, x, y, width, height);
      pen.restore();
    }
    for (const box of clear) pen.clearRect(...box);
  }

  canvas.onclick = async ({ offsetX, offsetY }) => {
    const point = [(offsetX / canvas.offsetWidth) * media.width, (offsetY / canvas.offsetHeight) * media.height];
    if (!shown?.hidden.some((mask) => holds(mask, point))) return;
    const { time } = shown;
    if ("pause" in picture) picture.pause();
    const consequence = `What is under it will be sharp in blurred copies of this ${file.photo ? "photo" : "video"}.`;
    if (await confirm("Remove this mask?", consequence, "Remove", "danger"))
      await change("POST", withQuery(`${route}/remove`, { subject }), { point, time });
  };
  picture.after(canvas);
  signal.addEventListener("abort", () => [canvas, note].forEach((it) => it.remove()));

  return {
    note,
    refresh: windows.refresh,
    /** @param {number} time Returns whether its masks are known. */
    show(time) {
      const frames = isScanned && windows.at(time)?.frames;
      if (!frames) return false;
      const now = framesAt(frames, time)[0] ?? frames[0];
      if (now && (now !== shown || !file.photo)) paint(now);
      shown = now;
      return true;
    },
    /** @type {(box: Box, time: number) => Promise<unknown>} */
    async hide(box, time) {
      const when = file.photo ? {} : await askWhen(file, time);
      return when && change("POST", `${route}/add`, { box, ...when });
    },
  };
}
