// Where each session goes: its lane, its row in the lane, and the room for its title.

const PAD = 6;
const LEAST_LANE = 34;
const LABELLED = { row: 42, height: 38, leastBar: 10, label: 170, pad: PAD, gap: 4 };
const DENSE = { row: 15, height: 14, leastBar: 4, label: 0, pad: 1, gap: 0 };
/** Titles are hidden when the view has fewer pixels than this for each session. */
const PIXELS_FOR_A_TITLE = 22;

const ruler = make("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;

function titleWidth(session) {
  return (session.titleWidth ??= Math.max(40, ruler.measureText(session.title).width + 4));
}

/** The lanes, the busiest first and the nameless last, each with its sessions in time's order. */
function lanesOf(sessions, nameOf) {
  return [...groupBy(sessions, nameOf)]
    .map(([name, members]) => ({ name, members }))
    .sort((a, b) => !a.name - !b.name || b.members.length - a.members.length);
}

/**
 * Boxes for the sessions in view, and a height for each lane that has one. Rows are dealt over all
 * of time, so that they hold still as the view pans. `floors` keeps lanes from shrinking meanwhile.
 */
function layOut(lanes, view, width, floors) {
  const scale = width / (view.to - view.from);
  const x = (position) => (position - view.from) * scale;
  const inView = lanes
    .flatMap((lane) => lane.members)
    .filter((s) => s.to >= view.from && s.from <= view.to);
  const size = inView.length * PIXELS_FOR_A_TITLE > Math.max(width, 600) ? DENSE : LABELLED;
  const boxes = new Map();
  const heights = new Map();
  let top = 0;
  for (const lane of lanes) {
    const rows = []; // the latest box in each
    let height = floors.get(lane) ?? 0;
    for (const session of lane.members) {
      const start = x(session.from);
      const end = Math.max(x(session.to), start + size.leastBar);
      // A title gets a minimum width, and up to twice that if the row is free.
      const reach = (most) => Math.max(end, start + Math.min(most, titleWidth(session))) + size.pad;
      const box = {
        start,
        end,
        left: start - size.pad,
        right: reach(2 * size.label),
        least: reach(size.label),
      };
      let row = rows.findIndex((before) => before.least + size.gap <= box.left);
      if (row < 0) row = rows.length;
      else rows[row].right = Math.min(rows[row].right, box.left - size.gap);
      rows[row] = box;
      if (end < 0 || box.left > width) continue;
      box.top = top + PAD + row * size.row;
      box.middle = box.top + size.height - (size.label ? 10 : 7);
      boxes.set(session, box);
      height = Math.max(height, LEAST_LANE, 2 * PAD + row * size.row + size.height);
    }
    if (height) heights.set(lane, height);
    top += height;
  }
  return { boxes, heights, size, x, scale, width };
}
