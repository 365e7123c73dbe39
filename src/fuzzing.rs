//! What the targets in `.fuzz/` run: a parser on any bytes, and what must hold of its result.
//! It is compiled only by `cargo fuzz`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::briefing::{self, Limit, Situation, Work};
use crate::command::{checks, excerpt, shell};
use crate::config::{Config, Paths};
use crate::event::{
    Body, Breadcrumb, Draft, Event, ForgetOrder, HashedPhrase, Origin, Place, Prompt, StartSource,
};
use crate::exchange::formats::{ctx, delta, events, ginko, macf};
use crate::hook::input::{self, JsonEndScanner, Scan};
use crate::hook::payload::Payload;
use crate::host::claude::transcript::{Assignments, Copies, TranscriptOutline, TranscriptReader};
use crate::host::{self, Host};
use crate::inspect::{markdown, why};
use crate::memory::SessionLessons;
use crate::recap::title;
use crate::redact::Redactor;
use crate::setup::install::{JsonDocument, hooks};
use crate::sync::remote;
use crate::util::{Care, Time, files, text_file, time};
use crate::{documents, git, search, store};

/// Where a payload ends, which is found apart from parsing it.
fn check_end(line: &[u8]) {
    let mut values = serde_json::Deserializer::from_slice(line).into_iter::<Value>();
    let (scan, value) = (JsonEndScanner::default().advance(line), values.next());
    if value.is_some_and(|value| value.is_ok_and(|value| value.is_object())) {
        assert!(scan == Scan::Ends(values.byte_offset()) || scan == Scan::TooDeep);
    }
    input::salvage(line, "session_id");
}

/// Hook payloads, one a line, all the way to a briefing.
pub fn hook(input: &[u8]) {
    let host = if input.len().is_multiple_of(8) { Host::Codex } else { Host::Claude };
    let drafts = input.split(|&byte| byte == b'\n').zip(0..).filter_map(|(line, second)| {
        check_end(line);
        let payload = host::parse_json::<Payload>(line).ok()?.0;
        let host_event = host.translate(payload.into(), None).ok()?;
        Some(host_event.into_draft(
            Origin::Hook,
            Time::from_timestamp(second, 0)?,
            Place::default(),
        ))
    });
    brief(drafts, input.len());
}

/// Texts that zero bytes part, as prompts, closing messages, commands and a tool's input. No JSON
/// stands in the fuzzer's way.
pub fn words(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let payloads = text.split('\0').zip(0..).map(|(text, turn)| {
        let input = json!({"command": text, "name": text, "value": text, "file_path": text});
        let event = ["UserPromptSubmit", "PostToolUse", "Stop", "PostToolUse"][turn % 4];
        let tool = ["Bash", "mcp__a__b", "Edit", "apply_patch"][turn / 2 % 4];
        let payload = json!({
            "session_id": "s", "hook_event_name": event, "prompt": text, "tool_name": tool,
            "last_assistant_message": text, "tool_input": input, "tool_response": {"stdout": text},
        });
        format!("{payload}\n")
    });
    hook(payloads.collect::<String>().as_bytes());
}

/// What people type as arguments or into the config, and what git prints.
pub fn arguments(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (typed, found) = text.split_once('\0').unwrap_or((&text, &text));
    let body = Body::PromptSubmitted(Prompt { prompt: found.into() });
    let draft = Draft::own(Some("s"), Time::UNIX_EPOCH, Place::default(), body);
    let event = draft.into_event(Place::default().id(), 1).unwrap();
    let query = search::Query::parse(typed);
    search::snippet(&event, &query, input.len() % 200).marked("[", "]");
    crate::language::Mentions::of(found).has(typed);
    _ = (time::start(typed), time::end(typed), search::Query::partial(typed));
    _ = (
        markdown::quote(found),
        markdown::inline(found, input.len() % 200),
        title::of_request(found),
    );
    _ = (why::plan::part_about(found, typed), remote::segment::time_of(typed));
    _ = remote::Address::parse(typed).map(|address| address.scrub(found));
    _ = (git::normalise_remote(typed), git::Status::parse(&text), git::LogEntry::parse_all(&text));
    as_file("config.toml", input);
    Redactor::new(&Config::salvage(&Paths::under(scratch()))).0.text(found);
}

pub fn transcript(input: &[u8]) {
    let outline = TranscriptOutline::read(&as_file("transcript.jsonl", input)).unwrap();
    let mut reader = TranscriptReader::open(&outline, Copies::Keep).unwrap();
    let (mut assignments, mut drafts) = (Assignments::default(), Vec::new());
    while !reader.is_done() {
        let moment = reader.step(&mut assignments).unwrap();
        drafts.extend(
            moment.map(|it| it.host_event.into_draft(Origin::Import, it.time, Place::default())),
        );
    }
    brief(drafts.into_iter(), input.len());
    transcript_in_parts(input);
}

/// As hooks read it: at each mark, a new parser takes over from the saved state.
fn transcript_in_parts(input: &[u8]) {
    use crate::host::{EventQueue, Host, Opening, ReadFrom};
    for spec in Host::ALL.iter().map(|host| &host.spec().transcripts) {
        let path = scratch().join("s.jsonl");
        let open = |from: ReadFrom| {
            (spec.parser)(Opening {
                path: &path,
                session: "s",
                folder: "/p",
                forked_at: None,
                from,
            })
        };
        let (mut parser, mut events) = (open(ReadFrom::Start(input)), EventQueue::new());
        for line in input.split(|&byte| byte == b'\n') {
            _ = parser.read(line, &mut events);
            if parser.mark(line.len() % 7 == 0, &mut events) {
                parser = open(ReadFrom::Mark(&parser.state()));
            }
        }
        parser.finish(&mut events);
    }
}

