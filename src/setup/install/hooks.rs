//! Our entries under `hooks`. `hooks/hooks.json` is the one list of them.

use serde_json::{Map, Value, json};

use super::client::Version;
use super::command::Launcher;
use super::json::JsonDocument;
use crate::host::Host;
use crate::util::Result;

const LIST: &str = include_str!("../../../hooks/hooks.json");

/// An event, and the matcher group that registers it.
pub struct Registration {
    pub event: String,
    group: Value,
}

/// One of our handlers in a settings file.
pub struct HookEntry {
    pub event: String,
    pub launcher: Launcher,
    matcher: Option<String>,
    group: usize,
    handler: usize,
}

impl Registration {
    /// Whether the entry fires whenever this one would.
    pub fn is_met_by(&self, entry: &HookEntry) -> bool {
        let matcher = entry.matcher.as_deref();
        let is_wide = matches!(matcher, None | Some("" | "*" | ".*"));
        let lists = |tool: &str| matcher.is_some_and(|tools| tools.split('|').any(|it| it == tool));
        let has_all = self.group["matcher"].as_str().is_some_and(|ours| ours.split('|').all(lists));
        entry.event == self.event && (is_wide || has_all)
    }
}

/// Whether a host has this event. One of unknown version is taken to be new.
pub fn knows(host: Host, event: &str, version: Option<Version>) -> bool {
    let spec = host.spec();
    let since = spec.events_since.iter().find(|(name, _)| *name == event).map(|(_, since)| *since);
    !spec.missing_events.contains(&event) && version.is_none_or(|version| since <= Some(version))
}

/// The oldest release of a host that knows every event.
pub fn needed_version(host: Host) -> Version {
    host.spec().events_since.iter().map(|(_, since)| *since).max().unwrap_or_default()
}

/// The hooks to register: those of `hooks/hooks.json` that this version of the host knows.
pub fn wanted(host: Host, version: Option<Version>) -> Result<Vec<Registration>> {
    let mut list: Value = serde_json::from_str(LIST)?;
    if let Some(tools) = host.spec().started_tools {
        list["hooks"]["PreToolUse"][0]["matcher"] = tools.into();
    }
    let events: Map<String, Value> = serde_json::from_value(list["hooks"].take())?;
    let events = events.into_iter().filter(|(event, _)| knows(host, event, version));
    Ok(events.map(|(event, groups)| Registration { event, group: groups[0].clone() }).collect())
}

/// Finds all of hookctl's hook entries in a settings file.
pub fn entries(settings: &JsonDocument) -> Vec<HookEntry> {
    let events = settings.get(&["hooks"]).and_then(Value::as_object);
    let mut found = Vec::new();
    for event in events.into_iter().flat_map(Map::keys) {
        for (group, value) in settings.items(&["hooks", event]).iter().enumerate() {
            let handlers = value["hooks"].as_array().into_iter().flatten().enumerate();
            found.extend(handlers.filter_map(|(handler, entry)| {
                let launcher = Launcher::of(entry, "hook")?;
                let matcher = value["matcher"].as_str().map(str::to_owned);
                Some(HookEntry { event: event.clone(), launcher, matcher, group, handler })
            }));
        }
    }
    found
}

/// The keys of an entry that start hookctl. Going without a shell saves the host a process, but an
/// older host would drop the arguments, so its version must be known.
pub fn invocation(launcher: &Launcher, args: &str, host: Host, version: Option<Version>) -> Value {
    let takes_arguments = host.spec().arguments_since.is_some_and(|since| version >= Some(since));
    let direct = launcher.direct(args).filter(|_| takes_arguments);
    direct.unwrap_or_else(|| json!({"command": launcher.shell(args)}))
}

/// Leaves exactly one entry for each wanted event, and none for any other.
pub fn register(
    settings: &mut JsonDocument,
    wanted: &[Registration],
    invocation: &Value,
    original: Option<&JsonDocument>,
) -> Result<()> {
    let mut kept = Vec::new();
    for Registration { event, group } in wanted {
        let mut group = group.clone();
        for (key, value) in invocation.as_object().into_iter().flatten() {
            group["hooks"][0][key] = value.clone();
        }
        let groups = settings.items(&["hooks", event]);
        let alone = |entry: &HookEntry| entry.event == *event && is_alone(settings, entry);
        // An older entry is replaced where it stands: Codex keys its approvals by position.
        let index = entries(settings).into_iter().find(alone).map(|entry| entry.group);
        kept.push((event, index.unwrap_or(groups.len())));
        match index {
            Some(index) => settings.set(&["hooks", event, &index.to_string()], &group)?,
            None => settings.push(&["hooks", event], &group)?,
        }
    }
    let mut surplus = entries(settings);
    surplus.retain(|entry| !kept.contains(&(&entry.event, entry.group)));
    remove(settings, &surplus, original)?;
    // JSON may repeat a key, and the last one counts. Removing it exposes the earlier one, which
    // may hold more of our entries.
    let is_done = surplus.is_empty() || entries(settings).len() == wanted.len();
    if is_done { Ok(()) } else { register(settings, wanted, invocation, original) }
}

pub fn unregister(settings: &mut JsonDocument, original: Option<&JsonDocument>) -> Result<()> {
    register(settings, &[], &Value::Null, original)
}

fn remove(
    settings: &mut JsonDocument,
    entries: &[HookEntry],
    original: Option<&JsonDocument>,
) -> Result<()> {
    // Last first, so that the indexes of the others hold.
    for entry in entries.iter().rev() {
        let (group, handler) = (entry.group.to_string(), entry.handler.to_string());
        if is_alone(settings, entry) {
            settings.remove(&["hooks", &entry.event, &group], original)?;
        } else {
            settings.remove(&["hooks", &entry.event, &group, "hooks", &handler], original)?;
        }
    }
    Ok(())
}

fn is_alone(settings: &JsonDocument, entry: &HookEntry) -> bool {
    settings.items(&["hooks", &entry.event, &entry.group.to_string(), "hooks"]).len() == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plugin_finds_the_binary_as_a_project_file_does() {
        let search = Launcher::Search.shell("hook");
        let explain = search.replace("exit 0", ". \"${CLAUDE_PLUGIN_ROOT}/hooks/missing.sh\"");
        for Registration { event, group } in wanted(Host::Claude, None).unwrap() {
            let expected = if event == "SessionStart" { &explain } else { &search };
            assert_eq!(group["hooks"][0]["command"], *expected, "{event}");
        }
        let manifest = include_str!("../../../.claude-plugin/plugin.json");
        let manifest: Value = serde_json::from_str(manifest).unwrap();
        assert_eq!(manifest["mcpServers"]["hookctl"], Launcher::Search.mcp_server());
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }

    #[test]
    fn entries_under_a_repeated_key_go_too() {
        let stop = r#""Stop": [{"hooks": [{"type": "command", "command": "hookctl hook"}]}]"#;
        let mut settings =
            JsonDocument::parse(format!(r#"{{"hooks": {{{stop}, {stop}}}}}"#)).unwrap();
        unregister(&mut settings, None).unwrap();
        assert!(!settings.text().contains("hookctl"));
    }
}
