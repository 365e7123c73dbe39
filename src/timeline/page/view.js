// What is shown: the sessions that pass the filters, the period in view, and the open recap.

const SHORTEST_VIEW = 10_000;
const SETTLE_DELAY = 250;

const state = {
  sessions: [],
  /** The filters: search words, and the names of the chosen work types. */
  words: [],
  types: new Set(),
  /** The clicked lane and topic, each `{title, matches}`. They leave the axis as it is. */
  chosen: new Map(),
  /** The sessions that pass the other filters, and those that pass all. */
  onAxis: [],
  shown: [],
  lanes: [],
  axis: null,
  view: { from: 0, to: 1 },
  layout: null,
  /** Three sessions: the one whose recap is open, the keyboard's cursor, and the hovered one. */
  open: null,
  cursor: null,
  hovered: null,
};

const stageWidth = () => Math.max(byId("stage").clientWidth, 100);
/** The recap lies over the chart, so that opening it moves nothing. This much of it is covered. */
const coveredWidth = () => (byId("recap").offsetWidth < stageWidth() ? byId("recap").offsetWidth : 0);
let settling;

function draw({ isMoving = false } = {}) {
  clearTimeout(settling);
  if (!state.shown.length) return;
  if (isMoving) settling = setTimeout(draw, SETTLE_DELAY);
  const floors = isMoving && state.layout ? state.layout.heights : new Map();
  state.layout = layOut(state.lanes, state.view, stageWidth(), floors);
  drawChart(state);
  drawOverviewWindow(state);
}

/** The widest view: all the work, and room for the last title. */
function bounds() {
  const length = Math.max(state.axis.length, SHORTEST_VIEW);
  const perPixel = length / Math.max(stageWidth() - 160, 60);
  return { from: -16 * perPixel, to: length + 144 * perPixel };
}

function show(from, to, options) {
  if (!state.shown.length) return;
  const all = bounds();
  const length = clamp(to - from, SHORTEST_VIEW, all.to - all.from);
  const perPixel = length / stageWidth();
  const first = -16 * perPixel;
  const last = Math.min(all.to, state.axis.length + 210 * perPixel) + coveredWidth() * perPixel;
  const start = clamp(from, first, last - length);
  state.view = { from: start, to: start + length };
  draw(options);
}

const showAll = () => state.shown.length && show(bounds().from, Infinity);

/** Opens on as much of the latest work as can be shown with titles. */
function showLatest() {
  const first = state.shown.at(-Math.ceil(stageWidth() / PIXELS_FOR_A_TITLE / 3));
  if (!first || state.shown.length * PIXELS_FOR_A_TITLE * 1.5 <= stageWidth()) return showAll();
  const length = state.axis.length - first.from;
  show(first.from, first.from + length * 1.3);
}

function pan(pixels) {
  const { from, to } = state.view;
  const shift = (pixels * (to - from)) / stageWidth();
  show(from + shift, to + shift, { isMoving: true });
}

/** `pivot` is the position that stays fixed: the selected session, or else the middle. */
function zoom(factor, pivot) {
  const { from, to } = state.view;
  const inHand = state.layout?.boxes.has(state.cursor) ? clamp(state.cursor.from, from, to) : null;
  pivot ??= inHand ?? (from + to) / 2;
  factor = Math.max(factor, SHORTEST_VIEW / (to - from));
  show(pivot - (pivot - from) * factor, pivot + (to - pivot) * factor);
}

function applyFilters() {
  const project = byId("project").value;
  state.words = plain(byId("search").value).split(/\s+/).filter(Boolean);
  state.onAxis = state.sessions.filter(
    (session) =>
      (!project || session.project === project) &&
      (!state.types.size || state.types.has(session.type.name)) &&
      state.words.every((word) => searchable(session).includes(word)),
  );
  for (const chip of byId("types").children) chip.ariaPressed = state.types.has(chip.value);
  if (state.open) drawRecap(state.open, state.words);
  applyChosen();
  if (!state.onAxis.length) return;
  state.axis = new Axis(state.onAxis);
  for (const session of state.onAxis) {
    [session.from, session.to] = [session.start, session.end].map((time) =>
      state.axis.position(time),
    );
  }
  drawOverviewBins(state);
  showLatest();
}

function applyChosen() {
  const chosen = [...state.chosen];
  state.shown = state.onAxis.filter((session) => chosen.every(([, it]) => it.matches(session)));
  const chip = ([kind, { title }]) => {
    const [onclick, ariaLabel] = [() => choose(kind, null), `Clear the filter ${title}`];
    return make("button", { className: "chip", dir: "auto", onclick, ariaLabel }, `${title} ×`);
  };
  byId("chosen").replaceChildren(...chosen.map(chip));
  const isEmpty = !state.shown.length;
  for (const id of ["ticks", "body", "overview"]) byId(id).hidden = isEmpty;
  byId("nothing").hidden = !isEmpty;
  byId("totals").textContent = totals();
  regroup();
}

/** Sets or clears the filter by lane or by topic. The period in view stays. */
function choose(kind, filter) {
  if (filter) state.chosen.set(kind, filter);
  else state.chosen.delete(kind);
  applyChosen();
  draw();
}

const laneName = (session, key) => (key === "type" ? session.type.name : session[key]);

function regroup() {
  state.lanes = lanesOf(state.shown, (session) => laneName(session, byId("grouping").value));
}

function clearFilters() {
  const keepsAxis = state.onAxis.length === state.sessions.length;
  byId("search").value = byId("project").value = "";
  state.types.clear();
  state.chosen.clear();
  if (keepsAxis && !state.words.length) choose("lane", null);
  else applyFilters();
  for (const chip of byId("types").children) chip.ariaPressed = false;
}

function totals() {
  const { shown, sessions } = state;
  const marks = groupBy(
    shown.flatMap((session) => session.marks),
    (mark) => mark.kind,
  );
  const some = shown.length < sessions.length ? `${shown.length.toLocaleString()} of ` : "";
  const kinds = ["commit", "compaction", "delegation"].filter((kind) => marks.has(kind));
  return [
    some + count(sessions.length, "session"),
    ...kinds.map((kind) => count(marks.get(kind).length, kind)),
  ].join(" · ");
}

/** Brings a session into view and gives it the focus. An open recap follows. */
function goTo(session) {
  if (!session) return;
  if (!state.shown.includes(session)) clearFilters();
  state.cursor = session;
  if (state.open) setOpen(session);
  const { from, to } = state.view;
  const length = to - from;
  const uncovered = length * (1 - coveredWidth() / stageWidth());
  const isInView = session.to > from && session.from < from + uncovered * 0.9;
  if (isInView) draw();
  else show(session.from - uncovered / 3, session.from - uncovered / 3 + length);
  session.button.focus({ preventScroll: true });
  session.button.scrollIntoView({ block: "nearest" });
}

function setOpen(session) {
  state.open = session;
  byId("recap").hidden = !session;
  putInAddress(session);
  if (session) drawRecap(session, state.words);
}

function openRecap(session) {
  state.open = session;
  goTo(session);
}

/** For a session that is in view already: the chart stays as it is under the pointer. */
function openInPlace(session) {
  state.cursor = session;
  setOpen(session);
  draw();
}

function closeRecap() {
  const session = state.open;
  setOpen(null);
  draw();
  session.button.focus({ preventScroll: true });
}
