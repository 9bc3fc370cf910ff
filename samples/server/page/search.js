// Search: by people, by a photo, by folder and by date.
import { noIndex } from "./add-folder.js";
import { get, hasCode, messageOf, send, withQuery } from "./api.js";
import { combobox } from "./combobox.js";
import { button, dateFields, empty, heading, iconButton, linkButton, segments, setText } from "./controls.js";
import { element, fill, portrait } from "./elements.js";
import { exportSearch } from "./export.js";
import { counted, number } from "./format.js";
import { icon } from "./icons.js";
import { keyed } from "./lists.js";
import { dropTarget, pickPhotos } from "./photos.js";
import { resultSections } from "./results.js";
import { rememberFilters } from "./router.js";
import { status } from "./status.js";
import { face, suggestSubjects } from "./subjects.js";
import { afterTyping } from "./timing.js";

/** @type {(picture: HTMLElement, label: string, remove: () => unknown) => HTMLElement} */
const chip = (picture, label, remove) =>
  element("span.chip", {}, picture, element("bdi", {}, label), iconButton("close", `Remove ${label}`, remove));

/** @param {string} text */
async function suggestFolders(text) {
  /** @type {Listing<Folder>} */
  const { items } = await get("/folders", { q: text, limit: 8 });
  return items.map(({ path, files }) => ({ value: path, text: path, detail: number(files), picture: icon("folder") }));
}

/** @type {import("./router.js").MakeView} */
export function searchView(params) {
  if (!status.index) return { title: "Search", node: noIndex(), refresh: async () => {} };

  const param = (/** @type {string} */ name) => params.get(name) ?? "";
  const filters = {
    subject: params.getAll("subject"),
    match: param("match"),
    kind: param("kind"),
    path: param("path"),
    from: param("from"),
    to: param("to"),
  };
  /** @type {{file: File, url: string} | null} */
  let photo = null;

  /** @param {Partial<typeof filters>} changed */
  function narrow(changed) {
    Object.assign(filters, changed);
    if (node.isConnected) rememberFilters(filters);
    return search("restart");
  }

  /** @param {File} [file] */
  function usePhoto(file) {
    if (photo) URL.revokeObjectURL(photo.url);
    photo = file ? { file, url: URL.createObjectURL(file) } : null;
    fill(photoChip, photo && chip(portrait(photo.url, null, null), photo.file.name, () => usePhoto()));
    return search("restart");
  }

  const sections = resultSections(async (query) => {
    if (filters.kind && filters.kind !== query.kind) return { total: 0, items: [] };
    const path = withQuery("/search", { ...filters, ...query });
    return photo ? send("POST", path, photo.file) : get(path);
  });

  const chips = element("span.chips");
  const showChips = keyed(chips, (/** @type {Subject} */ subject) =>
    chip(face(subject), subject.label, () => narrow({ subject: filters.subject.filter((id) => id !== subject.id) })));

  /** Shows who is looked for. Those who have been named, merged or forgotten meanwhile are left out. */
  async function checkSubjects() {
    const asked = filters.subject;
    const found = await Promise.all(asked.map((id) => get(`/subjects/${encodeURIComponent(id)}`).catch((error) => {
      if (!hasCode(error, 404)) throw error;
    })));
    if (asked !== filters.subject) return;
    const subjects = /** @type {Subject[]} */ (found.filter(Boolean));
    showChips(subjects);
    match.hidden = subjects.length < 2;
    if (subjects.length === asked.length || status.state === "loading") return;
    filters.subject = subjects.map(({ id }) => id);
    if (node.isConnected && !document.querySelector("dialog[open]")) rememberFilters(filters);
  }

  let searches = 0;
  /** @param {"refresh" | "restart"} how */
  async function search(how) {
    const turn = ++searches;
    if (how === "restart") results.ariaBusy = "true";
    let failure = "";
    try {
      await checkSubjects();
      await Promise.all(sections.map((it) => it[how]()));
    } catch (error) {
      if (hasCode(error, 0) || hasCode(error, 503)) throw error;
      failure = messageOf(error);
    }
    if (turn !== searches) return;
    results.ariaBusy = "false";
    results.hidden = Boolean(failure);
    setText(about, `${counted(status.files, "file")}, the newest first`);
    if (failure) fill(nothing, empty("search", "That cannot be searched for", [failure]));
    else if (sections.some((it) => !it.node.hidden)) fill(nothing);
    else if (status.files) fill(nothing, empty("search", "Nothing matches", ["Try fewer people, or other dates."]));
    else fill(nothing, empty("folder", "The archive is empty", [], linkButton("Add a folder", "#/add", "plus")));
  }

  const who = combobox({
    label: "Add a person",
    suggest: (text) => suggestSubjects(text, { strangers: true, except: filters.subject }),
    pick: (subject) => {
      who.input.value = "";
      return narrow({ subject: [...filters.subject, subject.id] });
    },
  });
  /** @param {string} path */
  function useFolder(path) {
    folder.input.value = path;
    return narrow({ path });
  }
  const folder = combobox({
    label: "Folder", placeholder: "Any", suggest: suggestFolders, pick: useFolder, enter: useFolder,
  });
  folder.input.value = filters.path;
  folder.input.addEventListener("input", afterTyping(() => narrow({ path: folder.input.value.trim() })));

  const matches = { all: "All of them", together: "Together", any: "Any" };
  const match = segments("Who must be there", matches, filters.match || "all", (value) => narrow({ match: value }));
  match.hidden = true;
  const kinds = segments("Kind", { "": "All", videos: "Videos", photos: "Photos" }, filters.kind,
    (kind) => narrow({ kind }));
  const byPhoto = button("By photo", () => pickPhotos(([file]) => usePhoto(file), false), { icon: "photo" });
  const [about, photoChip, nothing] = [element("span"), element("span.chips"), element("div")];
  const results = element("div.results", {}, ...sections.map((it) => it.node));
  const node = dropTarget(
    element("div", {},
      heading("Search", about, button("Export", () => exportSearch(filters, photo?.file), { icon: "download" })),
      element("div.panel.filters", { role: "search" },
        element("div.whom", {}, photoChip, chips, who.node, match, byPhoto),
        element("div.terms", {},
          element("div.labelled.wide", {}, element("small", { ariaHidden: "true" }, "Folder"), folder.node),
          ...dateFields(filters, narrow), kinds)),
      results, nothing),
    "Drop a photo to find that face", ([file]) => usePhoto(file));
  return { title: "Search", node, refresh: () => search("refresh") };
}
