// The address after # says what is shown: "#/search?subject=p1", and "&file=7&at=3.5" for the viewer on top of that.
import { withQuery } from "./api.js";
import { byId } from "./elements.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} node
 * @property {string} title
 * @property {() => Promise<unknown>} refresh Called on entering, and when the gallery or the index has changed.
 * @property {() => unknown} [tick] Called about once a second, for what changes by itself.
 * @property {(event: KeyboardEvent) => unknown} [onkey]
 */
/** @typedef {(params: URLSearchParams, id: string) => View} MakeView */

const KEPT_VIEWS = 6; // Going back to one of these finds its lists and its scroll position as they were.

/** @type {Map<string, {view: View, scroll: number}>} By address, the oldest first. */
const kept = new Map();
let shownAddress = "";

export const currentView = () => kept.get(shownAddress)?.view;

export function currentRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, id = ""] = path.split("/");
  const params = new URLSearchParams(query);
  const moment = params.has("file") ? { file: Number(params.get("file")), at: Number(params.get("at")) || 0 } : null;
  params.delete("file");
  params.delete("at");
  const base = `#/${path || "people"}`;
  const address = String(params) ? `${base}?${params}` : base;
  return { section: section || "people", id, params, moment, base, address };
}

/**
 * Records the shown view's filters in the address, without making it anew.
 * @param {import("./api.js").Query} query
 */
export function rememberFilters(query) {
  const entry = kept.get(shownAddress);
  if (!entry) return;
  kept.delete(shownAddress);
  shownAddress = withQuery(currentRoute().base, query);
  kept.set(shownAddress, entry);
  history.replaceState(null, "", shownAddress);
}

/** @param {{file: number, at: number}} moment */
export const addressWith = ({ file, at }) =>
  `${shownAddress}${shownAddress.includes("?") ? "&" : "?"}file=${file}&at=${at}`;

/** @param {Record<string, MakeView>} views */
export function showRoute(views) {
  const { section, id, params, address } = currentRoute();
  if (address === shownAddress) return;
  if (!Object.hasOwn(views, section)) return location.replace("#/people");
  const left = kept.get(shownAddress);
  if (left) left.scroll = scrollY;
  const entry = kept.get(address) ?? { view: views[section](params, id), scroll: 0 };
  kept.delete(address);
  kept.set((shownAddress = address), entry);
  if (kept.size > KEPT_VIEWS) kept.delete([...kept.keys()][0]);

  byId("view").replaceChildren(entry.view.node);
  document.title = `${entry.view.title} · l1face`;
  scrollTo(0, entry.scroll);
  entry.view.refresh();
}

/** Takes every view away, with what it shows. */
export function dropViews() {
  kept.clear();
  shownAddress = "";
  byId("view").replaceChildren();
}
