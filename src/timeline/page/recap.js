// The panel with one session's details, and the text that a search looks through.

const LINES_SHOWN = 6;
const FILES_SHOWN = 4;
const TONES = { failing: "bad", error: "bad", done: "good", fixed: "good" };

function searchable(session) {
  if (!session.searchable) {
    const { id, title, project, branch, topics, answer } = session;
    const lines = ["requests", "marks", "open", "done", "learned", "files"].flatMap(
      (list) => session[list],
    );
    const texts = [
      id,
      title,
      project,
      branch,
      ...topics,
      answer?.text,
      ...lines.map((line) => line.text),
    ];
    session.searchable = plain(texts.join("\n"));
  }
  return session.searchable;
}

/** A text as strings and `<mark>`s. Words are sought in its plain form, and mapped back. */
function highlighted(text, words) {
  if (!words.length) return [text];
  const characters = [...text];
  const forms = characters.map(plain);
  const owners = forms.flatMap((form, index) => new Array(form.length).fill(index));
  const flat = forms.join("");
  const isFound = characters.map(() => false);
  for (const word of words) {
    for (let at = flat.indexOf(word); at >= 0; at = flat.indexOf(word, at + 1)) {
      isFound.fill(true, owners[at], owners[at + word.length] ?? characters.length);
    }
  }
  const parts = [];
  for (let from = 0, to; from < characters.length; from = to) {
    to = isFound.indexOf(!isFound[from], from);
    if (to < 0) to = characters.length;
    const run = characters.slice(from, to).join("");
    parts.push(isFound[from] ? make("mark", {}, run) : run);
  }
  return parts;
}

/** A long list is collapsed, unless the user expands it or a search matches its hidden part. */
function section(title, items, shown = LINES_SHOWN) {
  if (!items.length) return "";
  const rest = items.length > shown + 1 ? items.splice(shown) : [];
  const open = rest.some((item) => item.querySelector("mark"));
  const more = make(
    "details",
    { open },
    make("summary", {}, `${rest.length} more`),
    make("ul", {}, ...rest),
  );
  return make("section", {}, make("h3", {}, title), make("ul", {}, ...items), rest.length && more);
}

function drawRecap(session, words) {
  const said = (text) => make("bdi", {}, ...highlighted(text, words));
  const number = ({ seq }) => make("small", { title: `hookctl show ${seq}` }, `#${seq}`);
  const isOneDay = dayOf(session.start) === dayOf(session.end);
  const when = ({ time }) => (isOneDay ? asClock(time) : `${asDay(time)} ${asClock(time)}`);
  const row = (lead, content, line) => make("li", {}, lead, make("div", {}, content), number(line));
  const kindOf = ({ kind }) => make("small", { className: `kind ${TONES[kind] ?? ""}` }, kind);
  const fact = (line) => row(kindOf(line), said(line.text), line);
  const file = (line) => row(kindOf(line), make("code", {}, said(line.text)), line);
  const mark = (line) =>
    row(
      make("i", { className: `mark ${line.kind}`, role: "img", ariaLabel: line.kind }),
      make("span", {}, make("small", {}, `${when(line)} `), said(line.text || "Compacted")),
      line,
    );
  const quote = (line) => {
    const text = make("p", {}, ...highlighted(line.text, words));
    return make(
      "li",
      {},
      make("div", { className: "quote" }, make("small", {}, `${when(line)} `, number(line)), text),
    );
  };
  const link = ({ other, label }) => {
    const onclick = () => openRecap(other);
    const note = make("small", {}, `${label} · ${asDate(other.start)}`);
    return make(
      "li",
      {},
      make("button", { className: "link", onclick }, make("bdi", {}, other.title), note),
    );
  };
  const facts = (...parts) =>
    make(
      "p",
      { className: "facts" },
      ...parts.filter(Boolean).flatMap((part, at) => [at && " · ", make("bdi", {}, part)]),
    );
  const omitted = session.omittedRequests ? ` (${session.omittedRequests} more in the log)` : "";
  const panel = byId("recap");
  panel.replaceChildren(
    make("button", { className: "close", ariaLabel: "Close the recap", onclick: closeRecap }, "×"),
    make("h2", { dir: "auto" }, ...highlighted(session.title, words)),
    facts(
      `${asDate(session.start)} ${asClock(session.start)}`,
      `${duration(session.active)} of work`,
      count(session.prompts, "prompt"),
      count(session.toolCalls, "tool call"),
    ),
    facts(session.project, session.branch, `${session.host} ${session.id.slice(0, 8)}`),
    facts(session.folder),
    make(
      "div",
      { className: "chips" },
      typeChip("span", session.type),
      ...session.topics.map(topicChip),
    ),
    resumeLine(session.resume),
    section("Last answer", session.answer ? [quote(session.answer)] : []),
    section("Files", session.files.map(file), FILES_SHOWN),
    section("Open when it stopped", session.open.map(fact)),
    section(`Requests${omitted}`, session.requests.map(quote)),
    section("Along the way", session.marks.map(mark)),
    section("Related sessions", session.links.map(link)),
    section("Learned", session.learned.map(fact)),
    section("Done", session.done.map(fact)),
  );
  panel.scrollTop = 0;
}

function resumeLine(command) {
  const code = make("code", { dir: "ltr" }, command);
  const onclick = async ({ target }) => {
    try {
      await navigator.clipboard.writeText(command);
      target.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      target.textContent = "Selected";
    }
  };
  const title = "Copy the command that resumes this session";
  return make("p", { className: "resume" }, code, make("button", { title, onclick }, "Copy"));
}

const typeChip = (tag, type) => tinted(make(tag, { className: "chip" }, type.name), type);

function topicChip(topic) {
  const onclick = () =>
    choose("topic", { title: topic, matches: (session) => session.keywords.includes(topic) });
  return make(
    "button",
    { className: "chip", dir: "auto", title: "Show only this topic", onclick },
    topic,
  );
}
