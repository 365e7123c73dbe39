//! Writes the shell commands that start hookctl, and recognises them in settings files.

use std::env;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use crate::config::home;
use crate::sys::is_executable;
use crate::util::{Error, Result};

const NAME: &str = "hookctl";
/// Appended to the command if the binary has another name, so that we still recognise the entry.
const MARK: &str = " # hookctl";
const SEARCH_START: &str = "command -v hookctl >/dev/null && exec hookctl ";
/// Runs if no binary is found. It reads the payload before it exits, because a host that writes to
/// a closed pipe reports a failed hook.
const EXIT_QUIETLY: &str = "command -p head -n 1 >/dev/null; exit 0";
/// Where installers put the binary, below HOME. A host started from a desktop has neither on PATH.
const INSTALL_PATHS: [&str; 2] = [".local/bin/hookctl", ".cargo/bin/hookctl"];

/// How an entry finds the binary.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Launcher {
    Path(String),
    /// Searches for the binary, and does nothing if there is none. For files that other people use
    /// too.
    Search,
}

impl Launcher {
    /// The running binary, by the path it was started with. Links are not resolved, because a link
    /// survives an upgrade and the versioned folder that it points into does not.
    pub fn this_binary() -> Result<Self> {
        let real = env::current_exe()?.canonicalize()?;
        let called = PathBuf::from(env::args_os().next().unwrap_or_default());
        let named = match called.components().count() {
            1 => on_path(&called),
            _ => without_dots(&called),
        };
        let path = named.filter(|path| path.canonicalize().is_ok_and(|found| found == real));
        path.unwrap_or(real).into_os_string().into_string().map(Self::Path).map_err(|path| {
            Error::new(format!("{} cannot be written in JSON", path.display()))
                .hint("move hookctl to a folder whose name is UTF-8")
        })
    }

    /// The shell command that runs hookctl with `args`. `exec` saves the fork that dash would make.
    pub fn shell(&self, args: &str) -> String {
        match self {
            Self::Path(path) => {
                let mark = if is_hookctl(path) { "" } else { MARK };
                let word = shlex::try_quote(path).unwrap_or(path.into());
                format!("exec {word} {args}{mark}")
            }
            Self::Search => format!(
                "{SEARCH_START}{args}; for h in ~/{}; do [ -x \"$h\" ] && exec \"$h\" {args}; done; {EXIT_QUIETLY}",
                INSTALL_PATHS.join(" ~/")
            ),
        }
    }

    /// The keys of an entry that runs hookctl with no shell. `None` if the binary must be searched
    /// for, or has a name by which the entry would not be recognised.
    pub fn direct(&self, args: &str) -> Option<Value> {
        let Self::Path(path) = self else { return None };
        // The host expands `${NAME}` in such an entry, and there is no way to quote it.
        (is_hookctl(path) && !path.contains("${"))
            .then(|| json!({"command": path, "args": Vec::from_iter(args.split(' '))}))
    }

    /// The JSON entry that starts hookctl as an MCP server.
    pub fn mcp_server(&self) -> Value {
        match self {
            Self::Path(path) if is_hookctl(path) => {
                json!({"type": "stdio", "command": path, "args": ["mcp"]})
            }
            _ => json!({"type": "stdio", "command": "/bin/sh", "args": ["-c", self.shell("mcp")]}),
        }
    }

    /// Recognises an entry that runs `hookctl SUBCOMMAND` and nothing else. A longer command that
    /// the user built around ours is theirs, and gives `None`.
    pub fn of(entry: &Value, subcommand: &str) -> Option<Self> {
        let command = entry.get("command")?.as_str()?;
        let args = entry.get("args").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        match args {
            [] => Self::of_shell(command, subcommand),
            [flag, script] if flag == "-c" => Self::of_shell(script.as_str()?, subcommand),
            [first, ..] => {
                (is_hookctl(command) && first == subcommand).then(|| Self::Path(command.into()))
            }
        }
    }

    fn of_shell(command: &str, subcommand: &str) -> Option<Self> {
        if let Some(rest) = command.strip_prefix(SEARCH_START) {
            return (rest.split([' ', ';']).next() == Some(subcommand)).then_some(Self::Search);
        }
        let words = shlex::split(command.strip_prefix("exec ").unwrap_or(command))?;
        let [program, first, rest @ ..] = words.as_slice() else { return None };
        let plain = |word: &String| word.chars().all(|c| c.is_alphanumeric() || "-=".contains(c));
        let named = is_hookctl(program) || command.ends_with(MARK);
        (named && first == subcommand && rest.iter().all(plain))
            .then(|| Self::Path(program.clone()))
    }

    /// The file that would run, as far as this process's environment can tell.
    pub fn resolve(&self) -> Option<PathBuf> {
        let below_home = |path: &str| Some(home().ok()?.join(path));
        match self {
            Self::Search => on_path(Path::new(NAME)).or_else(|| {
                INSTALL_PATHS.into_iter().filter_map(below_home).find(|path| is_executable(path))
            }),
            Self::Path(path) if path == NAME => on_path(Path::new(NAME)),
            Self::Path(path) => ["~/", "$HOME/", "${HOME}/"]
                .into_iter()
                .find_map(|prefix| path.strip_prefix(prefix))
                .map_or_else(|| Some(path.into()), below_home),
        }
    }
}

pub fn on_path(name: &Path) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let folders = env::split_paths(&folders).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|path| is_executable(path))
}

fn is_hookctl(program: &str) -> bool {
    Path::new(program).file_name().is_some_and(|name| name == NAME)
}

/// An absolute path that does not depend on the current folder staying where it is.
fn without_dots(path: &Path) -> Option<PathBuf> {
    if path.components().any(|part| part == Component::ParentDir) {
        return Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    }
    std::path::absolute(path).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_is_known_again() {
        let paths = ["/bin/hookctl", "/it's $my `tools`/\"語\\/hookctl", "/opt/hookctl-2"];
        for launcher in
            paths.map(|path| Launcher::Path(path.into())).iter().chain([&Launcher::Search])
        {
            let entry = json!({"command": launcher.shell("hook --host codex")});
            assert_eq!(Launcher::of(&entry, "hook").as_ref(), Some(launcher));
            assert_eq!(Launcher::of(&entry, "statusline"), None);
            assert_eq!(Launcher::of(&launcher.mcp_server(), "mcp").as_ref(), Some(launcher));
        }
    }

    #[test]
    fn only_a_plain_call_of_hookctl_is_ours() {
        let ours = |command: &str| Launcher::of(&json!({"command": command}), "hook").is_some();
        for command in ["hookctl hook", "\"$HOME/bin/hookctl\" hook SessionStart"] {
            assert!(ours(command), "{command}");
        }
        for command in [
            "echo hookctl hook",
            "my-hookctl hook",
            "/opt/hookctl/notify hook",
            "hookctl sync",
            "hookctl hook && say done",
            "hookctl hook; say done",
            "hookctl hook 'unclosed",
        ] {
            assert!(!ours(command), "{command}");
        }
    }
}
