// Turns a search into a file for another program. The server keeps that until it is dismissed or replaced.
import { send, withQuery } from "./api.js";
import { button, iconButton, linkButton } from "./controls.js";
import { ask } from "./dialogs.js";
import { element, fill } from "./elements.js";
import { counted } from "./format.js";
import { icon } from "./icons.js";
import { poll } from "./status.js";

/** @type {Record<ExportJob["format"], {title: string, about: string, icon: import("./icons.js").Icon}>} */
const FORMATS = {
  originals: { title: "Originals", about: "The photos and videos themselves", icon: "folder" },
  blurred: { title: "Blurred copies", about: "Hides everyone but the named people of this search", icon: "hide" },
  csv: { title: "Table", about: "A row for each appearance, as CSV", icon: "table" },
  reel: { title: "Reel", about: "The videos’ appearances as one video, with their sound", icon: "play" },
  edl: { title: "Edit list", about: "The same cuts for an editing program, as an EDL", icon: "camera" },
  xmp: { title: "Face tags", about: "Writes the names beside each photo, for digiKam or Immich", icon: "photo" },
};

const drop = () => send("DELETE", "/export").then(poll);

/** @param {ExportJob} job One that has ended. */
function outcomeOf({ format, state, file, problems }) {
  const done = {
    xmp: "The names are in the photos’ sidecars.",
    blurred: "Look at the copies before you share them.",
  }[String(format)] ?? "The export is ready.";
  const showProblems = () => ask("Problems", () =>
    [element("div.export", {}, element("div.problems", {}, ...problems.map((it) => element("p.problem", {}, it))))]);
  return [
    element("bdi", {}, state === "done" ? done : "Nothing was exported."),
    problems.length > 0 && button(counted(problems.length, "problem"), showProblems),
    file && Object.assign(linkButton(file, "v1/export/content", "download", "primary"), { download: file }),
    iconButton("close", "Dismiss the export", drop),
  ];
}

/** Shows the latest export, above every view. */
export function exportBar() {
  const bar = element("progress", { ariaLabel: "Exporting" });
  const node = element("div.progress", { ariaLive: "polite" });
  let shown = "";
  /** @param {ExportJob} job */
  function show(job) {
    bar.value = job.progress;
    if (shown === (shown = JSON.stringify({ ...job, progress: 0 }))) return;
    const { title } = FORMATS[job.format];
    if (job.state === "running") fill(node, element("bdi", {}, `Exporting: ${title}`), bar, button("Stop", drop));
    else fill(node, ...outcomeOf(job));
  }
  return { node, show };
}

/**
 * @param {import("./api.js").Query} search
 * @param {File} [photo] The one that was searched by.
 */
export async function exportSearch(search, photo) {
  /** @type {string | null} */
  const format = await ask("Export this search", (answer) => [
    element("div.export", {}, ...Object.entries(FORMATS).map(([name, { title, about, icon: picture }]) =>
      element("button.choice", { onclick: () => answer(name) },
        icon(picture), element("span", {}, element("b", {}, title), element("small", {}, about))))),
  ]);
  if (format) await send("POST", withQuery("/export", { ...search, format }), photo).then(poll);
}
