// The time axis. Idle periods are compressed into "folds", so that an hour of work stays readable
// next to a month without any. A position is milliseconds along the compressed axis.

const LONGEST_UNFOLDED = 30 * MINUTE;
const TICK_ROOM = 90;
/** The pixels that each form of a day's label needs. */
const DAY_ROOM = { number: 21, date: 50, year: 86, range: 108 };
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

  /** Each day with work in view, as `{time, from, to}`. It reaches to the next such day. */
  days(view) {
    const days = [];
    for (const { start, end, at } of this.stretches) {
      for (let time = start; time <= end; time = nextDay(time)) {
        if (days.length && dayOf(days.at(-1).time) === dayOf(time)) continue;
        if (days.length) days.at(-1).to = at + time - start;
        days.push({ time, from: at + time - start, to: view.to });
      }
    }
    return days
      .filter(({ from, to }) => to > view.from && from < view.to)
      .map((day) => ({ ...day, from: Math.max(day.from, view.from), to: Math.min(day.to, view.to) }));
  }

  /** Round times of day in view, as `{at, text}`, clear of the days' labels and of each other. */
  clocks(view, scale, days) {
    const room = TICK_ROOM / scale;
    const step = TICK_STEPS.find((each) => each >= room) ?? DAY;
    const ticks = [];
    for (const { start, end, at } of this.stretches) {
      const first = Math.max(start, start + view.from - at);
      const last = Math.min(end, start + view.to - at);
      const round = dayOf(first) + Math.ceil((first - dayOf(first)) / step) * step;
      for (let time = round; time <= last; time += step) {
        const position = at + time - start;
        const fits = ({ from, to }) => position >= from + room && position <= to - room * 0.7;
        if (!days.some(fits) || position - ticks.at(-1)?.at < room * 0.99) continue;
        ticks.push({ at: position, text: (step < MINUTE ? asSeconds : asClock)(time) });
      }
    }
    return ticks;
  }
}

/**
 * Labels as `{from, to, text}`, each over only the days that it names. A narrow day has just its
 * number, and a run of still narrower ones shares a range.
 */
function dayLabels(days, scale) {
  const labels = [];
  const yearOf = ({ time }) => new Date(time).getFullYear();
  let run, dated;
  for (const day of days) {
    const width = (day.to - day.from) * scale;
    if (width >= DAY_ROOM.date) {
      const hasYear = width >= DAY_ROOM.year && (!dated || yearOf(dated) !== yearOf(day));
      labels.push({ ...day, text: (hasYear ? asDate : asDay)(day.time) });
      if (hasYear) dated = day;
    } else if (width >= DAY_ROOM.number && (!run || (day.to - run.from) * scale < DAY_ROOM.range)) {
      labels.push({ ...day, text: `${new Date(day.time).getDate()}` });
    } else {
      run ??= day;
      if ((day.to - run.from) * scale < DAY_ROOM.range) continue;
      labels.push({ from: run.from, to: day.to, text: `${asDay(run.time)} – ${asDay(day.time)}` });
    }
    run = undefined;
  }
  return labels;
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
