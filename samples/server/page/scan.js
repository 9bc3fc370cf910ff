// How far the server is with adding a folder.
import { send } from "./api.js";
import { button, setText } from "./controls.js";
import { element } from "./elements.js";
import { counted } from "./format.js";
import { poll } from "./status.js";

/** @param {Scan} scan */
const folderName = ({ folder }) => folder.split("/").filter(Boolean).at(-1) ?? folder;

/** @param {Scan} scan One that has ended. */
export function outcome(scan) {
  const problems = scan.problems.length ? `, with ${counted(scan.problems.length, "problem")}` : "";
  if (scan.state === "failed") return `${folderName(scan)} could not be added`;
  if (scan.state === "stopped") return `Stopped adding ${folderName(scan)}. What was read stays.`;
  return `Added ${scan.added ? counted(scan.added, "file") : "no new files"} from ${folderName(scan)}${problems}`;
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
      setText(title, `Adding ${folderName(scan)}`);
      setText(detail, scan.files ? share : "Looking for files…");
      if (scan.files) bar.value = scan.progress;
      else bar.removeAttribute("value");
    },
  };
}
