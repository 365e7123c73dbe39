//! Reads the variables that Claude Code sets for its hooks and commands. The environment also holds
//! the user's API key, so only these few names are ever read.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::config::{env_text, home};
use crate::util::{IoContext, Result};

/// Where the client keeps its settings and transcripts.
pub fn config_folder() -> Result<PathBuf> {
    env_text("CLAUDE_CONFIG_DIR").map_or_else(|| Ok(home()?.join(".claude")), |set| Ok(set.into()))
}

/// Whether a file is in the client's `plans/` or `projects/NAME/memory/`. The path may be another
/// machine's, so any folder of the usual name counts as the client's.
pub fn is_own_file(path: &Path) -> bool {
    let is_clients = |folder: &Path| {
        folder.ends_with(".claude") || config_folder().is_ok_and(|ours| ours == folder)
    };
    path.ancestors().skip(1).any(|folder| {
        let top = match folder.file_name().and_then(|name| name.to_str()) {
            Some("plans") => Some(folder),
            Some("memory") => folder.ancestors().nth(2).filter(|it| it.ends_with("projects")),
            _ => None,
        };
        top.and_then(Path::parent).is_some_and(is_clients)
    })
}

/// The client's state file, which lists its MCP servers. By default it is in the home folder.
pub fn state_file() -> Result<PathBuf> {
    let folder = env_text("CLAUDE_CONFIG_DIR").map_or_else(home, |set| Ok(set.into()))?;
    Ok(folder.join(".claude.json"))
}

pub fn process_id() -> Option<u32> {
    env_text("CLAUDE_PID")?.parse().ok()
}

/// Whether a script or a program runs this session. Older clients name only how they were started.
pub fn is_unattended() -> bool {
    match env_text("CLAUDE_CODE_SESSION_ATTENDED") {
        Some(attended) => attended == "0",
        None => env_text("CLAUDE_CODE_ENTRYPOINT").is_some_and(|way| is_scripted_entry(&way)),
    }
}

/// Whether this way of starting the client is `claude -p`, an SDK or a CI action.
pub fn is_scripted_entry(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk") || entrypoint.ends_with("github-action")
}

/// The folder that the session started in.
pub fn project_folder() -> Option<PathBuf> {
    env_text("CLAUDE_PROJECT_DIR").map(Into::into)
}

pub fn session_id() -> Option<String> {
    env_text("CLAUDE_CODE_SESSION_ID")
}

/// Whether the agent, not a person, is running this command.
pub fn is_agent() -> bool {
    session_id().or_else(|| env_text("CLAUDECODE")).is_some()
}

/// Puts `folder` at the end of the PATH of the agent's shell, where it can shadow nothing.
/// False if the client offers no way to.
pub fn extend_agent_path(folder: &Path) -> Result<bool> {
    let Some(file) = env_text("CLAUDE_ENV_FILE").map(PathBuf::from) else { return Ok(false) };
    let Some(Ok(quoted)) = folder.to_str().map(shlex::try_quote) else { return Ok(false) };
    let line = format!("\nexport PATH=\"$PATH\":{quoted}\n");
    if !fs::read_to_string(&file).is_ok_and(|script| script.contains(&line)) {
        let script = OpenOptions::new().create(true).append(true).open(&file);
        script.and_then(|mut script| script.write_all(line.as_bytes())).cannot("write", &file)?;
    }
    Ok(true)
}
