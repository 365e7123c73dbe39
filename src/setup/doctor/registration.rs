//! Will the hosts start hookctl, and does the binary that they name run?

use std::path::PathBuf;

use super::{Finding, TopicFindings, Verdict};
use crate::host::Host;
use crate::setup::install::client::{self, Version};
use crate::setup::install::command::Launcher;
use crate::setup::install::extras::{self, Holder};
use crate::setup::install::hooks::{self, HookEntry};
use crate::setup::install::{self, InstallTarget, JsonDocument, SettingsScope, sandbox};
use crate::sys::is_executable;
use crate::util::text;

/// A settings file that parses, and our hooks in it.
struct ParsedSettings {
    target: InstallTarget,
    path: PathBuf,
    settings: JsonDocument,
    entries: Vec<HookEntry>,
}

/// Something that starts the binary.
struct Invocation {
    launcher: Launcher,
    /// Such as "the status line in PATH".
    name: String,
    /// `None` for the plugin.
    target: Option<InstallTarget>,
}

pub fn check(findings: &mut Vec<Finding>) {
    let topic = &mut TopicFindings { name: "hooks", findings };
    let plugin = install::plugin_is_on();
    let mut callers = Vec::new();
    if plugin {
        topic.fine("Claude Code: the plugin is on");
        callers.push(Invocation {
            launcher: Launcher::Search,
            name: "the plugin".into(),
            target: None,
        });
    }
    let mut registered = plugin;
    for host in Host::ALL {
        let files = read_settings(topic, host);
        let by_plugin = plugin && host == Host::Claude;
        if by_plugin || files.iter().any(|file| !file.entries.is_empty()) {
            registered = true;
            check_host(topic, host, &files, by_plugin);
        }
        for file in &files {
            callers.extend(callers_in(topic, file, by_plugin));
        }
    }
    if let Some(remedy) = sandbox::advice() {
        topic.warn(sandbox::FAULT, remedy);
    }
    if !registered {
        let folder = (Host::default().spec().user_folder)().unwrap_or_default();
        let text = format!("hookctl is not registered in {} or this project", folder.display());
        topic.fault(text, "run `hookctl install`");
    }
    check_binaries(&mut TopicFindings { name: "binary", findings }, &callers);
}

fn read_settings(topic: &mut TopicFindings, host: Host) -> Vec<ParsedSettings> {
    let mut files = Vec::new();
    for target in install::targets(host) {
        let Ok(file) = target.settings() else { continue };
        match file.read() {
            Ok(settings) => {
                let entries = hooks::entries(&settings);
                files.push(ParsedSettings { target, path: file.path, settings, entries });
            }
            Err(error) if file.mentions_hookctl() => topic.fault(error.message, "correct the file"),
            Err(error) => topic.warn(error.message, "correct the file"),
        }
    }
    files
}

fn check_host(topic: &mut TopicFindings, host: Host, files: &[ParsedSettings], by_plugin: bool) {
    let version = client::host_version(host);
    let Some(wanted) = topic.attempt(hooks::wanted(host, version)) else { return };
    let name = version.map_or(host.to_string(), |version| format!("{host} {version}"));
    // A host runs the hooks of all scopes, so an event may be registered in any of the files.
    let entries = || files.iter().flat_map(|file| &file.entries);
    let missing =
        wanted.iter().filter(|wanted| !by_plugin && !entries().any(|e| wanted.is_met_by(e)));
    let missing: Vec<&str> = missing.map(|wanted| wanted.event.as_str()).collect();

    for ParsedSettings { target, path, settings, entries } in
        files.iter().filter(|f| !f.entries.is_empty())
    {
        let (path, reinstall) =
            (path.display(), format!("run `{}`", target.command_line("install")));
        let unknown = entries.iter().find(|entry| !hooks::knows(host, &entry.event, version));
        if settings.has_comments() {
            topic.fault(format!("{name} ignores {path}, as it has comments"), "remove them");
        } else if let Some(HookEntry { event, .. }) = unknown {
            topic.fault(format!("{name} does not know {event}, which is in {path}"), reinstall);
        } else if !missing.is_empty() {
            topic.fault(format!("{path} lacks, or narrows, {}", missing.join(", ")), reinstall);
        } else {
            topic.fine(format!("{name}: {} in {path}", text::count(entries.len(), "event")));
        }
    }
    let switch = |file: &ParsedSettings| file.settings.get(&["disableAllHooks"])?.as_bool();
    if let Some(file) = files.iter().rfind(|file| switch(file).is_some())
        && switch(file) == Some(true)
    {
        topic.fault(format!("disableAllHooks is on in {}", file.path.display()), "remove that key");
    }
    match (host.spec().approval_command, version) {
        (Some(command), _) => {
            topic.fine(format!("{host} runs them once you have approved them in {command}"))
        }
        (_, None) => {
            let needed = hooks::needed_version(host);
            topic.fine(format!("no `claude` on PATH; these events need {needed} or later"));
        }
        (_, Some(_)) => {}
    }
}

