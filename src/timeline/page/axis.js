// The time axis. Idle periods are compressed into "folds", so that an hour of work stays readable
// next to a month without any. A position is milliseconds along the compressed axis.

const LONGEST_UNFOLDED = 30 * MINUTE;
const TICK_ROOM = 90;
const TICK_STEPS = [1 / 60, 1 / 12, 1 / 4, 1, 5, 15, 30, 60, 180, 360, 720].map((n) => n * MINUTE);

class Axis {
  constructor(sessions) {
    /** Periods of work, each `{start, end, at}`, with a fold between one and the next. */
    this.stretches = [];
    for (const [start, end] of sessions.flatMap((each) => each.spans).sort((a, b) => a[0] - b[0])) {
      const last = this.stretches.at(-1);
      if (last && start - last.end <= LONGEST_UNFOLDED) last.end = Math.max(last.end, end);
      else this.stretches.push({ start, end });
    }
    const worked = this.stretches.reduce((sum, { start, end }) => sum + end - start, 0);
    const unit = clamp(worked / this.stretches.length / 12, 1000, LONGEST_UNFOLDED / 2);
    this.length = 0;
    this.stretches.forEach((stretch, index) => {
      const idle = index && stretch.start - this.stretches[index - 1].end;
      stretch.at = this.length + (idle && unit * (1 + Math.log10(idle / LONGEST_UNFOLDED)));
      stretch.until = this.length = stretch.at + stretch.end - stretch.start;
    });
    this.times = this.stretches.flatMap(({ start, end }) => [start, end]);
    this.positions = this.stretches.flatMap(({ at, until }) => [at, until]);
  }

  position(time) {
    return interpolate(time, this.times, this.positions);
  }

  time(position) {
    return interpolate(position, this.positions, this.times);
  }

  /** The folds in view, as `{from, to, idle}`. */
  folds(view) {
    return this.stretches
      .slice(1)
      .map((next, index) => {
        const before = this.stretches[index];
        return { from: before.until, to: next.at, idle: next.start - before.end };
      })
      .filter(({ from, to }) => to > view.from && from < view.to);
  }

  /** Labels that never collide, as `{at, text, isDay}`. Days get their room first. */
  ticks(view, scale) {
    const room = TICK_ROOM / scale;
    const step = TICK_STEPS.find((each) => each >= room) ?? DAY;
    const days = [];
    const clocks = [];
    let lastDay;
    for (const { start, end, at, until } of this.stretches) {
      if (until < view.from || at > view.to) continue;
      const first = Math.max(start, start + view.from - at);
      const last = Math.min(end, start + view.to - at);
      const midnight = dayOf(first);
      const times = [first];
      const round = midnight + Math.ceil((first - midnight) / step) * step;
      for (let time = round; time <= last; time += step) times.push(time);
      for (const time of times) {
        const isDay = dayOf(time) !== lastDay;
        lastDay = dayOf(time);
        const tick = { at: at + time - start, time, isDay };
        (isDay ? days : clocks).push(tick);
      }
    }
    const ticks = [];
    const dayOfTickBefore = (at) => dayOf(ticks.findLast((t) => t.isDay && t.at <= at)?.time);
    for (const tick of [...days, ...clocks]) {
      const hasRoom = ticks.every((other) => Math.abs(other.at - tick.at) >= room * 0.99);
      // A clock time under another day's label would mislead.
      const isClear = tick.isDay || dayOfTickBefore(tick.at) === dayOf(tick.time);
      if (hasRoom && isClear && tick.at < view.to - room / 2) ticks.push(tick);
    }
    const clock = step < MINUTE ? asSeconds : asClock;
    const yearOf = (tick) => new Date(tick.time).getFullYear();
    return ticks.map((tick, index) => {
      const day = index && yearOf(ticks[index - 1]) === yearOf(tick) ? asDay : asDate;
      return { ...tick, text: (tick.isDay ? day : clock)(tick.time) };
    });
  }
}

/** Maps a value from one ascending list to the other; beyond their ends, to the ends. */
function interpolate(value, from, to) {
  if (value <= from[0]) return to[0];
  if (value >= from.at(-1)) return to.at(-1);
  let [low, high] = [0, from.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (from[middle] <= value) low = middle;
    else high = middle;
  }
  return to[low] + ((value - from[low]) / (from[high] - from[low])) * (to[high] - to[low]);
}
