// One person or stranger: who they are, who may be them too, and their photos or their faces.
import { actionsOn, giveName } from "./actions.js";
import { get, hasCode } from "./api.js";
import { change } from "./changes.js";
import { button, empty, iconButton, linkButton, segments } from "./controls.js";
import { confirm } from "./dialogs.js";
import { doubtGrid } from "./doubts.js";
import { element, fill } from "./elements.js";
import { faceGrid } from "./face-grid.js";
import { counted } from "./format.js";
import { icon } from "./icons.js";
import { keyed } from "./lists.js";
import { dropTarget, enrolPhotos } from "./photos.js";
import { resultSections } from "./results.js";
import { clearSelection } from "./selection.js";
import { hasVisits, status } from "./status.js";
import { extent, face, nameField, subjectLink } from "./subjects.js";
import { oneAtATime } from "./timing.js";
import { visitList } from "./visits.js";

/** @typedef {Subject & {templates: Template[]}} Details */

/** @param {Details} subject */
function profile(subject) {
  const { id, name, maybe, label, faces, hidden } = subject;
  /** Goes where the subject has gone. */
  const follow = (/** @type {Change | null} */ made) => {
    if (made && location.hash === subjectLink(id))
      location.replace(made.subject && made.id !== null ? subjectLink(made.subject) : "#/people");
  };
  const field = name === null && nameField(subject, (text) => {
    field && (field.input.value = "");
    return giveName(subject, text).then(follow);
  });
  const facts = [
    faces ? `${counted(faces, "face")} in ${extent(subject)}` : extent(subject),
    maybe !== null && `Maybe ${maybe}`,
    hidden && "Hidden",
  ];
  return element("header.profile", {},
    face(subject),
    element("div", {},
      element("h1", {}, element("bdi", {}, label)),
      element("p.hint", {}, facts.filter(Boolean).join(" · "))),
    element("div.tools", {},
      field && field.node,
      faces > 0 && linkButton("Search", `#/search?subject=${id}`, "search"),
      ...actionsOn(subject, follow).map(({ text, run, icon: picture, danger }) =>
        button(text, run, { icon: picture, look: danger ? "danger" : undefined }))));
}

/** @param {Template & {place: number, of: number, name: string | null}} template */
function templateTile({ id, picture, place, of, name }) {
  async function remove() {
    const consequence = `It is the only one, so ${name} will be known only by their faces in this archive.`;
    if (of > 1 || (await confirm("Remove the last template?", consequence, "Remove", "danger")))
      await change("DELETE", `/templates/${id}`);
  }
  return element("div.tile", {},
    face({ name, picture }, `Template ${place} of ${name}`), iconButton("close", `Remove template ${place}`, remove));
}

/** @type {import("./router.js").MakeView} */
export function subjectView(_, id) {
  /** @type {Details | null} */
  let subject = null;
  const top = element("div");
  const showProfile = keyed(top, profile);
  const tiles = element("div.tiles");
  const showTemplates = keyed(tiles, templateTile);
  const templates = element("details", { id: "templates", hidden: true },
    element("summary", {}, "Templates"),
    element("p.hint", {}, "The faces that others are compared with. Drop photos here to add more."),
    tiles);
  const grid = faceGrid(id);
  const isPerson = id.startsWith("p");
  const doubts = isPerson ? doubtGrid(id) : null;
  const files = resultSections((query) => get("/search", { subject: id, ...query }));
  const visits = visitList(() => ({ name: subject?.name }), () => "No camera has seen them");
  /** @type {Record<string, {text: string, nodes: HTMLElement[], refresh: (subject: Details) => unknown}>} */
  const parts = {
    files: {
      text: "Photos and videos",
      nodes: files.map((it) => it.node),
      refresh: () => Promise.all(files.map((it) => it.refresh())),
    },
    faces: { text: "Faces", nodes: [templates, grid.node], refresh: grid.show },
    visits: { text: "Visits", nodes: [visits.node], refresh: visits.refresh },
  };
  if (!isPerson || !hasVisits()) delete parts.visits;
  else if (!status.index) delete parts.files;
  let tab = !isPerson ? "faces" : parts.files ? "files" : "visits";
  const shown = element("div", {}, ...parts[tab].nodes);
  const choices = Object.fromEntries(Object.entries(parts).map(([key, { text }]) => [key, text]));
  const tabs = segments("Show", choices, tab, (chosen) => {
    clearSelection();
    fill(shown, ...parts[(tab = chosen)].nodes);
    return refresh();
  });
  const content = element("div.whose", {}, top, doubts?.node, tabs, shown);
  const gone = empty("people", "They are no longer here",
    ["They may have been named, merged or forgotten, or have no faces left."], linkButton("People", "#/people"));
  gone.hidden = true;

  const refresh = oneAtATime(async () => {
    try {
      subject = /** @type {Details} */ (await get(`/subjects/${encodeURIComponent(id)}`));
      const { name, label, templates: all } = subject;
      if (node.isConnected) document.title = `${label} · l1face`;
      showProfile([subject]);
      showTemplates(all.map((template, i) => ({ ...template, name, place: i + 1, of: all.length })));
      templates.hidden = !all.length;
      await Promise.all([doubts?.refresh(), parts[tab].refresh(subject)]);
    } catch (error) {
      if (!hasCode(error, 404) && !hasCode(error, 400)) throw error;
      subject = null;
    }
    content.hidden = !subject;
    gone.hidden = Boolean(subject) || status.state === "loading";
  });

  const node = element("div", {}, element("a.back", { href: "#/people" }, icon("left"), "People"), content, gone);
  if (isPerson) dropTarget(node, "Drop photos to add them", (photos) => subject && enrolPhotos(photos, subject.label));
  return { title: "People", node, refresh, tick: () => subject && tab === "visits" && visits.tick() };
}
