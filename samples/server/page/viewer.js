// The dialog that shows a photo or plays a video, with its faces boxed and named. Back closes it.
import { get, messageOf } from "./api.js";
import { iconButton, setText } from "./controls.js";
import { showModal } from "./dialogs.js";
import { element, fill } from "./elements.js";
import { folderName, number } from "./format.js";
import { dateOf } from "./results.js";
import { addressWith, currentRoute } from "./router.js";
import { excuse, scene } from "./scene.js";
import { zoomable } from "./zoom.js";

/** @typedef {{file: number, at: number, face?: number}} Moment */

const SEEK_STEP = 5; // Seconds.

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
