// Reads the data and starts the page.

const HUES = {
  implementation: 258,
  troubleshooting: 22,
  exploration: 185,
  documentation: 88,
  architecture_design: 298,
  planning: 148,
  maintenance: 55,
  integration: 222,
  creative: 342,
  discussion: 118,
};

function readSessions() {
  const { sessions } = JSON.parse(byId("data").textContent);
  const withId = new Map(sessions.map((session) => [session.id, session]));
  for (const session of sessions) {
    session.type = { name: session.workType.replace("_", " "), hue: HUES[session.workType] ?? 0 };
    [session.start, session.end] = [session.spans[0][0], session.spans.at(-1)[1]];
    session.active = session.spans.reduce((sum, [from, to]) => sum + to - from, 0);
    session.button = sessionButton(session);
    session.links = [];
  }
  for (const session of sessions) {
    const earlier = withId.get(session.continues);
    if (!earlier) continue;
    session.links.push({ kind: "continues", other: earlier, label: "continued here" });
    earlier.links.push({ kind: "continued", other: session, label: "continues this one" });
  }
  for (const session of sessions) {
    for (const [position, files] of session.related) {
      const other = sessions[position];
      if (session.links.some((link) => link.other === other)) continue;
      session.links.push({ kind: "shared", other, label: `${count(files, "file")} in common` });
    }
  }
  for (const [branch, members] of groupBy(sessions, (session) => session.branch)) {
    const isShared = members.some(({ project }) => project !== members[0].project);
    for (const session of members) {
      session.branchLane = branch && isShared ? `${branch} · ${session.project}` : branch;
    }
  }
  return sessions;
}

function drawFilters(sessions) {
  const projects = [...groupBy(sessions, (session) => session.project).keys()].sort();
  byId("name").textContent =
    projects.length > 1 ? count(projects.length, "project") : (projects[0] ?? "No sessions");
  document.title = `${byId("name").textContent} · hookctl timeline`;
  if (!sessions.some((session) => session.branch)) byId("grouping").value = "cluster";
  byId("project").append(...projects.map((name) => new Option(name, name)));
  if (projects.length < 2) {
    byId("project").hidden = true;
    byId("grouping").querySelector("[value=project]").remove();
  }
  for (const { name, members } of lanesOf(sessions, (session) => session.type.name)) {
    const onclick = () => {
      if (!state.types.delete(name)) state.types.add(name);
      applyFilters();
    };
    const chip = Object.assign(typeChip("button", members[0].type), { value: name, onclick });
    chip.append(make("small", {}, members.length.toLocaleString()));
    byId("types").append(chip);
  }
  byId("nothing").textContent = sessions.length
    ? "No session matches. Esc clears the filters."
    : "No sessions are recorded here yet.";
}

state.sessions = readSessions();
for (const session of state.sessions) {
  byId("sessions").append(session.button);
  watchSession(session);
}
drawFilters(state.sessions);
watchTheme();
applyFilters();
watchControls();
watchPointer();
watchOverview(state, show);
watchKeys();
window.onhashchange = followAddress;
followAddress();
