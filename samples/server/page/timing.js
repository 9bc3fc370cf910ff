// When things run.

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Runs `job` one at a time. The calls that come meanwhile share one further run, so each sees what was done before it.
 * @param {() => Promise<void>} job
 */
export function oneAtATime(job) {
  let running = Promise.resolve();
  /** @type {Promise<void> | null} */
  let waiting = null;
  const run = () => {
    waiting = null;
    return (running = job());
  };
  return () => (waiting ??= running.then(run, run));
}

const TYPING_PAUSE = 150; // Longer asks the server less, and answers the user later.

/**
 * Runs `job` once the calls pause.
 * @param {() => unknown} job
 */
export function afterTyping(job) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(job, TYPING_PAUSE);
  };
}
