//! A throw-away home, data folder and project, and an emptied environment.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookctl");

pub struct Sandbox {
    _guard: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub data: PathBuf,
    pub project: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let root = guard.path().canonicalize().unwrap();
        let [home, data, project] = ["home", "data", "project"].map(|name| root.join(name));
        write(home.join(".gitconfig"), GIT_CONFIG);
        fs::create_dir(&project).unwrap();
        fs::create_dir(root.join("tmp")).unwrap();
        Self { _guard: guard, root, home, data, project }
    }

    /// A sandbox whose project is a repository with one commit.
    pub fn with_repository() -> Self {
        let sandbox = Self::new();
        sandbox.sh("git init -q; echo one > README.md; git add .; git commit -qm 'Start'");
        sandbox
    }

    /// Any program, in the project folder and this sandbox's environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs([("HOME", &self.home), ("HOOKCTL_HOME", &self.data)])
            .env("TMPDIR", self.root.join("tmp"))
            .envs([("PATH", "/usr/local/bin:/usr/bin:/bin"), ("LANG", "C.UTF-8"), ("TZ", "UTC")])
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(&self.project);
        command
    }

    pub fn hookctl(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        feed(&mut self.hookctl(args), b"")
    }

    /// The stdout of a command that must succeed.
    pub fn out(&self, args: &[&str]) -> String {
        self.run(args).ok()
    }

    pub fn json_lines(&self, args: &[&str]) -> Vec<Value> {
        parse_lines(&self.out(args))
    }

    pub fn sh(&self, script: &str) -> String {
        feed(self.program("sh").args(["-ec", script]), b"").ok()
    }

    pub fn config(&self, toml: &str) {
        write(self.data.join("config.toml"), toml);
    }

    /// Sends one payload, and returns the `additionalContext` if there is any.
    pub fn hook(&self, payload: &Value) -> String {
        feed(&mut self.hookctl(&["hook"]), payload.to_string().as_bytes()).context()
    }

    /// A payload from this project: the common fields, then `fields`.
    pub fn payload(&self, session: &str, event: &str, fields: Value) -> Value {
        let mut payload =
            json!({"session_id": session, "cwd": self.project, "hook_event_name": event});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload
    }

    pub fn send(&self, session: &str, event: &str, fields: Value) -> String {
        self.hook(&self.payload(session, event, fields))
    }

    pub fn start(&self, session: &str, source: &str) -> String {
        self.send(session, "SessionStart", json!({"source": source}))
    }

    pub fn prompt(&self, session: &str, prompt: &str) {
        self.send(session, "UserPromptSubmit", json!({"prompt": prompt, "prompt_id": unique()}));
    }

    pub fn answer(&self, session: &str, message: &str) {
        self.send(session, "Stop", json!({"last_assistant_message": message}));
    }

    pub fn tool(&self, session: &str, name: &str, input: Value, response: Value) {
        let call = json!({
            "tool_name": name, "tool_input": input, "tool_response": response, "tool_use_id": unique()
        });
        self.send(session, "PostToolUse", call);
    }

    pub fn bash(&self, session: &str, command: &str, stdout: &str) {
        self.tool(session, "Bash", json!({"command": command}), json!({"stdout": stdout}));
    }

    pub fn edit(&self, session: &str, path: &str, old: &str, new: &str) {
        let path = self.project.join(path);
        let input = json!({"file_path": path, "old_string": old, "new_string": new});
        self.tool(session, "Edit", input, json!({}));
    }

    /// Compacts a session, and returns its briefing.
    pub fn compact(&self, session: &str) -> String {
        self.send(session, "PreCompact", json!({"trigger": "auto"}));
        self.start(session, "compact")
    }

    /// Every event of every project, oldest first.
    pub fn events(&self, filters: &[&str]) -> Vec<Value> {
        self.json_lines(&[&["events", "--all", "--json", "--limit", "0"], filters].concat())
    }

    /// A recording's payloads, pointed at this project. A day's repository is rebuilt too.
    pub fn recording(&self, name: &str) -> Vec<Value> {
        let folder = fixture("recordings");
        if folder.join(format!("{name}.bundle")).exists() {
            let mut restore = self.program("sh");
            restore.arg(folder.join("restore.sh")).arg(name).arg(&self.project);
            return parse_lines(&feed(&mut restore, b"").ok());
        }
        let text = fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap();
        parse_lines(&text.replace("/home/dev/project", self.project.to_str().unwrap()))
    }

    /// Sends a whole recording, and returns its payloads.
    pub fn replay(&self, name: &str) -> Vec<Value> {
        let payloads = self.recording(name);
        for payload in &payloads {
            self.hook(payload);
        }
        payloads
    }
}

const GIT_CONFIG: &str =
    "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n";

/// How a process ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    /// The stderr of a command that must have failed with this code.
    #[track_caller]
    pub fn failed(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:?}");
        self.stderr
    }

    /// A hook's `additionalContext`, or nothing.
    #[track_caller]
    pub fn context(self) -> String {
        let reply = parse_lines(&self.ok()).pop().unwrap_or_default();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// Runs a command to its end with `stdin` as its input.
pub fn feed(command: &mut Command, stdin: &[u8]) -> Ran {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // The child may rightly stop reading early.
        scope.spawn(move || pipe.write_all(stdin).ok());
        child.wait_with_output().unwrap().into()
    })
}

pub fn parse_lines(text: &str) -> Vec<Value> {
    text.lines()
        .filter(|line| !line.is_empty())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Writes a file, and any folders above it.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// A path below `tests/`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)
}

/// A path among the third-party samples beside the checkout. Without them the test is skipped,
/// and says so.
pub fn sample(path: &str) -> Option<PathBuf> {
    let found = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path).canonicalize();
    if found.is_err() {
        // Straight to stderr, past the test runner's capture.
        let _ = writeln!(std::io::stderr(), "skipped: no third-party sample ../shared/{path}");
    }
    found.ok()
}

/// An id that no other call returns.
pub fn unique() -> String {
    use std::sync::atomic::{AtomicU64, Ordering};
    static NEXT: AtomicU64 = AtomicU64::new(1);
    format!("{:08x}-0000", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// Asserts that a text holds every one of these.
#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    for part in wanted {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Asserts that a text holds none of these.
#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &[&str]) {
    for part in unwanted {
        assert!(!text.contains(part), "{part:?} in:\n{text}");
    }
}