/// Every event can be stored, read back and forgotten, and the briefing keeps to the host's cap.
fn brief(drafts: impl Iterator<Item = Draft>, choice: usize) {
    let (mut work, mut situation) = (Work::default(), Situation::default());
    let order =
        ForgetOrder { phrases: vec![HashedPhrase::new("test", 0)], ..ForgetOrder::default() };
    let mut config = Config::default();
    config.exclude.paths.extend(choice.is_multiple_of(3).then(|| "tests/".into()));
    let (redactor, _) = Redactor::new(&config);
    let mut lessons = SessionLessons::new("s");
    for (draft, seq) in drafts.zip(1..) {
        let draft = Draft::clone(&redactor.draft(draft).unwrap());
        let mut event = Event { seq, ..draft.into_event(situation.place, 1).unwrap() };
        event.body().as_ref().map(Body::summary).unwrap();
        work.recap.fold_in(&event);
        lessons.fold_in(&event);
        situation.now = event.header.time;
        order.apply(Time::UNIX_EPOCH, &mut event, false);
        assert!(event.body().is_some());
    }
    situation.work = Some(work);
    situation.source =
        StartSource::named(["compact", "startup", "clear", "resume", "compact"][choice % 5]);
    let limit = Limit { budget: 300 + choice % 3000, cap: Host::Claude.spec().context_cap };
    let text = briefing::compose(&situation, limit, None).text;
    assert!(text.encode_utf16().count() <= limit.budget);
}

pub fn secrets(input: &[u8]) {
    let (redactor, text) = (Redactor::default(), String::from_utf8_lossy(input));
    let once = redactor.text(&text);
    assert_eq!(redactor.text(&once), once);
}

/// A command line, a zero byte, and its output.
pub fn shell(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (line, output) = text.split_once('\0').unwrap_or((&text, ""));
    assert!(shell::parse(line).iter().all(|simple| simple.words.len() == simple.typed.len()));
    excerpt::keeping_failures(output, input.len() % 3000);
    for mut run in checks::read(line, output, [Some(0), Some(1), None][input.len() % 3]) {
        checks::anchor(&mut run, "/project", "/project/api");
    }
}

pub fn breadcrumb(input: &[u8]) {
    if let Some(crumb) = Breadcrumb::parse(&String::from_utf8_lossy(input)) {
        assert_eq!(Breadcrumb::parse(&crumb.to_string()).map(|read| read.cycle), Some(crumb.cycle));
    }
}

/// What is read without a fault is written so that it reads without one.
pub fn exchange(input: &[u8]) {
    let text = text_file::decode(input);
    if delta::recognises(&text) {
        let read = delta::read(&text);
        read.value.history(false);
        read.value.write("session");
    }
    if ctx::recognises(&text) {
        let read = ctx::read(&text);
        let again = ctx::read(&read.value.write(read.value.version));
        assert!(!read.faults.is_empty() || again.first_error().is_none());
    }
    if ginko::recognises_log(&text) || ginko::recognises_handoff(&text) {
        ginko::read_log(&text);
        ginko::read_handoff(&text);
    }
    if macf::recognises(&text) {
        macf::lines(input).map_while(Result::ok).for_each(drop);
    }
    for event in text.lines().filter_map(|line| events::parse(line).ok()) {
        Redactor::default().event(event).unwrap().summary();
    }
}

/// A project's sprint, handoff and decision records.
pub fn documents(input: &[u8]) {
    for name in [
        ".ginko/sessions/dev/current.md",
        "docs/sprints/CURRENT-SPRINT.md",
        "docs/adr/ADR-001-a.md",
    ] {
        as_file(name, input);
    }
    documents::read(&scratch(), &Redactor::default());
}

/// Whatever install accepts stays valid, and uninstall finds all that it added.
pub fn settings(input: &[u8]) {
    let Ok(original) = JsonDocument::parse(String::from_utf8_lossy(input).into()) else { return };
    let (mut settings, mut wanted) = (original.clone(), hooks::wanted(Host::Claude, None).unwrap());
    wanted.truncate(3);
    if hooks::register(
        &mut settings,
        &wanted,
        &json!({"command": "/bin/hookctl hook"}),
        Some(&original),
    )
    .is_ok()
    {
        let mut settings = JsonDocument::parse(settings.text().into()).unwrap();
        assert_eq!(hooks::entries(&settings).len(), wanted.len());
        hooks::unregister(&mut settings, Some(&original)).unwrap();
        assert!(hooks::entries(&JsonDocument::parse(settings.text().into()).unwrap()).is_empty());
    }
}

/// A damaged database or WAL, as `doctor --repair` reads it.
pub fn pages(input: &[u8]) {
    as_file("events.db-wal", input);
    let pages = store::Pages::open(&as_file("events.db", input)).unwrap();
    pages.numbers().for_each(|number| drop(pages.rows(number)));
}

fn scratch() -> PathBuf {
    std::env::temp_dir().join(format!("hookctl-fuzz-{}", std::process::id()))
}

fn as_file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = scratch().join(name);
    files::replace(&path, bytes, Care::Own).unwrap();
    path
}
