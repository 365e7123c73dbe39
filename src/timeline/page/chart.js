// Drawing the lanes, the sessions, their marks and the links between them.

const MARK_ROOM = 11;
const LANE_LINE = 14;
/** The rarer kinds of mark are positioned first. */
const MARK_ORDER = ["compaction", "commit", "delegation"];

function drawChart(state) {
  const { layout, axis, view } = state;
  const { x, scale } = layout;
  const days = axis.days(view);
  const ticks = axis.clocks(view, scale, days);
  byId("ticks").replaceChildren(
    ...dayLabels(days, scale).map(({ from, to, text }) =>
      place(make("span", { className: "day" }, text), {
        left: x(from) + 1,
        width: (to - from) * scale,
      }),
    ),
    ...ticks.map(({ at, text }) => place(make("span", {}, text), { left: x(at) + 1 })),
  );
  const folds = axis.folds(view).map((fold) => ({ ...fold, width: (fold.to - fold.from) * scale }));
  byId("grid").replaceChildren(
    ...days.map(({ from }) => place(make("i", { className: "boundary" }), { left: x(from) })),
    ...ticks.map((tick) => place(make("i", { className: "tick" }), { left: x(tick.at) })),
    ...folds
      .filter(({ width }) => width >= 5)
      .map(({ from, idle, width }) =>
        place(make("i", { className: "fold" }, width >= 24 && duration(idle)), {
          left: x(from),
          width,
        }),
      ),
  );
  byId("lanes").replaceChildren(
    ...[...layout.heights].map(([lane, height]) => drawLane(lane, height)),
  );
  byId("sessions").className = layout.size === DENSE ? "dense" : "";
  // One session takes the Tab key; the arrows reach the rest.
  const tabStop = layout.boxes.has(state.cursor) ? state.cursor : layout.boxes.keys().next().value;
  for (const session of state.sessions) {
    const box = layout.boxes.get(session);
    if (session.button.hidden !== !box) session.button.hidden = !box;
    if (!box) continue;
    session.button.tabIndex = session === tabStop ? 0 : -1;
    session.button.ariaCurrent = session === state.open;
    drawSession(session, box, state);
  }
  drawLinks(state);
}

function drawLane({ name, members }, height) {
  const key = byId("grouping").value;
  const title = name || (key === "branchLane" ? "no branch" : "other");
  const label = make("b", { dir: "auto" }, title);
  label.style.webkitLineClamp = Math.floor((height - PAD) / LANE_LINE);
  const isChosen = state.chosen.has("lane");
  const matches = (session) => laneName(session, key) === name;
  const onclick = () => choose("lane", isChosen ? null : { title, matches });
  const heading = make(
    "button",
    { title, onclick, ariaPressed: isChosen },
    label,
    make("small", {}, `${members.length}`),
  );
  return place(make("div", { className: "lane" }, heading), { height });
}

function sessionButton(session) {
  const facts = `${asDate(session.start)} ${asClock(session.start)} · ${session.type.name} · ${duration(session.active)}`;
  const title = `${session.title}\n${facts}`;
  const button = make("button", { className: "session", hidden: true, title, ariaLabel: title });
  button.dataset.id = session.id;
  return tinted(button, session.type);
}

function drawSession(session, box, { layout, axis }) {
  const { size, width } = layout;
  // Cut to the view, so that a deep zoom makes no giant elements.
  const near = (pixel) => clamp(pixel, -20, width + 20);
  const left = near(box.left);
  const x = (time) => near(layout.x(axis.position(time))) - left;
  const piece = (className, from, to) =>
    place(make("i", { className }), { left: from, width: to - from });
  const parts = session.spans.map(([from, to]) =>
    piece("span", x(from), Math.max(x(to), x(from) + size.leastBar)),
  );
  if (parts.length > 1) parts.unshift(piece("thread", x(session.start), x(session.end)));
  // Under a title there is room for one mark of each kind, however short the bar.
  const first = box.start - left + MARK_ROOM / 2;
  const last = Math.max(
    box.end - left - MARK_ROOM / 2,
    size.label ? first + 2 * MARK_ROOM : -Infinity,
  );
  if (last >= first) parts.push(...drawMarks(session.marks, x, first, last));
  if (size.label) {
    const from = Math.max(box.start, PAD);
    const room = {
      left: from - left,
      maxWidth: Math.max(0, Math.min(box.right, width) - PAD - from),
    };
    parts.push(place(make("span", { className: "label", dir: "auto" }, session.title), room));
  }
  session.button.replaceChildren(...parts);
  place(session.button, { left, top: box.top, width: near(box.right) - left, height: size.height });
}

/** Crowded marks are shifted a little. One that still has no room is hidden at this zoom. */
function drawMarks(marks, x, first, last) {
  const taken = [];
  const isFree = (at) =>
    at >= first && at <= last && taken.every((other) => Math.abs(other.at - at) > MARK_ROOM - 0.1);
  const ofKind = MARK_ORDER.map((kind) => marks.filter((mark) => mark.kind === kind));
  for (const { kind, time } of [
    ...ofKind.flatMap((all) => all.slice(0, 1)),
    ...ofKind.flatMap((all) => all.slice(1)),
  ]) {
    const wanted = clamp(x(time), first, last);
    const spots = [wanted, ...taken.flatMap(({ at }) => [at - MARK_ROOM, at + MARK_ROOM])];
    const near = spots.filter((at) => Math.abs(at - wanted) <= 2 * MARK_ROOM && isFree(at));
    if (near.length) taken.push({ kind, at: least(near, (at) => Math.abs(at - wanted)) });
  }
  return taken.map(({ kind, at }) => place(make("i", { className: `mark ${kind}` }), { left: at }));
}

/**
 * Links to continued sessions are always drawn. Links for shared files would clutter the chart, so
 * they are drawn only for the hovered or open session.
 */
function drawLinks({ layout: { boxes, size }, hovered, open }) {
  const inHand = hovered ?? open;
  const paths = [];
  for (const [session, box] of boxes) {
    const isNear = session === inHand;
    for (const { kind, other } of session.links) {
      const isDrawn = isNear || (kind === "continues" && other !== inHand && size !== DENSE);
      if (!isDrawn || !boxes.has(other)) continue;
      const [a, b] = [box, boxes.get(other)].sort((one, two) => one.start - two.start);
      const from = clamp(b.start - 24, a.start + 4, a.end);
      const bend = clamp((b.start - from) / 2, 14, 90);
      // On one row, the curve dips below whatever lies between.
      const dip = a.top === b.top && kind === "shared" ? 16 : 0;
      const path = document.createElementNS(byId("links").namespaceURI, "path");
      const curve = [
        from + bend,
        a.middle + dip,
        b.start - bend,
        b.middle + dip,
        b.start,
        b.middle,
      ];
      path.setAttribute("d", `M${from} ${a.middle}C${curve.join(" ")}`);
      path.setAttribute("class", isNear ? `${kind} near` : kind);
      paths.push(path);
    }
  }
  byId("links").replaceChildren(...paths);
}
