// People: everyone who has a name, and then the strangers, each with a field for theirs.
import { actionsOn, giveName, mergeStrangers, nameStrangers, setHidden } from "./actions.js";
import { get } from "./api.js";
import { button, code, empty, heading, linkButton, sectionHeading, setText } from "./controls.js";
import { menuButton } from "./dialogs.js";
import { caption, element, fill } from "./elements.js";
import { newFaces } from "./face-grid.js";
import { counted, number } from "./format.js";
import { keyed, pager } from "./lists.js";
import { dropTarget, enrolPhotos, pickPhotos } from "./photos.js";
import { currentView, rememberFilters } from "./router.js";
import { selection } from "./selection.js";
import { hasVisits, status } from "./status.js";
import { extent, face, nameField, subjectLink } from "./subjects.js";
import { taggedNames } from "./tags.js";
import { afterTyping } from "./timing.js";
import { visitors } from "./visitors.js";

const VISITOR_PERIOD = 3; // Seconds between two looks for new visitors.

/** @param {HTMLInputElement} input */
function focusNextField(input) {
  const fields = [...(input.closest(".cards")?.querySelectorAll("input") ?? [])].filter((it) => it.type === "text");
  const next = fields.slice(fields.indexOf(input) + 1).find((field) => !field.readOnly);
  if (next) next.focus();
  else input.blur();
}

/**
 * Enter goes on to the next stranger at once, so that the user need not wait for the server.
 * @param {Subject} subject
 */
function strangerField(subject) {
  const { node, input } = nameField(subject, async (name) => {
    Object.assign(input, { value: name, readOnly: true });
    const named = giveName(subject, name);
    focusNextField(input);
    try {
      await named;
      await currentView()?.refresh();
      input.value = ""; // The card is still here if that has been undone already.
    } finally {
      input.readOnly = false;
    }
  });
  return node;
}

/** @type {(subject: Subject, box: HTMLElement | null) => HTMLElement} */
function card(subject, box) {
  const { id, name, maybe, label } = subject;
  const detail = maybe === null ? extent(subject) : `Maybe ${maybe}`;
  const node = element("div.card", { className: name === null ? "stranger" : "person" },
    element("a.subject", { href: subjectLink(id), title: label }, face(subject), caption(label, detail)),
    box,
    menuButton(label, () => actionsOn(subject)));
  if (name !== null) return dropTarget(node, "Add to them", (files) => enrolPhotos(files, name));
  node.append(strangerField(subject));
  return node;
}

/** What to do first, for a user who has nobody yet. */
function welcome() {
  if (status.state === "loading" || status.scan?.state === "running")
    return empty("people", "Looking for faces", ["They appear here as they are found."]);
  const addFolder = status.index && status.places && linkButton("Add a folder", "#/add", "folder", "primary");
  const watch = status.cameras > 0 && linkButton("Watch the cameras", "#/cameras", "camera");
  return empty("people", "Nobody is here yet", [
    addFolder && "Add a folder of photos and videos, and its faces are sorted into groups for you to name. ",
    watch && "Click a visitor’s face to name them. ",
    `You can ${addFolder || watch ? "also " : ""}drop someone’s photos on this page.`,
  ], element("div.tools", {}, addFolder, watch));
}

/** Says which parts of the page the command line has left off. */
const switchedOff = () =>
  element("p.hint.footnote", {},
    ...(status.index ? [] : ["With ", code("--index FILE"), ", this page shows an archive of photos and videos. "]),
    ...(status.cameras ? [] : ["With ", code("l1face serve SOURCE"), ", it shows cameras."]));

