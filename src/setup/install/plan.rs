//! What installing or uninstalling would change. Every file is read and checked before any is
//! written.

use super::command::Launcher;
use super::extras::{self, Holder, NOTE_RULE};
use super::file::SettingsChange;
use super::target::McpSlot;
use super::{
    InstallTarget, JsonDocument, SettingsScope, claude_settings, client, hooks, plugin_is_on,
    sandbox,
};
use crate::host::Host;
use crate::util::{Error, ErrorKind, Result, text};

/// What to add besides the hooks. Those that are there already are kept up to date either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Extras {
    pub allow_notes: bool,
    pub mcp: bool,
    pub status_line: bool,
}

#[derive(Default)]
pub struct InstallPlan {
    pub changes: Vec<SettingsChange>,
    /// What the user should know once the changes are made, a line each.
    pub report: Vec<String>,
}

pub fn install(target: InstallTarget, extras: Extras) -> Result<InstallPlan> {
    if target.host.spec().mcp_file.is_none() && extras != Extras::default() {
        let message = "--allow-notes, --mcp and --statusline are for Claude Code only";
        return Err(Error::of(ErrorKind::Usage, message)
            .hint("give Codex the MCP server with `codex mcp add hookctl -- hookctl mcp`"));
    }
    let file = target.settings()?;
    let launcher = if file.shared { Launcher::Search } else { Launcher::this_binary()? };
    let version = client::host_version(target.host);
    let wanted = hooks::wanted(target.host, version)?;

    let mut plan = InstallPlan::default();
    let count = text::count(wanted.len(), "event");
    plan.say(format!("{} runs hookctl on {count}: {}", target.host, file.path.display()));
    let change = file.plan(has_ours, |settings, original| {
        let invocation = hooks::invocation(&launcher, &target.hook_args(), target.host, version);
        hooks::register(settings, &wanted, &invocation, original)?;
        if extras.allow_notes {
            extras::allow_notes(settings)?;
            plan.say(format!("The agent may leave notes without asking: {NOTE_RULE}"));
        }
        if settings.has_comments() {
            let (path, host) = (file.path.display(), target.host);
            tracing::warn!("{path} has comments; {host} ignores it until they are gone");
        }
        plan.status_line(settings, &launcher, extras.status_line)
    })?;
    plan.changes.extend(change);
    if let Some(slot) = target.mcp_slot()? {
        plan.mcp_server(&slot, &launcher, extras.mcp)?;
    }
    plan.advise(target, extras, version);
    Ok(plan)
}

pub fn uninstall(target: InstallTarget) -> Result<InstallPlan> {
    let mut plan = InstallPlan::default();
    let file = target.settings()?;
    plan.changes.extend(file.plan(has_ours, |settings, original| {
        extras::remove_status_line(settings, original)?;
        extras::disallow_notes(settings, original)?;
        hooks::unregister(settings, original)
    })?);
    if let Some(slot) = target.mcp_slot()?.filter(|slot| slot.file.mentions_hookctl()) {
        let keys = slot.keys();
        let ours = |config: &JsonDocument| extras::mcp_server(config, &keys).is_us();
        plan.changes.extend(slot.file.plan(ours, |config, original| {
            if ours(config) { config.remove(&keys, original) } else { Ok(()) }
        })?);
    }

    let removed =
        |change: &SettingsChange| format!("Removed hookctl from {}", change.file.path.display());
    plan.report = plan.changes.iter().map(removed).collect();
    if plan.changes.is_empty() {
        plan.say(format!("hookctl is not in {}", file.path.display()));
    }
    for other in Host::ALL.into_iter().flat_map(super::targets) {
        let elsewhere = other.settings()?;
        if other != target && elsewhere.read().is_ok_and(|found| has_ours(&found)) {
            let (path, command) = (elsewhere.path.display(), other.command_line("uninstall"));
            plan.say(format!("It is still in {path}; `{command}` removes it."));
        }
    }
    if plugin_is_on() {
        plan.say("The plugin is still on; `claude plugin uninstall hookctl` removes it.");
    }
    Ok(plan)
}

fn has_ours(settings: &JsonDocument) -> bool {
    !hooks::entries(settings).is_empty() || extras::status_line(settings).is_us()
}

impl InstallPlan {
    fn say(&mut self, line: impl Into<String>) {
        self.report.push(line.into());
    }

    fn status_line(
        &mut self,
        settings: &mut JsonDocument,
        launcher: &Launcher,
        asked: bool,
    ) -> Result<()> {
        if !extras::status_line(settings).is_us() {
            if !asked {
                return Ok(());
            }
            // In any scope: ours would hide one that is set in a wider scope.
            if claude_settings().any(|other| extras::status_line(&other) == Holder::User) {
                self.say("Your own status line stays. Call `hookctl statusline` from it, on the same input.");
                return Ok(());
            }
        }
        self.say("The status line shows `hookctl statusline`.");
        extras::set_status_line(settings, launcher)
    }

    fn mcp_server(&mut self, slot: &McpSlot, launcher: &Launcher, asked: bool) -> Result<()> {
        if !asked && !slot.file.mentions_hookctl() {
            return Ok(());
        }
        let (keys, path) = (slot.keys(), slot.file.path.display());
        let holder = |config: &JsonDocument| extras::mcp_server(config, &keys);
        let change = slot.file.plan(
            |config| holder(config).is_us(),
            |config, _| {
                match holder(config) {
                    Holder::Nobody | Holder::User if !asked => {}
                    Holder::User => {
                        self.say(format!("Your own MCP server `hookctl` stays: {path}"))
                    }
                    // A shared entry has the same command as the plugin's, so the host runs only
                    // one of them.
                    Holder::Nobody if !slot.file.shared && plugin_is_on() => {
                        self.say("The plugin already brings the MCP server.");
                    }
                    Holder::Nobody | Holder::Us(_) => {
                        self.say(format!("The MCP server is registered: {path}"));
                        extras::set_mcp_server(config, &keys, launcher)?;
                    }
                }
                Ok(())
            },
        )?;
        self.changes.extend(change);
        Ok(())
    }

    fn advise(&mut self, target: InstallTarget, extras: Extras, version: Option<client::Version>) {
        if target.scope == SettingsScope::Project && Launcher::Search.resolve().is_none() {
            self.say("These entries do nothing until hookctl is on PATH or in ~/.local/bin.");
        }
        if target.scope == SettingsScope::Local {
            self.say("That file holds your own path: keep it out of git.");
        }
        if let Some(command) = target.host.spec().approval_command {
            let host = target.host;
            return self.say(format!(
                "Open {command} in {host} and approve them: until then it skips them."
            ));
        }
        let needed = hooks::needed_version(target.host);
        match version {
            None => self.say(format!(
                "No version of `claude` was found on PATH. These events need Claude Code {needed} or later."
            )),
            Some(version) if version < needed => self.say(format!(
                "Claude Code {version} lacks some events. Install again once you have {needed} or later."
            )),
            Some(_) => {}
        }
        if let Some(remedy) = sandbox::advice() {
            self.say(format!("{}: {remedy}.", sandbox::FAULT));
        }
        self.say("\nNext:\n  Start a new Claude Code session; recording begins there.");
        if !extras.allow_notes && !claude_settings().any(|found| extras::allows_notes(&found)) {
            let command = target.command_line("install");
            self.say(format!("  `{command} --allow-notes` adds the permission rule {NOTE_RULE},"));
            self.say("  so that the agent can leave notes without asking each time.");
        }
    }
}
