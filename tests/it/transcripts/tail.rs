//! Hooks read the transcript's tail at quiet moments.

use std::io::Write;

use super::*;
use crate::sandbox::{assert_has, assert_lacks, feed};

const REFUSAL: &str = "The user doesn't want to proceed with this tool use. the user said:\n";

/// A session of a current client, which calls the hooks and writes its transcript as it goes.
pub struct Live<'a> {
    sandbox: &'a Sandbox,
    pub script: Script,
    path: PathBuf,
    prompt_id: String,
    saved_rows: usize,
    /// False before the hooks are installed.
    is_hooked: bool,
}

impl<'a> Live<'a> {
    pub fn new(sandbox: &'a Sandbox, session: &str) -> Self {
        let script = Script::new(sandbox, session);
        let path = script.save(sandbox);
        Self { sandbox, script, path, prompt_id: unique(), saved_rows: 0, is_hooked: true }
    }

    fn append(&self, bytes: impl AsRef<[u8]>) {
        let mut file = fs::File::options().append(true).open(&self.path).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    fn flush(&mut self) {
        for at in self.saved_rows..self.script.rows.len() {
            let row = &mut self.script.rows[at];
            row["timestamp"] = json!(chrono::Utc::now());
            if row["type"] == "user" {
                row["promptId"] = json!(self.prompt_id);
            }
            self.append(format!("{}\n", self.script.rows[at]));
        }
        self.saved_rows = self.script.rows.len();
    }

    fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["transcript_path"] = json!(self.path);
        fields["prompt_id"] = json!(self.prompt_id);
        self.sandbox.payload(&self.script.session, event, fields)
    }

    /// Calls a hook, and returns its warnings.
    pub fn send(&mut self, event: &str, fields: Value) -> String {
        self.flush();
        if !self.is_hooked {
            return String::new();
        }
        let payload = self.payload(event, fields).to_string();
        let ran = feed(&mut self.sandbox.hookctl(&["hook"]), payload.as_bytes());
        let warnings = ran.stderr.clone();
        ran.ok();
        warnings
    }

    fn submit(&mut self, prompt: &str) {
        self.flush();
        self.prompt_id = unique();
        self.send("UserPromptSubmit", json!({"prompt": prompt}));
    }

    pub fn say(&mut self, prompt: &str) -> &mut Self {
        self.submit(prompt);
        self.script.user(prompt);
        self
    }

    fn run(&mut self, remark: &str, command: &str) -> &mut Self {
        self.script.says(remark);
        let (input, output) = (json!({"command": command}), json!({"stdout": "ok"}));
        let id = self.script.call("Bash", input.clone());
        let call = json!({"tool_name": "Bash", "tool_input": input, "tool_use_id": id, "tool_response": output});
        self.send("PostToolUse", call);
        self.script.user(json!([{"type": "tool_result", "tool_use_id": id, "content": "ok"}]));
        self
    }

    fn refuse(&mut self, reason: &str) -> &mut Self {
        self.script.tool(
            "Bash",
            json!({"command": "npm i pad"}),
            &format!("{REFUSAL}{reason}"),
            true,
        );
        self
    }

    pub fn stop(&mut self, message: &str) -> String {
        self.script.says(message).rows.last_mut().unwrap()["message"]["stop_reason"] =
            json!("end_turn");
        let warnings = self.send("Stop", json!({"last_assistant_message": message}));
        self.script.row(json!({"type": "system", "subtype": "stop_hook_summary"}));
        warnings
    }

    pub fn compact(&mut self) -> String {
        self.send("PreCompact", json!({"trigger": "auto"}));
        self.sandbox.hook(&self.payload("SessionStart", json!({"source": "compact"})))
    }

    fn assert_import_adds_nothing(&mut self) {
        self.flush();
        assert_has(&import(self.sandbox, &self.path), &[": 0 events added"]);
    }
}

