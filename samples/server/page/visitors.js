// The part of People that lists the strangers whom the cameras have seen.
import { get } from "./api.js";
import { change } from "./changes.js";
import { sectionHeading, setText } from "./controls.js";
import { caption, element } from "./elements.js";
import { counted, number } from "./format.js";
import { keyed, pager } from "./lists.js";
import { face, nameField } from "./subjects.js";
import { steady } from "./visits.js";

/** @param {Visitor} visitor */
function card({ visits, latest }) {
  const { node, input } = nameField(latest, (name) => {
    input.value = "";
    return change("PUT", `/visitors/${latest.unknown}/name`, { name });
  });
  const detail = `${counted(visits, "visit")}${latest.maybe === null ? "" : ` · maybe ${latest.maybe}`}`;
  return element("div.card.stranger", {},
    element("a.subject", { href: `#/visit/${latest.id}`, title: latest.label },
      face(latest), caption(latest.label, detail)),
    node);
}

/** @param {() => boolean} isWanted */
export function visitors(isWanted) {
  const [cards, count] = [element("div.cards"), element("small")];
  const show = keyed(cards, (/** @type {Visitor & {id: number}} */ it) => card(it));
  const list = pager({
    size: 24,
    load: async (page) => (isWanted() ? get("/visitors", page) : { total: 0, items: [] }),
    show: (/** @type {Visitor[]} */ items, total) => {
      show(items.map((it) => ({ ...it, id: it.latest.unknown ?? 0, latest: steady(it.latest) })));
      setText(count, number(total));
      node.hidden = !items.length;
    },
  });
  const hint = "Strangers whom the cameras have seen clearly. A name goes to all their visits.";
  const node = element("section", { id: "visitors", hidden: true },
    ...sectionHeading(["Visitors ", count], hint), cards, list.more);
  return { ...list, node };
}
