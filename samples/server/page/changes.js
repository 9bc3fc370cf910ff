// Changes go to the server one after another, so that Undo takes them back in the order in which they were made.
import { send } from "./api.js";
import { button } from "./controls.js";
import { poll, status } from "./status.js";
import { toast } from "./toasts.js";

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** Resolves once the server has answered those that have been sent so far. */
export const changesMade = () => queue;

/**
 * Runs `job` after those before it, and then hears what has become of the server.
 * @template T
 * @param {() => Promise<T>} job
 */
export function inTurn(job) {
  const done = queue.then(job).finally(poll);
  queue = done.catch(() => {});
  return done;
}

/**
 * @param {Change} made
 * @param {string[]} details
 */
export function announce({ id, description, warnings }, details = warnings) {
  toast(description, { details, action: id === null ? null : button("Undo", () => undo(id), { look: "quiet" }) });
}

/**
 * Makes a change and says so. A failure is thrown, and main.js shows those that nobody catches.
 * @param {Parameters<typeof send>} request
 */
export const change = (...request) =>
  inTurn(async () => {
    /** @type {Change} */
    const made = await send(...request);
    announce(made);
    return made;
  });

/** @param {number} [id] Without it, the latest change. */
export const undo = (id) =>
  inTurn(async () => {
    const latest = id ?? status.undo?.id ?? null;
    if (latest === null) return toast("There is nothing to undo.");
    announce({ ...(await send("DELETE", `/changes/${latest}`)), id: null });
  });
