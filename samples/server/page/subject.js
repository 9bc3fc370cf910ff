// One person or stranger: who they are, their templates, and all their faces.
import { actionsOn, giveName } from "./actions.js";
import { get, hasCode } from "./api.js";
import { change } from "./changes.js";
import { button, empty, iconButton, linkButton } from "./controls.js";
import { confirm } from "./dialogs.js";
import { element } from "./elements.js";
import { faceGrid } from "./face-grid.js";
import { counted } from "./format.js";
import { icon } from "./icons.js";
import { keyed } from "./lists.js";
import { dropTarget, enrolPhotos } from "./photos.js";
import { status } from "./status.js";
import { extent, face, nameField, subjectLink } from "./subjects.js";
import { oneAtATime } from "./timing.js";

/** @typedef {Subject & {templates: Template[]}} Details */

/** @param {Details} subject */
function profile(subject) {
  const { id, name, maybe, label, faces, hidden, recognisable } = subject;
  /** Goes where the subject has gone. */
  const follow = (/** @type {Change | null} */ made) => {
    if (made && location.hash === subjectLink(id))
      location.replace(made.subject && made.id !== null ? subjectLink(made.subject) : "#/people");
  };
  const field = name === null && recognisable && nameField(`Name ${label}`, (text) => {
    field && (field.input.value = "");
    return giveName(subject, text).then(follow);
  });
  const facts = [
    faces ? `${counted(faces, "face")} in ${extent(subject)}` : extent(subject),
    maybe !== null && `Maybe ${maybe}`,
    hidden && "Hidden",
    name === null && !recognisable && "Too unclear to be named",
  ];
  return element("header.profile", {},
    face(subject),
    element("div", {},
      element("h1", {}, element("bdi", {}, label)),
      element("p.hint", {}, facts.filter(Boolean).join(" · "))),
    element("div.tools", {},
      field && field.node,
      faces > 0 && linkButton("Where they appear", `#/search?subject=${id}`, "search"),
      ...actionsOn(subject, follow).map(({ text, run, icon: picture, danger }) =>
        button(text, run, { icon: picture, look: danger ? "danger" : undefined }))));
}

/** @param {Template & {place: number, of: number, name: string | null}} template */
function templateTile({ id, picture, place, of, name }) {
  async function remove() {
    const consequence = `It is the only one, so ${name} will no longer be enrolled.`;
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
  const templates = element("section", { id: "templates", hidden: true },
    element("h2", {}, "Templates"),
    element("p.hint", {}, "The faces that others are compared with. Drop photos here to add more."),
    tiles);
  const grid = faceGrid(id);
  const content = element("div", {}, top, templates, grid.node);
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
      await grid.show(subject);
    } catch (error) {
      if (!hasCode(error, 404) && !hasCode(error, 400)) throw error;
      subject = null;
    }
    content.hidden = !subject;
    gone.hidden = Boolean(subject) || status.state === "loading";
  });

  const node = element("div", {}, element("a.back", { href: "#/people" }, icon("left"), "People"), content, gone);
  if (id.startsWith("p"))
    dropTarget(node, "Drop photos to add them", (files) => subject && enrolPhotos(files, subject.label));
  return { title: "People", node, refresh, onkey: (event) => event.key === "Escape" && grid.tickAll() };
}
