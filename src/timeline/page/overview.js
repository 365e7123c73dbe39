// The strip above the chart: all the work on an unfolded calendar, and the part that is in view.

const BINS = 160;

function drawOverviewBins({ axis }) {
  const [first, last] = [axis.times[0], axis.times.at(-1)];
  const step = Math.max(last - first, 1) / BINS;
  const worked = new Array(BINS).fill(0);
  for (const { start, end } of axis.stretches) {
    const binOf = (time) => Math.min(BINS - 1, Math.floor((time - first) / step));
    for (let bin = binOf(start); bin <= binOf(end); bin++) {
      const overlap = Math.min(end, first + (bin + 1) * step) - Math.max(start, first + bin * step);
      worked[bin] += Math.max(overlap, 1);
    }
  }
  const most = Math.max(...worked);
  const bar = (amount) => place(make("i"), { height: amount && 2 + (22 * amount) / most });
  byId("overview-bins").replaceChildren(...worked.map(bar));
  const label = (time) =>
    last - first < 2 * DAY ? `${asDate(time)} ${asClock(time)}` : asDate(time);
  byId("overview-from").textContent = label(first);
  byId("overview-to").textContent = label(last);
}

function drawOverviewWindow({ axis, view }) {
  const [first, last] = [axis.times[0], axis.times.at(-1)];
  const percent = (position) => (100 * (axis.time(position) - first)) / Math.max(last - first, 1);
  const { style } = byId("overview-window");
  style.left = `${percent(view.from)}%`;
  style.right = `${100 - percent(view.to)}%`;
}

/** A click moves the view there; a drag chooses its two ends. */
function watchOverview(state, show) {
  const plot = byId("overview-plot");
  const positionAt = (clientX) => {
    const { left, width } = plot.getBoundingClientRect();
    const { times } = state.axis;
    return state.axis.position(times[0] + ((clientX - left) / width) * (times.at(-1) - times[0]));
  };
  plot.onpointerdown = (down) => {
    const anchor = positionAt(down.clientX);
    const half = (state.view.to - state.view.from) / 2;
    show(anchor - half, anchor + half);
    plot.setPointerCapture(down.pointerId);
    plot.onpointermove = (move) => {
      const reached = positionAt(move.clientX);
      if (Math.abs(move.clientX - down.clientX) > 4)
        show(Math.min(anchor, reached), Math.max(anchor, reached));
    };
  };
  plot.onlostpointercapture = () => (plot.onpointermove = null);
}
