// Making elements and wording numbers. Recorded text only ever becomes a text node.

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/** Sets style properties in pixels. */
function place(element, box) {
  for (const [name, pixels] of Object.entries(box)) element.style[name] = `${pixels}px`;
  return element;
}

/** Gives an element the colour of a work type. */
function tinted(element, type) {
  element.classList.add("typed");
  element.style.setProperty("--hue", type.hue);
  return element;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function least(items, measure) {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best), items[0]);
}

/** Text as searches compare it: without case or accents. */
const plain = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

function duration(length) {
  if (length < MINUTE) return `${Math.round(length / 1000)} s`;
  if (length < 90 * MINUTE) return `${Math.round(length / MINUTE)} min`;
  if (length < 2 * DAY) return `${Math.round(length / HOUR)} h`;
  return `${Math.round(length / DAY)} d`;
}

const dateFormat = (options) => new Intl.DateTimeFormat(undefined, options).format;
const asClock = dateFormat({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const asSeconds = dateFormat({ timeStyle: "medium", hourCycle: "h23" });
const asDay = dateFormat({ month: "short", day: "numeric" });
const asDate = dateFormat({ year: "numeric", month: "short", day: "numeric" });
const dayOf = (time) => new Date(time).setHours(0, 0, 0, 0);
const nextDay = (time) => new Date(time).setHours(24, 0, 0, 0);
