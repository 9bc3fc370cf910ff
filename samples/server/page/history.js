// History: the visits, day by day.
import { get } from "./api.js";
import { combobox } from "./combobox.js";
import { code, dateFields, heading, labelled, segments } from "./controls.js";
import { element, fill } from "./elements.js";
import { counted } from "./format.js";
import { rememberFilters } from "./router.js";
import { status } from "./status.js";
import { suggestSubjects } from "./subjects.js";
import { visitList } from "./visits.js";

const FILTERS = ["name", "kind", "camera", "from", "to"];

/**
 * The Unix time of local midnight, `days` after `date`.
 * @type {(date: string, days: number) => number | null}
 */
function midnight(date, days) {
  const time = new Date(`${date}T00:00`);
  return date ? Math.max(time.setDate(time.getDate() + days) / 1000, 0) : null;
}

function retention() {
  const days = status.history_days;
  if (days !== null) return element("span", {}, `Visits are kept for ${counted(days, "day")}, and then erased.`);
  return element("span", {}, "These are the latest visits, and they go when the server stops. ",
    code("--history FILE"), " keeps them.");
}

/** @type {import("./router.js").MakeView} */
export function historyView(params) {
  const filters = Object.fromEntries(FILTERS.map((key) => [key, params.get(key) ?? ""]));

  /** @param {Record<string, string>} changed */
  function narrow(changed) {
    rememberFilters(Object.assign(filters, changed));
    return list.restart();
  }

  const list = visitList(
    () => ({ ...filters, from: midnight(filters.from, 0), to: midnight(filters.to, 1) }),
    () => (Object.values(filters).some(Boolean) ? "No visit matches" : "Nobody has come by yet"));

  const person = combobox({
    label: "Person",
    placeholder: "Anyone",
    suggest: (text) => suggestSubjects(text),
    pick: ({ label }) => {
      person.input.value = label;
      narrow({ name: label });
    },
  });
  person.input.value = filters.name;
  person.input.addEventListener("input", () => person.input.value || narrow({ name: "" }));
  person.input.addEventListener("blur", () => (person.input.value = filters.name));

  const camera = element("select.field");
  camera.onchange = () => narrow({ camera: camera.value });
  get("/cameras").then((/** @type {{items: Camera[]}} */ { items }) => {
    const names = new Set(["", ...items.map((it) => it.name), filters.camera]);
    fill(camera, ...[...names].map((name) => new Option(name || "Any", name, false, name === filters.camera)));
  });

  const kinds = segments("Who", { "": "All", people: "Known", strangers: "Strangers" }, filters.kind,
    (kind) => narrow({ kind }));
  const node = element("div", {},
    heading("History", retention()),
    element("div.panel.filters", { role: "search" },
      element("div.terms", {},
        element("div.labelled.grows", {}, element("small", { ariaHidden: "true" }, "Person"), person.node),
        labelled("Camera", camera),
        ...dateFields(filters, narrow),
        kinds)),
    list.node);
  return { title: "History", node, refresh: list.refresh, tick: list.tick };
}
