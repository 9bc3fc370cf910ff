// Starts the page, and keeps what it shows in step with the address and the server.
import { addFolderView } from "./add-folder.js";
import { ApiError } from "./api.js";
import { camerasView } from "./cameras.js";
import { undo } from "./changes.js";
import { isTyping } from "./controls.js";
import { doubtsView } from "./doubts.js";
import { historyView } from "./history.js";
import { peopleView } from "./people.js";
import { ignoreStrayDrops } from "./photos.js";
import { reviewView } from "./review.js";
import { currentRoute, currentView, dropViews, showRoute } from "./router.js";
import { searchView } from "./search.js";
import { clearSelection } from "./selection.js";
import { updateShell } from "./shell.js";
import { showSignIn } from "./sign-in.js";
import { connection, onStatus, pollWhileVisible, status } from "./status.js";
import { subjectView } from "./subject.js";
import { showFailure } from "./toasts.js";
import { followAddress, refreshViewer } from "./viewer.js";
import { visitView } from "./visit.js";

const VIEWS = {
  people: peopleView,
  subject: subjectView,
  review: reviewView,
  doubts: doubtsView,
  search: searchView,
  add: addFolderView,
  cameras: camerasView,
  history: historyView,
  visit: visitView,
};

function navigate() {
  if (connection === "locked" || !status.version) return;
  showRoute(VIEWS);
  followAddress(currentRoute().moment);
  updateShell();
}

let shownState = ""; // Empty while the views may be out of date.

onStatus(() => {
  updateShell();
  const state = connection === "up" ? `${status.revision} ${status.state} ${status.scan?.state}` : "";
  const changed = state !== shownState;
  shownState = state;
  if (connection === "locked") {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    if (currentView()) dropViews();
    return showSignIn();
  }
  if (connection === "lost") return;
  const view = currentView();
  if (!view) return navigate();
  if (!changed) return view.tick?.();
  view.refresh();
  refreshViewer();
});

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  // The banner and the form for the token say it already.
  if (connection === "up") showFailure(event.reason);
  if ([0, 503].includes(event.reason.code)) shownState = "";
});

addEventListener("keydown", (event) => {
  const hasText = isTyping(event) && /** @type {HTMLInputElement} */ (event.target).value;
  const command = event.ctrlKey || event.metaKey;
  if (command && event.key.toLowerCase() === "z" && !event.shiftKey && !hasText) {
    event.preventDefault();
    if (!event.repeat) undo();
  } else if (!command && !event.altKey && !isTyping(event) && !document.querySelector("dialog[open]")) {
    if (event.key === "Escape") clearSelection();
    currentView()?.onkey?.(event);
  }
});

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
ignoreStrayDrops();
pollWhileVisible();