fn conversation(sandbox: &Sandbox) -> Vec<Value> {
    let kinds = ["prompt_submitted", "user_remarked", "agent_remarked", "tool_used", "turn_ended"];
    let mut events = sandbox.events(&[]);
    events.retain(|event| kinds.iter().any(|kind| event["kind"] == *kind));
    events.iter().map(|event| event["summary"].clone()).collect()
}

#[test]
fn what_hooks_miss_takes_its_place_in_the_turn() {
    let sandbox = Sandbox::new();
    let mut live = Live::new(&sandbox, "s");
    for _ in 0..2 {
        live.say("Pad the ids.")
            .run("Looking.", "ls")
            .refuse("no new packages")
            .run("By hand.", "make");
        assert_eq!(live.stop("Done."), "");
    }
    let turn = [
        "Pad the ids.",
        "Looking.",
        "Bash ls",
        "no new packages",
        "By hand.",
        "Bash make",
        "Done.",
    ];
    assert_eq!(conversation(&sandbox), [turn, turn].concat());
    assert_eq!(summaries(&sandbox, "tool_started"), ["Bash npm i pad"; 2]);
    live.assert_import_adds_nothing();
}

#[test]
fn a_tool_call_reads_nothing_and_a_second_registration_doubles_nothing() {
    let sandbox = Sandbox::new();
    let mut live = Live::new(&sandbox, "s");
    live.say("Begin.").run("First.", "ls").run("Second.", "pwd");
    assert!(summaries(&sandbox, "agent_remarked").is_empty());
    live.stop("Done.");
    let once = conversation(&sandbox);
    live.send("Stop", json!({"last_assistant_message": "Done."}));
    assert_eq!(conversation(&sandbox), once);
}

#[test]
fn hooks_installed_in_the_middle_catch_up_however_long_the_transcript() {
    for filler_lines in [0, 20] {
        let sandbox = Sandbox::new();
        let mut live = Live::new(&sandbox, "s");
        live.is_hooked = false;
        live.say("Begin.").run("Early.", "ls").stop("Done.");
        live.flush();
        let filler = json!({"type": "api-request-blob", "text": "x".repeat(1 << 20)});
        live.append(format!("{filler}\n").repeat(filler_lines));
        live.is_hooked = true;
        let mut expected = vec!["Begin.", "Early.", "Bash ls", "Done."];
        for _ in 0..4 {
            live.say("Go on.").run("Late.", "pwd").stop("Done.");
            assert_eq!(summaries(&sandbox, "agent_remarked").last().unwrap(), "Late.");
            expected.extend(["Go on.", "Late.", "Bash pwd", "Done."]);
        }
        assert_eq!(conversation(&sandbox), expected);
        live.assert_import_adds_nothing();
    }
}

#[test]
fn a_start_learns_of_the_command_that_a_killed_session_was_running() {
    let sandbox = Sandbox::with_repository();
    let mut live = Live::new(&sandbox, "killed");
    live.send("SessionStart", json!({"source": "startup"}));
    live.say("Move the accounts table.").script.call("Bash", json!({"command": "./migrate.sh"}));
    live.flush();
    sandbox.start("next", "startup");
    assert_eq!(summaries(&sandbox, "tool_started"), ["Bash ./migrate.sh"]);
}

#[test]
fn a_rewound_turn_leaves_the_briefing() {
    let sandbox = Sandbox::new();
    let mut live = Live::new(&sandbox, "s");
    live.say("Add a monthly report.").stop("It is there.");
    let fork = live.script.rows.last().unwrap()["uuid"].clone();
    live.say("Always keep reports in Redis.").stop("Redis is set up.");
    assert_has(&sandbox.out(&["brief", "--source", "compact"]), &["Redis"]);
    live.say("Add a totals row.").script.rows.last_mut().unwrap()["parentUuid"] = fork;
    live.stop("Added.");
    live.assert_import_adds_nothing();
    let briefing = live.compact();
    assert_has(&briefing, &["totals row"]);
    assert_lacks(&briefing, &["Redis"]);
}