fn callers_in(
    topic: &mut TopicFindings,
    file: &ParsedSettings,
    by_plugin: bool,
) -> Vec<Invocation> {
    let target = Some(file.target);
    let caller = |launcher, what: &str, path: &PathBuf| Invocation {
        launcher,
        name: format!("{what} in {}", path.display()),
        target,
    };
    let hook = |entry: &HookEntry| {
        caller(entry.launcher.clone(), &format!("the {} hook", entry.event), &file.path)
    };
    let mut callers: Vec<Invocation> = file.entries.iter().map(hook).collect();
    if let Holder::Us(launcher) = extras::status_line(&file.settings) {
        callers.push(caller(launcher, "the status line", &file.path));
    }
    if let Ok(Some(slot)) = file.target.mcp_slot()
        && slot.file.mentions_hookctl()
        && let Some(config) = topic.attempt(slot.file.read())
        && let Holder::Us(launcher) = extras::mcp_server(&config, &slot.keys())
    {
        let path = slot.file.path.display();
        if by_plugin && launcher != Launcher::Search {
            let remedy = format!("run `{}`", file.target.command_line("uninstall"));
            topic.warn(format!("the MCP server is both in the plugin and in {path}"), remedy);
        } else {
            topic.fine(format!("the MCP server is in {path}"));
        }
        callers.push(caller(launcher, "the MCP server", &slot.file.path));
    }
    callers
}

fn check_binaries(topic: &mut TopicFindings, callers: &[Invocation]) {
    let ours = Version::find(env!("CARGO_PKG_VERSION"));
    let mut seen = Vec::new();
    for Invocation { launcher, name, target } in callers {
        let found = launcher.resolve();
        let is_runnable = found.as_deref().is_some_and(is_executable);
        // A good binary is listed once, and a bad one once for each file that must be mended.
        let key = (found.clone(), target.filter(|_| !is_runnable));
        if seen.contains(&key) {
            continue;
        }
        seen.push(key);
        let remedy = match target {
            Some(target) if *launcher != Launcher::Search => {
                format!("run `{}`", target.command_line("install"))
            }
            _ => "put this hookctl on PATH, or in ~/.local/bin".to_owned(),
        };
        let Some(path) = found else {
            // A search that finds no binary does nothing. That is only a warning if another entry
            // for the same host finds one.
            let host = |target: &Option<InstallTarget>| target.map_or(Host::Claude, |t| t.host);
            let finds_binary = |other: &Invocation| {
                host(&other.target) == host(target) && other.launcher.resolve().is_some()
            };
            let is_covered = *launcher == Launcher::Search && callers.iter().any(finds_binary);
            let verdict = if is_covered { Verdict::Warning } else { Verdict::Fault };
            topic.add(verdict, format!("{name} finds no hookctl"), Some(remedy));
            continue;
        };
        let shown = path.display();
        if !is_runnable {
            let state = if path.exists() { "is not executable" } else { "does not exist" };
            topic.fault(format!("{name} runs {shown}, which {state}"), remedy);
        } else if *launcher != Launcher::Search
            && target.is_some_and(|t| t.scope != SettingsScope::User)
        {
            // A cloned repository must not get to choose what we run.
            topic.fine(shown);
        } else {
            match client::version_of(&path) {
                None => topic.fault(format!("{name} runs {shown}, which does not start"), remedy),
                Some(version) if Some(version) == ours => {
                    topic.fine(format!("{shown} ({version})"))
                }
                Some(version) => {
                    topic.warn(format!("{name} runs {shown}, which is version {version}"), remedy);
                }
            }
        }
    }
}
