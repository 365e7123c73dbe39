// The page's address names the open session, so that bookmarks and the Back button work.

/** The session whose id is in the address, or the only one whose id begins so. */
function sessionInAddress() {
  const id = location.hash.slice(1);
  const idOf = (session) => encodeURIComponent(session.id);
  const found = state.sessions.filter((session) => id && idOf(session).startsWith(id));
  return found.length === 1 ? found[0] : found.find((session) => idOf(session) === id);
}

function putInAddress(session) {
  if ((sessionInAddress() ?? null) === session) return;
  history.pushState(null, "", `#${session ? encodeURIComponent(session.id) : ""}`);
}

function followAddress() {
  const named = sessionInAddress();
  if (named) openRecap(named);
  else if (state.open) closeRecap();
}
