// A camera's picture with its overlays. Frames are asked for only while it can be seen, so that none is made in vain.
import { request, withQuery } from "./api.js";
import { boxLayer } from "./boxes.js";
import { element } from "./elements.js";
import { sleep } from "./timing.js";
import { nameVisit } from "./visits.js";

const SIZES = [480, 720, 960, 1280, 1920]; // Few, so that those who watch can share a picture.
const MIN_PERIOD = 60; // Milliseconds between frames. Less is smoother, and costs the server and a battery more.
const RETRY_TIME = 1000;

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
}

/**
 * @param {Camera} camera
 * @param {HTMLElement} zones
 */
export function livePicture(camera, zones) {
  const canvas = element("canvas", { role: "img", ariaLabel: `Live picture of ${camera.name}` });
  const boxes = boxLayer((/** @type {CameraFrame["faces"][0] & {id: number}} */ { visit }) =>
    visit !== null && nameVisit(visit));
  const node = element("div.frame.waiting", {}, canvas, zones, boxes.node);

  /** @type {number | undefined} */
  let serial;
  let inSight = false;
  let watching = false;

  async function showNextFrame() {
    const pixels = Math.max(node.clientWidth, node.clientHeight) * Math.min(devicePixelRatio, 2);
    const size = SIZES.find((it) => it >= pixels) ?? SIZES.at(-1);
    const response = await request(withQuery(`/cameras/${camera.id}/frame`, { after: serial, size }));
    if (response.status === 204) {
      serial = undefined; // A server that has started again counts from the start.
      return sleep(RETRY_TIME / 4);
    }
    /** @type {CameraFrame} */
    const frame = await response.json();
    const bitmap = await decode(frame.jpeg);
    // The picture and its boxes change together.
    serial = frame.serial;
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height }).getContext("2d")?.drawImage(bitmap, 0, 0);
    bitmap.close();
    node.style.setProperty("--ratio", String(frame.width / frame.height));
    node.classList.remove("waiting");
    boxes.show(frame.faces.map((it) => ({ ...it, id: it.track })), frame);
  }

  async function watch() {
    if (watching) return;
    watching = true;
    while (inSight && node.isConnected && !document.hidden)
      await Promise.all([showNextFrame().catch(() => sleep(RETRY_TIME)), sleep(MIN_PERIOD)]);
    watching = false;
  }

  new IntersectionObserver((entries) => {
    inSight = entries[entries.length - 1].isIntersecting;
    watch();
  }).observe(node);
  return { node, watch };
}
