// The controls, the pointer and the keys.

const ZOOM_STEP = 1.8;

function watchControls() {
  byId("search").oninput = byId("project").onchange = applyFilters;
  byId("grouping").onchange = () => choose("lane", null);
  byId("zoom-in").onclick = () => zoom(1 / ZOOM_STEP);
  byId("zoom-out").onclick = () => zoom(ZOOM_STEP);
  byId("zoom-all").onclick = showAll;
  new ResizeObserver(() => draw()).observe(byId("chart"));
}

function watchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    Object.assign(byId("theme"), {
      textContent: isDark ? "Light" : "Dark",
      onclick: () => {
        setDark(!isDark);
        savedTheme(document.documentElement.dataset.theme);
      },
    });
  };
  system.onchange = () => setDark(savedTheme() ? savedTheme() === "dark" : system.matches);
  system.onchange();
}

/** Saves the theme if one is given, and returns the saved one. */
function savedTheme(theme) {
  try {
    if (theme) localStorage.setItem("hookctl-theme", theme);
    return localStorage.getItem("hookctl-theme");
  } catch {
    // A browser may deny storage to a local file. The theme then lasts until a reload.
    return null;
  }
}

function watchPointer() {
  const stage = byId("stage");
  stage.onpointerdown = (down) => {
    if (down.button) return;
    let last = down.clientX;
    stage.onpointermove = (move) => {
      if (!move.buttons) return (stage.onpointermove = null);
      if (!stage.hasPointerCapture(move.pointerId) && Math.abs(move.clientX - last) < 4) return;
      // Once captured, the drag cannot end as a click on a session.
      stage.setPointerCapture(move.pointerId);
      pan(last - move.clientX);
      last = move.clientX;
    };
  };
  const onWheel = (event) => {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      const pivot =
        state.view.from + (event.clientX - stage.getBoundingClientRect().left) / state.layout.scale;
      zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), pivot);
    } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) pan(sideways);
    else return;
    event.preventDefault();
  };
  stage.addEventListener("wheel", onWheel, { passive: false });
}

function watchSession(session) {
  const hover = (hovered) => () => {
    state.hovered = hovered;
    drawLinks(state);
  };
  Object.assign(session.button, {
    onclick: () => openInPlace(session),
    onfocus: () => (state.cursor = session),
    onpointerenter: hover(session),
    onpointerleave: hover(null),
  });
}

/** The session before or after in time. If none is selected, the latest. */
function stepInTime(step) {
  const index = state.shown.indexOf(state.cursor);
  goTo(index < 0 ? state.shown.at(-1) : state.shown[index + step]);
}

/** The nearest session on the row above or below. */
function stepInRows(step) {
  const { boxes } = state.layout;
  const here = boxes.get(state.cursor);
  if (!here) return goTo(boxes.keys().next().value);
  const beyond = [...boxes].filter(([, box]) => (box.top - here.top) * step > 0);
  const distance = ([, box]) =>
    Math.abs(box.top - here.top) * 1e6 + Math.abs(box.start - here.start);
  goTo(least(beyond, distance)?.[0]);
}

const MOVING_KEYS = {
  ArrowLeft: () => stepInTime(-1),
  ArrowRight: () => stepInTime(1),
  ArrowUp: () => stepInRows(-1),
  ArrowDown: () => stepInRows(1),
  Home: () => goTo(state.shown[0]),
  End: () => goTo(state.shown.at(-1)),
};

const KEYS = {
  "+": () => zoom(1 / ZOOM_STEP),
  "=": () => zoom(1 / ZOOM_STEP),
  "-": () => zoom(ZOOM_STEP),
  0: showAll,
  "/": () => byId("search").select(),
  Escape: () => (state.open ? closeRecap() : clearFilters()),
};

function actionFor({ key, target }) {
  if (target === byId("search")) {
    return { Enter: () => goTo(state.shown.at(-1)), Escape: clearFilters }[key];
  }
  if (target.closest("select")) return undefined;
  // In the recap, the arrows scroll.
  const mayMove = state.shown.length && !target.closest("#recap");
  return KEYS[key] ?? (mayMove ? MOVING_KEYS[key] : undefined);
}

function watchKeys() {
  document.onkeydown = (event) => {
    const action =
      !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  };
}