#[test]
fn a_blocked_prompt_is_erased_and_the_same_words_may_pass_later() {
    for quote in ["\n\nOriginal prompt: Mail the ward list.", ""] {
        let sandbox = Sandbox::new();
        let mut live = Live::new(&sandbox, "s");
        live.say("Fix the importer.").stop("Fixed.");
        live.submit("Mail the ward list.");
        assert_has(&sandbox.out(&["search", "ward"]), &["ward"]);
        let content = format!("UserPromptSubmit operation blocked by hook:\n[guard]: no{quote}");
        live.script.row(json!({"type": "system", "subtype": "informational", "content": content}));
        live.say("Carry on.").refuse("not that").stop("Fine.");
        for command in
            [&["export", "events"][..], &["brief"], &["show", "s"], &["search", "ward", "--json"]]
        {
            assert_lacks(&sandbox.run(command).stdout, &["ward list"]);
        }
        live.say("Mail the ward list.").stop("Sent.");
        live.assert_import_adds_nothing();
        let prompts = ["Fix the importer.", "(erased)", "Carry on.", "Mail the ward list."];
        assert_eq!(summaries(&sandbox, "prompt_submitted"), prompts);
    }
}

#[test]
fn a_transcript_that_is_moved_cut_or_half_written_loses_and_doubles_nothing() {
    let sandbox = Sandbox::new();
    let mut live = Live::new(&sandbox, "s");
    live.say("One.").run("First.", "ls").stop("Done.");
    live.flush();

    let moved = sandbox.home.join(".claude/projects/other/s.jsonl");
    write(&moved, fs::read(&live.path).unwrap());
    fs::remove_file(std::mem::replace(&mut live.path, moved)).unwrap();
    assert_eq!(live.say("Two.").run("Second.", "ls").stop("Done."), "");
    live.flush();

    let whole = fs::read(&live.path).unwrap();
    let half = whole.len() / 3;
    write(&live.path, &whole[..half]);
    assert_has(&live.send("PreCompact", json!({})), &["shortened or replaced"]);
    live.append(&whole[half..]);
    live.append("not a row\n");
    assert_has(&live.say("Three.").run("Third.", "ls").stop("Done."), &["1 broken line"]);

    fs::remove_dir_all(sandbox.data.join("cache")).unwrap();
    live.say("Four.").stop("Done.");
    assert_eq!(summaries(&sandbox, "agent_remarked"), ["First.", "Second.", "Third."]);
    assert_eq!(summaries(&sandbox, "turn_ended").len(), 4);
}

#[test]
fn only_the_sessions_own_plain_file_is_read() {
    let sandbox = Sandbox::new();
    let other = Script::new(&sandbox, "other").user("Not yours.").save(&sandbox);
    let named = |folder: &str| sandbox.root.join(folder).join("s.jsonl");
    write(named("copy"), fs::read(&other).unwrap());
    let script = "mkdir ../link ../pipe; mkfifo ../pipe/s.jsonl; mkdir -p ../folder/s.jsonl";
    sandbox.sh(&format!("{script}; ln -s '{}' ../link/s.jsonl", other.display()));
    let paths = ["copy", "link", "pipe", "folder", "missing"].map(named);
    for (turn, path) in paths.iter().chain([&other]).enumerate() {
        let stop = json!({"transcript_path": path, "last_assistant_message": turn.to_string()});
        feed(
            &mut sandbox.hookctl(&["hook"]),
            sandbox.payload("s", "Stop", stop).to_string().as_bytes(),
        )
        .ok();
    }
    assert_eq!(conversation(&sandbox), ["0", "1", "2", "3", "4", "5"]);
}

#[test]
fn rows_from_an_excluded_folder_stay_out() {
    let sandbox = Sandbox::with_repository();
    let private = sandbox.project.join("private");
    sandbox.config(&format!("[exclude]\nprojects = [{private:?}]\n"));
    let mut live = Live::new(&sandbox, "s");
    live.say("Begin.").run("In the open.", "ls").script.cwd = private;
    live.refuse("Behind the door.").script.cwd = sandbox.project.clone();
    live.stop("Done.");
    assert_eq!(conversation(&sandbox), ["Begin.", "In the open.", "Bash ls", "Done."]);
}
