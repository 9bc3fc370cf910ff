// Short messages at the foot of the window.
import { messageOf } from "./api.js";
import { iconButton } from "./controls.js";
import { byId, element } from "./elements.js";

const PLAIN_TIME = 7000; // A warning or a failure stays until it is closed or replaced.

const tray = byId("toasts");

/** A modal dialog disables all else, so the toasts live in the topmost one. */
export function keepToastsOnTop() {
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(tray);
}

/**
 * Replaces the last toast of its kind.
 * @param {string} text
 * @param {{details?: string[], action?: HTMLElement | null, failed?: boolean}} options
 */
export function toast(text, { details = [], action = null, failed = false } = {}) {
  const kind = failed ? "failed" : "done";
  /** @type {HTMLElement} */
  const node = element("div.toast", { className: kind, role: failed ? "alert" : "status" },
    element("div", {}, element("bdi", {}, text), ...details.map((detail) => element("p.detail", {}, detail))),
    action,
    iconButton("close", "Dismiss", () => node.remove()));
  tray.querySelector(`.${kind}`)?.remove();
  tray.append(node);
  // A touch screen goes on hovering where it was last touched.
  const inUse = matchMedia("(hover: hover)").matches ? ":hover, :focus-within" : ":focus-within";
  const fade = () => (node.matches(inUse) ? setTimeout(fade, PLAIN_TIME) : node.remove());
  if (!details.length) setTimeout(fade, failed ? 2 * PLAIN_TIME : PLAIN_TIME);
}

/** @param {unknown} error */
export const showFailure = (error) => toast(messageOf(error), { failed: true });