/** @type {import("./router.js").MakeView} */
export function peopleView(params) {
  const showsHidden = params.has("hidden");
  const filter = element("input.field", {
    type: "search", value: params.get("q") ?? "", placeholder: "Find a name", ariaLabel: "Find a name",
  });

  /** @type {Map<string, string[]>} The ids that can be ticked, by their kind. */
  const listed = new Map([["hidden", []], ["seen_again", []], ["seen_once", []]]);
  const [content, fold] = [element("div"), element("details")];
  const ticks = selection(content, () =>
    [...listed].flatMap(([kind, ids]) => (kind === "seen_once" && !fold.open ? [] : ids)));
  if (showsHidden) {
    ticks.action("Show again", (ids) => setHidden(ids, false));
  } else {
    ticks.action("Name…", nameStrangers);
    ticks.action("Merge", mergeStrangers, (ids) => ids.length > 1);
    ticks.action("Hide", (ids) => setHidden(ids, true));
  }
  const selectAll = (/** @type {string} */ kind) => ticks.allButton(() => listed.get(kind) ?? []);

  /** @type {(kind: string, size: number, node: HTMLElement, ...top: HTMLElement[]) => Section} */
  function section(kind, size, node, ...top) {
    const cards = element("div.cards");
    const show = keyed(cards, (/** @type {Subject} */ it) =>
      card(it, listed.has(kind) ? ticks.box(it.id, `Select ${it.label}`) : null));
    const list = pager({
      size,
      endless: kind === "hidden" || kind === "seen_once", // Or what follows could not be reached.
      load: (page) => get("/subjects", { kind, q: filter.value.trim(), ...page }),
      show: (/** @type {Subject[]} */ items, total) => {
        show(items);
        if (listed.has(kind)) listed.set(kind, items.map((it) => it.id));
        ticks.update();
        node.hidden = !cards.childElementCount;
        const count = node.querySelector("h2 small");
        if (count) setText(count, number(total));
      },
    });
    Object.assign(node, { id: kind, hidden: true }).append(...top, cards, list.more);
    return { ...list, node };
  }
  /** @typedef {ReturnType<typeof pager> & {node: HTMLElement}} Section */

  fold.ontoggle = ticks.update;
  const hint = "Faces that seem to show one person, the most seen first. Pick a name, or type one and press Enter.";
  const sections = showsHidden ? [section("hidden", 48, element("section"))] : [
    section("people", 28, element("section")),
    section("seen_again", 48, element("section"),
      ...sectionHeading(["Strangers ", element("small")], hint, selectAll("seen_again"))),
    section("seen_once", 48, fold,
      element("summary", {}, element("h2", {}, "Seen once ", element("small"))),
      element("div.part", {}, element("p.hint", {}, "Tick several to name or hide them together."),
        selectAll("seen_once"))),
  ];
  const atCameras = visitors(() => hasVisits() && !showsHidden && !filter.value.trim());
  const found = showsHidden ? [] : [atCameras, ...(status.index ? [taggedNames()] : []), newFaces()];
  const parts = [...sections.slice(0, 1), ...found, ...sections.slice(1)];
  content.append(ticks.bar, ...parts.map((it) => it.node));
  let wasAlone = false;
  const totals = element("span");
  const nothing = element("div");
  const other = showsHidden ? linkButton("Back to People", "#/people", "left") :
    linkButton("Hidden", "#/people?hidden=1", "hide");

  function showTotals() {
    const seen = ` and ${counted(status.strangers, "stranger")}, in ${counted(status.files, "file")}`;
    setText(totals, showsHidden ? "They are left out of People and Review." :
      `${counted(status.people, "person", "people")}${status.index ? seen : ""}`);
    other.hidden = !showsHidden && !status.hidden;
    // There is nothing to fold them away from.
    const isAlone = !fold.hidden && parts.every((it) => it.node === fold || it.node.hidden);
    if (isAlone && !wasAlone) fold.open = true;
    wasAlone = isAlone;
    if (parts.some((it) => !it.node.hidden)) fill(nothing);
    else if (filter.value.trim()) fill(nothing, empty("search", "Nobody has that name", []));
    else fill(nothing, showsHidden ? empty("hide", "Nobody is hidden", []) : welcome());
  }

  filter.oninput = afterTyping(() => {
    if (node.isConnected) rememberFilters({ hidden: showsHidden ? 1 : null, q: filter.value.trim() });
    return Promise.all([...sections, atCameras].map((it) => it.restart())).then(showTotals);
  });

  const title = showsHidden ? "Hidden" : "People";
  const addPhotos = !showsHidden && button("Add photos", () => pickPhotos(enrolPhotos), { icon: "photo" });
  const node = dropTarget(
    element("div.people", {},
      heading(title, totals, filter, other, addPhotos), content, nothing, switchedOff()),
    "Drop photos of one person to enrol them", enrolPhotos);
  const refresh = () => Promise.all(parts.map((it) => it.refresh())).then(showTotals);
  let seconds = 0;
  const tick = () => status.cameras > 0 && ++seconds % VISITOR_PERIOD === 0 && atCameras.refresh().then(showTotals);
  return { title, node, refresh, tick };
}
