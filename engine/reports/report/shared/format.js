// Numbers, lengths of time and folders, in words.
const numberFormat = new Intl.NumberFormat("en");

/** @param {number} value */
export const number = (value) => numberFormat.format(value);

/** @type {(value: number, one: string, many?: string) => string} */
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

/** @param {string} path */
export const folderName = (path) => path.split("/").filter(Boolean).at(-1) ?? path;

/** @param {number} ms */
export function timecode(ms, hundredths = false) {
  const two = (/** @type {number} */ value) => String(Math.floor(value)).padStart(2, "0");
  const minutes = Math.floor(ms / 60000);
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${start}:${two((ms / 1000) % 60)}${hundredths ? `.${two((ms % 1000) / 10)}` : ""}`;
}

/** @param {number} ms */
export function span(ms) {
  if (ms < 59500) return `${Math.max(Math.round(ms / 1000), 1)} s`;
  return ms < 5400000 ? `${Math.round(ms / 60000)} min` : `${number(Math.round(ms / 360000) / 10)} h`;
}
