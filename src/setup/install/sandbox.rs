//! Whether Claude Code's sandbox lets the agent's shell write to the log, as a note must.

use std::path::{Path, PathBuf};

use super::{JsonDocument, claude_settings};
use crate::config::{Paths, home};

pub const FAULT: &str = "Claude Code's sandbox keeps the agent's `hookctl note` from writing";

/// What to allow. hookctl never widens a sandbox by itself.
pub fn remedy(data: &Path) -> String {
    format!(
        "add \"{}\" to sandbox.filesystem.allowWrite in Claude Code's settings, or use the MCP tool `note`",
        data.display()
    )
}

/// The remedy, if the settings turn the sandbox on and leave no way to the data folder.
pub fn advice() -> Option<String> {
    let data = Paths::from_env().ok()?.data;
    let all: Vec<JsonDocument> = claude_settings().collect();
    let is_on = all.iter().rev().find_map(|it| it.get(&["sandbox", "enabled"])?.as_bool())?;
    let listed = |keys: &'static [&str]| {
        all.iter().flat_map(move |it| it.items(keys)).filter_map(|item| item.as_str())
    };
    let expand = |folder: &str| match (folder.strip_prefix("~/"), home()) {
        (Some(rest), Ok(home)) => home.join(rest),
        _ => PathBuf::from(folder),
    };
    let is_writable = listed(&["sandbox", "filesystem", "allowWrite"])
        .any(|folder| data.starts_with(expand(folder)));
    let is_let_out =
        listed(&["sandbox", "excludedCommands"]).any(|pattern| pattern.starts_with("hookctl"));
    (is_on && !is_writable && !is_let_out).then(|| remedy(&data))
}
