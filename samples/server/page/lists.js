// Lists that follow the server without disturbing the user: what stays keeps its pictures, its text and the focus.
import { element } from "./elements.js";
import { number } from "./format.js";
import { oneAtATime } from "./timing.js";

const MAX_LIMIT = 500; // Of one request.
const FOCUSABLE = "a, button, input";

/** @param {Element} row */
const controlsOf = (row) =>
  /** @type {HTMLElement[]} */ ([row, ...row.querySelectorAll(FOCUSABLE)].filter((it) => it.matches(FOCUSABLE)));

/**
 * Gives `fresh` the pictures that `old` has loaded, so that they do not blink.
 * @type {(old: Element, fresh: Element) => void}
 */
function handOverPictures(old, fresh) {
  const loaded = [...old.querySelectorAll("img")];
  for (const image of fresh.querySelectorAll("img")) {
    const twin = loaded.find((it) => it.src === image.src && old.contains(it));
    if (!twin) continue;
    twin.alt = image.alt;
    twin.style.setProperty("--tint", image.style.getPropertyValue("--tint"));
    image.replaceWith(twin);
  }
}

/**
 * Puts `rows` in this order. A node that moves loses the focus, so the others move around the one that has it.
 * @type {(list: Element, rows: Element[]) => void}
 */
function arrange(list, rows) {
  if (!rows.length) return;
  const pivot = Math.max(rows.findIndex((row) => row.contains(document.activeElement)), 0);
  if (rows[pivot].parentNode !== list) list.prepend(rows[pivot]);
  for (let i = pivot - 1; i >= 0; i--) if (rows[i].nextSibling !== rows[i + 1]) rows[i + 1].before(rows[i]);
  for (let i = pivot + 1; i < rows.length; i++)
    if (rows[i].previousSibling !== rows[i - 1]) rows[i - 1].after(rows[i]);
}

/**
 * Returns the function that shows items in `list`. A row is made again only when its item has changed, and not while
 * the user is typing in it. The focus of a row that goes passes to the next.
 * @template {{id: string | number}} Item
 * @param {Element} list
 * @param {(item: Item) => HTMLElement} render
 * @returns {(items: Item[]) => void}
 */
export function keyed(list, render) {
  /** @type {Map<string | number, {text: string, node: HTMLElement}>} */
  let rows = new Map();
  return (items) => {
    const active = /** @type {HTMLElement} */ (document.activeElement);
    const before = [...rows];
    const focused = before.findIndex(([, row]) => row.node.contains(active));
    const isDraft = (/** @type {Element} */ node) =>
      [...node.querySelectorAll("input")].some((it) => it.type === "text" && it.value && !it.readOnly);

    /** @type {typeof before} */
    const after = [...new Map(items.map((item) => [item.id, item])).values()].map((item) => {
      const old = rows.get(item.id);
      const text = JSON.stringify(item);
      if (old && (old.text === text || isDraft(old.node))) return [item.id, old];
      const node = render(item);
      if (old) handOverPictures(old.node, node);
      return [item.id, { text, node }];
    });
    // Or the rest of a half-typed name would go to whoever is next.
    if (focused >= 0 && isDraft(before[focused][1].node) && !after.some(([id]) => id === before[focused][0]))
      after.splice(focused, 0, before[focused]);

    const place = focused < 0 ? -1 : controlsOf(before[focused][1].node).indexOf(active);
    rows = new Map(after);
    for (const [id, row] of before) if (rows.get(id) !== row) row.node.remove();
    arrange(list, after.map(([, row]) => row.node));
    if (place < 0 || active.isConnected) return;
    const heir = before.slice(focused).map(([id]) => rows.get(id)).find(Boolean) ?? after.at(-1)?.[1];
    if (heir) controlsOf(heir.node)[place]?.focus({ preventScroll: true });
  };
}

/**
 * A list that the server gives a page at a time.
 * @template Item
 * @param {object} options
 * @param {number} options.size Of the first page.
 * @param {(page: {offset: number, limit: number}) => Promise<Listing<Item>>} options.load
 * @param {(items: Item[], total: number) => void} options.show
 * @param {boolean} [options.endless] Whether scrolling to the end is enough to get more.
 */
export function pager({ size, load, show, endless }) {
  /** @type {Item[]} */
  let items = [];
  let wanted = size;
  let stale = true;
  let restarts = 0;

  const update = oneAtATime(async () => {
    const began = restarts;
    const fresh = stale ? [] : [...items];
    stale = false;
    let total = Infinity;
    try {
      while (fresh.length < Math.min(wanted, total)) {
        const page = await load({ offset: fresh.length, limit: Math.min(wanted - fresh.length, MAX_LIMIT) });
        fresh.push(...page.items);
        total = page.items.length ? page.total : fresh.length;
      }
    } catch (error) {
      stale = true;
      throw error;
    }
    if (began !== restarts || total === Infinity) return;
    show((items = fresh), total);
    more.hidden = items.length >= total;
    more.textContent = `Show more (${number(total - items.length)} left)`;
    nearEnd.disconnect(); // Observing anew reports a button that is still in sight.
    if (endless) nearEnd.observe(more);
  });

  const extend = () => {
    wanted = items.length + Math.max(size, Math.min(items.length, 4 * size));
    return update();
  };
  const more = element("button.more", { hidden: true, onclick: extend });
  const nearEnd = new IntersectionObserver(([entry]) => entry.isIntersecting && extend(), { rootMargin: "300px" });

  /** Reads again all that is shown. */
  function refresh() {
    stale = true;
    return update();
  }
  /** Goes back to the first page, for when `load` means something else. */
  function restart() {
    restarts++;
    wanted = size;
    return refresh();
  }
  return { more, refresh, restart };
}
