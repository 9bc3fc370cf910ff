// The zones that a camera ignores, and drawing and removing them.
import { send } from "./api.js";
import { place } from "./boxes.js";
import { inTurn } from "./changes.js";
import { button, iconButton, setText } from "./controls.js";
import { drawBox } from "./draw-box.js";
import { element } from "./elements.js";
import { keyed } from "./lists.js";
import { toast } from "./toasts.js";

const WHOLE = { width: 1, height: 1 };

/**
 * @param {Camera} camera
 * @param {() => unknown} onchange
 */
export function zoneEditor(camera, onchange) {
  /** @type {Box[]} */
  let drawn = [];
  /** @type {AbortController | null} */
  let drawing = null;

  /** @type {(zones: Box[], done: string, before?: Box[]) => Promise<void>} */
  async function save(zones, done, before = undefined) {
    await inTurn(() => send("PUT", `/cameras/${camera.id}/zones`, { zones }));
    drawn = zones;
    toast(done, { action: before && button("Undo", () => save(before, `Undone: ${done}`), { look: "quiet" }) });
    await onchange();
  }

  const layer = element("div.boxes");
  const show = keyed(layer, (/** @type {{id: string, zone: Box, drawnAt: number}} */ { zone, drawnAt }) => {
    const remove = () => save(drawn.filter((_, i) => i !== drawnAt), `Removed a zone of ${camera.name}`, drawn);
    const area = element("div.zone", {}, element("small", {}, "Ignored"),
      drawnAt >= 0 && iconButton("close", "Remove this zone", remove));
    place(area, zone, WHOLE);
    return area;
  });

  async function draw() {
    if (drawing) return drawing.abort();
    drawing = new AbortController();
    setText(opener.children[1], "Cancel");
    hint.hidden = false;
    layer.scrollIntoView({ block: "center" });
    const zone = await drawBox(/** @type {HTMLElement} */ (layer.parentElement), WHOLE, drawing.signal);
    drawing.abort();
    drawing = null;
    setText(opener.children[1], "Add a zone");
    hint.hidden = true;
    if (zone) await save([...drawn, zone], `Added a zone to ${camera.name}`, drawn);
  }
  const opener = button("Add a zone", draw, { icon: "frame", look: "quiet" });
  const hint = element("p.hint", { hidden: true }, "Drag over the part in which faces are to be ignored.");

  /** @param {Camera} now */
  function update({ zones, drawn_zones: own, state }) {
    drawn = own;
    opener.hidden = state !== "running" && !drawing;
    show(zones.map((zone, i) => ({ id: `${i}`, zone, drawnAt: i - (zones.length - own.length) })));
  }
  return { layer, opener, hint, update };
}
