//! Our optional entries: the permission rule for notes, the status line and the MCP server.

use serde_json::{Value, json};

use super::command::Launcher;
use super::json::{JsonDocument, Keys};
use crate::util::Result;

pub const NOTE_RULE: &str = "Bash(hookctl note:*)";
/// The same rule in Claude Code's newer spelling. We never write it, so it is the user's.
const NOTE_RULE_SPACED: &str = "Bash(hookctl note *)";
const ALLOW: &Keys = &["permissions", "allow"];
const STATUS_LINE: &Keys = &["statusLine"];

/// Who has set a setting that holds only one entry, such as the status line.
#[derive(Debug, PartialEq)]
pub enum Holder {
    Nobody,
    Us(Launcher),
    User,
}

impl Holder {
    fn of(entry: Option<&Value>, subcommand: &str) -> Self {
        match entry {
            None | Some(Value::Null) => Self::Nobody,
            Some(entry) => Launcher::of(entry, subcommand).map_or(Self::User, Self::Us),
        }
    }

    pub fn is_us(&self) -> bool {
        matches!(self, Self::Us(_))
    }
}

pub fn allows_notes(settings: &JsonDocument) -> bool {
    settings.items(ALLOW).iter().any(|rule| rule == NOTE_RULE || rule == NOTE_RULE_SPACED)
}

pub fn allow_notes(settings: &mut JsonDocument) -> Result<()> {
    if allows_notes(settings) { Ok(()) } else { settings.push(ALLOW, &NOTE_RULE.into()) }
}

/// Removes our permission rule. One that was there before the install is the user's, and stays.
pub fn disallow_notes(settings: &mut JsonDocument, original: Option<&JsonDocument>) -> Result<()> {
    match settings.items(ALLOW).iter().position(|rule| rule == NOTE_RULE) {
        Some(index) if !original.is_some_and(allows_notes) => {
            settings.remove(&[ALLOW, &[&index.to_string()]].concat(), original)
        }
        _ => Ok(()),
    }
}

pub fn status_line(settings: &JsonDocument) -> Holder {
    Holder::of(settings.get(STATUS_LINE), "statusline")
}

pub fn set_status_line(settings: &mut JsonDocument, launcher: &Launcher) -> Result<()> {
    let command = launcher.shell("statusline");
    if status_line(settings).is_us() {
        // Its other keys, such as `padding`, are the user's.
        return settings.set(&[STATUS_LINE, &["command"]].concat(), &command.into());
    }
    settings.set(STATUS_LINE, &json!({"type": "command", "command": command}))
}

pub fn remove_status_line(
    settings: &mut JsonDocument,
    original: Option<&JsonDocument>,
) -> Result<()> {
    if status_line(settings).is_us() { settings.remove(STATUS_LINE, original) } else { Ok(()) }
}

pub fn mcp_server(config: &JsonDocument, keys: &Keys) -> Holder {
    Holder::of(config.get(keys), "mcp")
}

pub fn set_mcp_server(config: &mut JsonDocument, keys: &Keys, launcher: &Launcher) -> Result<()> {
    // Key by key, so that an `env` which the user added stays.
    let server = launcher.mcp_server();
    let mut fields = server.as_object().into_iter().flatten();
    fields.try_for_each(|(key, value)| config.set(&[keys, &[key]].concat(), value))
}

/// Whether these settings turn our plugin on or off, if they name it.
pub fn plugin_switch(settings: &JsonDocument) -> Option<bool> {
    let plugins = settings.get(&["enabledPlugins"])?.as_object()?;
    let ours = plugins.iter().filter(|(id, _)| id.starts_with("hookctl@"));
    ours.map(|(_, on)| *on == true).max()
}
