// How far the server is with adding a folder.
import { send } from "./api.js";
import { button, setText } from "./controls.js";
import { element } from "./elements.js";
import { counted, folderName } from "./format.js";
import { poll } from "./status.js";

/** @param {Scan} scan One that has ended. */
export function outcome(scan) {
  const name = folderName(scan.folder);
  const problems = scan.problems.length ? `, with ${counted(scan.problems.length, "problem")}` : "";
  if (scan.state === "failed") return `${name} could not be added`;
  if (scan.state === "stopped") return `Stopped adding ${name}. What was read stays. Add it again to go on.`;
  return `Added ${scan.added ? counted(scan.added, "file") : "no new files"} from ${name}${problems}`;
}

export function scanProgress() {
  const [title, detail] = [element("bdi"), element("small")];
  const bar = element("progress", { ariaLabel: "Progress of adding the folder" });
  const stop = button("Stop", () => send("DELETE", "/scan").then(poll));
  return {
    node: element("div.progress", {}, title, detail, bar, stop),
    /** @param {Scan} scan */
    show(scan) {
      const share = `${Math.floor(100 * scan.progress)}% of ${counted(scan.files, "file")}`;
      setText(title, `Adding ${folderName(scan.folder)}`);
      setText(detail, scan.files ? share : "Looking for files…");
      if (scan.files) bar.value = scan.progress;
      else bar.removeAttribute("value");
    },
  };
}
