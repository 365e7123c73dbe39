//! Drops content that no pattern could recognise as secret, judging by what the tool call touched:
//! an environment file, a secret store, an excluded path, or `hookctl forget`.

mod env_files;
mod excluded;
mod forget;
mod paths;
mod secret_stores;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::Value;

use super::Exclusions;
use crate::event::{Action, Body, Command, Raw, ToolCall};
use crate::util::text;

/// One reason to leave things out.
trait Rule {
    /// Whether the rule applies to this command line or tool argument.
    fn is_about(&self, text: &str) -> bool;

    /// Whether the rule applies to every call of this tool.
    fn is_about_tool(&self, _tool: &str) -> bool {
        false
    }

    /// Removes what must not be kept from a command to which the rule applies.
    fn trim_command(&self, command: &mut Command);

    /// A fast test of whether an output may quote a hidden file. If not, its lines are not checked.
    fn may_show_in(&self, _output: &str) -> bool {
        false
    }

    /// Whether this file's contents must not be kept.
    fn hides_file(&self, _path: &str) -> bool {
        false
    }

    /// Removes what must not be kept from a call that reads or edits a hidden file.
    fn trim_file_call(&self, _action: &mut Action) {}
}

/// Applies every rule to an event. `root` is the top of the event's worktree.
pub fn apply(exclusions: &Exclusions, root: &Path, body: &mut Body, raw: &mut Raw) {
    apply_rule(&forget::ForgetCall, body, raw);
    apply_rule(&env_files::EnvFiles, body, raw);
    apply_rule(&secret_stores::SecretStores, body, raw);
    if !exclusions.is_empty() {
        let excluded = excluded::Excluded::new(exclusions, root, body);
        apply_rule(&excluded, body, raw);
        if let Body::SessionImported(account) = body {
            account.files.retain(|file| !excluded.hides_file(file));
        }
    }
}

fn apply_rule(rule: &impl Rule, body: &mut Body, raw: &mut Raw) {
    let is_touched = match body {
        Body::HookReceived(_) => raw.values().any(|value| mentions(rule, value)),
        _ => body.tool_call_mut().is_some_and(|call| trim_call(rule, call)),
    };
    if is_touched {
        raw.clear();
    }
}

/// Trims a tool call, and returns whether the rule applied to the call itself.
fn trim_call(rule: &impl Rule, call: &mut ToolCall) -> bool {
    let is_about = match &call.action {
        Action::Command(command) => rule.is_about(&command.command),
        Action::Other { input, .. } => rule.is_about_tool(&call.tool) || mentions(rule, input),
        Action::Read { path } => rule.hides_file(path),
        Action::Edit { files } => files.iter().any(|file| rule.hides_file(&file.path)),
        _ => return false,
    };
    match (&mut call.action, is_about) {
        (Action::Command(command), true) => {
            command.output.clear();
            rule.trim_command(command);
        }
        (Action::Other { input, output }, true) => (*input, *output) = Default::default(),
        (Action::Command(Command { output, .. }) | Action::Other { output, .. }, false) => {
            drop_hidden_lines(rule, output);
        }
        (action, true) => rule.trim_file_call(action),
        (_, false) => {}
    }
    // A failed edit quotes the text that it looked for.
    call.error.take_if(|_| is_about);
    call.error.iter_mut().for_each(|error| drop_hidden_lines(rule, error));
    is_about
}

fn mentions(rule: &impl Rule, value: &Value) -> bool {
    match value {
        Value::String(text) => rule.is_about(text),
        Value::Array(items) => items.iter().any(|item| mentions(rule, item)),
        Value::Object(fields) => fields.values().any(|field| mentions(rule, field)),
        _ => false,
    }
}

/// Removes hidden files from the output of a search or a diff over many files. They are recognised
/// by the file name before each line or above each section.
fn drop_hidden_lines(rule: &impl Rule, output: &mut String) {
    let mut in_hidden_part = false;
    let is_kept = |line: &&str| {
        let line = &*text::printable(text::prefix(line, 600));
        if let Some(heading) = line.strip_prefix("diff -").or_else(|| line.strip_prefix("==> ")) {
            in_hidden_part = heading.split_whitespace().any(|word| rule.hides_file(word));
        }
        !in_hidden_part && !paths::labels(line).any(|label| rule.hides_file(label))
    };
    if rule.may_show_in(output) {
        *output = output.split_inclusive('\n').filter(is_kept).collect();
    }
}

/// Replaces the command with `line`, keeping only its exit code and background id.
fn replace_command(command: &mut Command, line: &str) {
    let (exit_code, background_id) = (command.exit_code, command.background_id.take());
    *command = Command { command: line.into(), exit_code, background_id, ..Command::default() };
}
