// Turns a search into a file for another program.
import { get, messageOf, send, withQuery } from "./api.js";
import { button, linkButton } from "./controls.js";
import { ask } from "./dialogs.js";
import { element, fill } from "./elements.js";
import { icon } from "./icons.js";

const POLL_TIME = 300;

/** @type {Record<ExportJob["format"], {title: string, about: string, icon: import("./icons.js").Icon}>} */
const FORMATS = {
  csv: { title: "Table", about: "A row for each appearance, as CSV", icon: "table" },
  reel: { title: "Reel", about: "The videos’ appearances as one video, with their sound", icon: "play" },
  edl: { title: "Edit list", about: "The same cuts for an editing program, as an EDL", icon: "camera" },
  xmp: { title: "Face tags", about: "Writes the names beside each photo, for digiKam or Immich", icon: "photo" },
  blurred: { title: "Blurred copies", about: "Hides everyone but the named people of this search", icon: "hide" },
};

/** @param {ExportJob} job */
function outcomeOf({ format, state, file, problems }) {
  const done = format === "xmp" ? "The names are in the photos’ sidecars." : "It is ready.";
  const caution = format === "blurred" && " A face that was not found is not hidden, so look before you share.";
  const link = file && Object.assign(linkButton(file, "/v1/export/content", "download", "primary"), { download: file });
  return [
    state === "done" ? element("p", {}, done, caution) : element("p", {}, "Nothing was exported."),
    problems.length > 0 && element("div.problems", {}, ...problems.map((it) => element("p.problem", {}, it))),
    link && element("footer", {}, link),
  ];
}

/**
 * @param {import("./api.js").Query} search
 * @param {File} [photo] The one that was searched by.
 */
export async function exportSearch(search, photo) {
  const content = element("div.export", { ariaLive: "polite" });
  let isOurs = false;

  /** @param {string} format */
  async function start(format) {
    const bar = element("progress", { ariaLabel: "Exporting" });
    fill(content, bar, element("footer", {}, button("Stop", () => send("DELETE", "/export"))));
    try {
      /** @type {ExportJob} */
      let job = await send("POST", withQuery("/export", { ...search, format }), photo);
      for (isOurs = true; job.state === "running" && content.isConnected; job = await get("/export")) {
        bar.value = job.progress;
        await new Promise((resolve) => setTimeout(resolve, POLL_TIME));
      }
      fill(content, ...outcomeOf(job));
    } catch (error) {
      if (content.isConnected) fill(content, element("p.problem", {}, messageOf(error)));
    }
  }

  fill(content, ...Object.entries(FORMATS).map(([format, { title, about, icon: picture }]) =>
    element("button.choice", { onclick: () => start(format) },
      icon(picture), element("span", {}, element("b", {}, title), element("small", {}, about)))));
  await ask("Export this search", () => [content]);
  if (isOurs) await send("DELETE", "/export"); // A download that has begun goes on.
}
