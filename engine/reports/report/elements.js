// Small parts of the page. Users' text enters it only as text nodes and attribute values.
const byId = (id) => document.getElementById(id);

/** `name` is a tag and its classes, as in "button.card". */
function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

const numberFormat = new Intl.NumberFormat("en");
const number = (value) => numberFormat.format(value);
const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

function timecode(ms, decimals = 0) {
  const two = (value) => String(Math.floor(value)).padStart(2, "0");
  const minutes = Math.floor(ms / 60000);
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${start}:${two((ms / 1000) % 60)}${decimals ? `.${two((ms % 1000) / 10)}` : ""}`;
}

function span(ms) {
  if (ms < 59500) return `${Math.max(Math.round(ms / 1000), 1)} s`;
  return ms < 5400000 ? `${Math.round(ms / 60000)} min` : `${number(Math.round(ms / 360000) / 10)} h`;
}

/** Gives each named person a hue far from that of their neighbours in the list. Strangers stay grey. */
function tinted(node, subject) {
  if (isNamed(subject)) node.style.setProperty("--tint", `oklch(var(--lightness) 0.14 ${255 + subject * 137.5})`);
  return node;
}

/** The subject's portrait unless another picture is given, and their initial if the report holds none. */
function face(subject, picture = subjects.picture[subject]) {
  const initial = isNamed(subject) ? [...label(subject)][0] : "?";
  if (!picture) return tinted(element("span.face", {}, initial), subject);
  return tinted(element("img.face", { src: pictureUrl(picture), alt: "" }), subject);
}

/** Fills `list` with the first `size` of `items`. A button after it adds more, so no list costs more than is read. */
function paged(list, items, size, render) {
  list.replaceChildren();
  list.parentNode.querySelector(":scope > .more")?.remove();
  const more = element("button.more", { onclick: extend });
  list.after(more);
  function extend() {
    const done = list.childElementCount;
    list.append(...items.slice(done, done + Math.max(size, Math.min(done, 10 * size))).map(render));
    more.textContent = `Show more (${number(items.length - list.childElementCount)} left)`;
    if (list.childElementCount === items.length) more.remove();
  }
  extend();
}
