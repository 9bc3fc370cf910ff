// Photos that the user drops or picks, and enrolling them.
import { messageOf, send, withQuery } from "./api.js";
import { announce, inTurn, undo } from "./changes.js";
import { button } from "./controls.js";
import { element } from "./elements.js";
import { counted } from "./format.js";
import { askName } from "./subjects.js";
import { toast } from "./toasts.js";

/** @param {DragEvent} event */
const holdsFiles = (event) => Boolean(event.dataTransfer?.types.includes("Files"));

/** Or a photo that misses its target would take the page's place. */
export function ignoreStrayDrops() {
  for (const type of /** @type {const} */ (["dragover", "drop"]))
    addEventListener(type, (event) => holdsFiles(event) && event.preventDefault());
}

/**
 * Lets files be dropped on `node`. Of targets within each other, the innermost gets them.
 * @template {HTMLElement} T
 * @param {T} node
 * @param {string} invitation
 * @param {(files: File[]) => unknown} take
 */
export function dropTarget(node, invitation, take) {
  node.dataset.drop = invitation;
  node.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    node.classList.toggle("dropping", !event.defaultPrevented);
    event.preventDefault();
  });
  node.addEventListener("dragleave", () => node.classList.remove("dropping"));
  node.addEventListener("drop", (event) => {
    node.classList.remove("dropping");
    if (!holdsFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    take([...(event.dataTransfer?.files ?? [])]);
  });
  return node;
}

/** @type {(take: (files: File[]) => unknown, multiple?: boolean) => void} */
export function pickPhotos(take, multiple = true) {
  const input = element("input", { type: "file", accept: "image/*,.heic,.heif", multiple });
  input.onchange = () => input.files?.length && take([...input.files]);
  input.click();
}

/**
 * Enrols each photo, and lists those that fail.
 * @param {File[]} files
 * @param {string} [known] Without it, the user is asked for the name.
 */
export async function enrolPhotos(files, known) {
  const name = known ?? (await askName(`Who is in ${files.length === 1 ? "this photo" : "these photos"}?`,
    { above: [element("p.hint.clipped", {}, files.map((file) => file.name).join(", "))] }));
  if (!name) return;
  /** @type {Change[]} */
  const made = [];
  const warnings = [];
  const failures = [];
  for (const [done, file] of files.entries()) {
    if (files.length > 1) toast(`Adding photo ${done + 1} of ${files.length}…`);
    try {
      /** @type {Change} */
      const one = await inTurn(() => send("POST", withQuery("/templates", { name }), file));
      made.push(one);
      warnings.push(...one.warnings.map((warning) => `${file.name}: ${warning}`));
    } catch (error) {
      failures.push(`${file.name}: ${messageOf(error)}`);
    }
  }
  if (made.length === 1) announce(made[0], warnings);
  if (made.length > 1) {
    const takeBack = async () => {
      for (const { id } of [...made].reverse()) await undo(id ?? undefined);
    };
    const action = button("Undo", takeBack, { look: "quiet" });
    toast(`Added ${counted(made.length, "photo")} of ${name}`, { details: warnings, action });
  }
  if (failures.length)
    toast(`${counted(failures.length, "photo")} could not be added`, { details: failures, failed: true });
}
