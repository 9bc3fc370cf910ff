// What surrounds every view: the tabs, Undo, the state of the server, and of its jobs.
import { undo } from "./changes.js";
import { button, linkButton, setText } from "./controls.js";
import { byId, element } from "./elements.js";
import { exportBar } from "./export.js";
import { number } from "./format.js";
import { icon } from "./icons.js";
import { currentRoute } from "./router.js";
import { outcome, scanProgress } from "./scan.js";
import { connection, hasVisits, status } from "./status.js";
import { toast } from "./toasts.js";

/** @type {(section: string, text: string, picture: import("./icons.js").Icon) => HTMLAnchorElement} */
const tab = (section, text, picture) =>
  element("a", { href: `#/${section}`, hidden: true }, icon(picture), element("span", {}, text));

const tabs = {
  people: tab("people", "People", "people"),
  review: tab("review", "Review", "review"),
  search: tab("search", "Search", "search"),
  cameras: tab("cameras", "Cameras", "camera"),
  history: tab("history", "History", "history"),
};
/** @type {Record<string, string>} For the views that have none of their own. */
const tabOf = { subject: "people", doubts: "review", visit: "history" };
const questions = tabs.review.appendChild(element("span.badge"));
const undoButton = button("Undo", () => undo(), { icon: "undo", look: "quiet" });
const addButton = linkButton("Add a folder", "#/add", "folder");
const [progress, exporting] = [scanProgress(), exportBar()];
undoButton.hidden = addButton.hidden = true;
byId("tabs").append(...Object.values(tabs));
byId("tools").append(undoButton, addButton);
byId("adding").append(progress.node);
byId("exporting").append(exporting.node);

let wasAdding = false;

function bannerText() {
  if (connection === "lost") return "The server does not answer. The page keeps trying.";
  if (connection === "locked") return "";
  const loading = status.state === "loading" && "Reading the index. Faces appear when that is done.";
  const names = status.cameras_down.map((it) => it.name);
  const down = names.length > 0 &&
    `${new Intl.ListFormat("en-GB").format(names)} ${names.length > 1 ? "are" : "is"} down. Cameras says why.`;
  return [status.problem || loading, down].filter(Boolean).join(" ");
}

/** @type {(section: string) => void} */
function updateAdding(section) {
  const { scan } = status;
  const adding = scan?.state === "running";
  byId("adding").hidden = !adding || section === "add" || connection !== "up";
  if (adding) progress.show(scan);
  // What the server does by itself must not take the place of the toast that offers Undo.
  const isWorthSaying = scan && (!scan.automatic || scan.state !== "done" || scan.problems.length > 0);
  if (isWorthSaying && wasAdding && !adding && section !== "add")
    toast(outcome(scan), { action: scan.problems.length ? linkButton("Details", "#/add") : null });
  wasAdding = adding;
}

export function updateShell() {
  const banner = bannerText();
  setText(byId("banner"), banner);
  byId("banner").hidden = !banner;
  byId("tabs").hidden = byId("tools").hidden = connection === "locked" || !status.version;
  const job = connection === "up" && status.export?.state !== "stopped" && status.export;
  byId("exporting").hidden = !job;
  if (job) exporting.show(job);
  if (!status.version) return;

  const { section } = currentRoute();
  tabs.people.hidden = false;
  tabs.review.hidden = tabs.search.hidden = addButton.hidden = !status.index;
  tabs.cameras.hidden = !status.cameras;
  tabs.history.hidden = !hasVisits();
  for (const [name, link] of Object.entries(tabs))
    link.ariaCurrent = name === (tabOf[section] ?? section) ? "page" : null;
  questions.hidden = !status.questions;
  setText(questions, status.questions > 99 ? "99+" : number(status.questions));
  undoButton.hidden = !status.undo;
  undoButton.title = status.undo ? `${status.undo.description} (Ctrl+Z)` : "";
  byId("top").classList.toggle("updating", connection === "up" && status.state !== "ready");
  updateAdding(section);
}
