// The names that photos already carry in their face tags, and accepting them.
import { get } from "./api.js";
import { change } from "./changes.js";
import { button, sectionHeading, setText } from "./controls.js";
import { caption, element } from "./elements.js";
import { counted, number } from "./format.js";
import { keyed, pager } from "./lists.js";
import { face } from "./subjects.js";

/**
 * It can take a while, since the faces that a scan has missed are looked at now.
 * @type {(text: string, choice: {name?: string, file?: number}, look?: "quiet") => HTMLButtonElement}
 */
function acceptButton(text, choice, look = undefined) {
  const node = button(text, () => {
    node.disabled = true;
    return change("POST", "/tags/accept", choice).finally(() => (node.disabled = false));
  }, { look });
  return node;
}

/** @param {TaggedName} tagged */
const card = ({ name, faces, pictures }) =>
  element("div.card.tagged", {},
    element("div.pictures", {}, ...(pictures.length ? pictures : [null]).map((picture) => face({ name, picture }))),
    caption(name, counted(faces, "tag")),
    Object.assign(acceptButton("Accept", { name }), { ariaLabel: `Accept the tags of ${name}` }));

/** For People. */
export function taggedNames() {
  const [cards, count] = [element("div.cards"), element("small")];
  const show = keyed(cards, (/** @type {TaggedName & {id: string}} */ it) => card(it));
  const list = pager({
    size: 14,
    load: (page) => get("/tags", page),
    show: (/** @type {TaggedName[]} */ items, total) => {
      show(items.map((it) => ({ ...it, id: it.name })));
      setText(count, number(total));
      node.hidden = !total;
    },
  });
  const hint = "Other programs have put these names in your photos. They count here once you accept them.";
  const node = element("section", { id: "tags", hidden: true },
    ...sectionHeading(["Face tags ", count], hint, acceptButton("Accept all", {}, "quiet")), cards, list.more);
  return { node, refresh: list.refresh };
}

/**
 * For the viewer.
 * @param {IndexedFile} file
 */
export function tagsOn(file) {
  /** @type {Tag[]} */
  let tags = [];
  const accept = Object.assign(acceptButton("Accept tags", { file: file.id }), { hidden: true });
  async function refresh() {
    if (file.photo) tags = (await get(`/files/${file.id}/tags`)).items;
    accept.hidden = !tags.length;
  }
  refresh();
  return {
    accept,
    refresh,
    /** @param {number} id A face's. */
    nameOn: (id) => tags.find((it) => it.face === id)?.name,
    /** Those on which no face is shown, as boxes. */
    missed: () => tags.flatMap(({ name, face: id, box }, i) =>
      (id === null ? { id: -1 - i, box, name: null, label: `Tag: ${name}`, tag: name } : [])),
  };
}
