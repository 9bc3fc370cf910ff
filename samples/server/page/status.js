// What the server has and does, as last heard.
import { get, hasCode } from "./api.js";
import { oneAtATime, sleep } from "./timing.js";

const POLL_PERIOD = 1000;

/** Set before any view is made. */
export let status = /** @type {Status} */ ({});
/** @type {"up" | "lost" | "locked"} "locked" wants the token. */
export let connection = "lost";

export const hasVisits = () => status.cameras > 0 || status.history_days !== null;

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener Called after each poll. */
export const onStatus = (listener) => listeners.push(listener);

export const poll = oneAtATime(async () => {
  try {
    status = await get("/status");
    connection = "up";
  } catch (error) {
    // A busy server is not a lost one.
    if (!hasCode(error, 503)) connection = hasCode(error, 401) ? "locked" : "lost";
  }
  for (const listener of listeners) listener();
});

export async function pollWhileVisible() {
  document.addEventListener("visibilitychange", () => document.hidden || poll());
  await poll();
  for (;;) {
    await sleep(POLL_PERIOD);
    if (!document.hidden && connection !== "locked") await poll().catch(reportError);
  }
}
