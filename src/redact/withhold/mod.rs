//! Leaves out what no pattern could recognise, by what the tool call was about.

mod env_files;
mod excluded;
mod forget;
mod paths;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::Value;

use super::Exclusions;
use crate::event::{Action, Body, Command, Raw, ToolCall};
use crate::util::text;

/// One reason to leave things out.
trait Concern {
    /// Whether a command line or a tool's argument has to do with it.
    fn is_about(&self, text: &str) -> bool;

    /// What may be kept of a command that is about it.
    fn trim_command(&self, command: &mut Command);

    /// A quick look at some output, which spares most of it the reading line by line.
    fn may_show_in(&self, _output: &str) -> bool {
        false
    }

    /// Whether what this file holds must not be kept.
    fn hides_file(&self, _path: &str) -> bool {
        false
    }

    /// What may be kept of a call that reads or edits a hidden file.
    fn trim_file_call(&self, _action: &mut Action) {}
}

/// `root` is the top of the event's place.
pub fn apply(exclusions: &Exclusions, root: &Path, body: &mut Body, raw: &mut Raw) {
    heed(&forget::ForgetCall, body, raw);
    heed(&env_files::EnvFiles, body, raw);
    if !exclusions.is_empty() {
        let excluded = excluded::Excluded::new(exclusions, root, body);
        heed(&excluded, body, raw);
        if let Body::SessionImported(account) = body {
            account.files.retain(|file| !excluded.hides_file(file));
        }
    }
}

fn heed(concern: &impl Concern, body: &mut Body, raw: &mut Raw) {
    let is_touched = match body {
        Body::HookReceived(_) => raw.values().any(|value| mentions(concern, value)),
        _ => body.tool_call_mut().is_some_and(|call| trim_call(concern, call)),
    };
    if is_touched {
        raw.clear();
    }
}

fn trim_call(concern: &impl Concern, call: &mut ToolCall) -> bool {
    let is_about = match &call.action {
        Action::Command(command) => concern.is_about(&command.command),
        Action::Other { input, .. } => mentions(concern, input),
        Action::Read { path } => concern.hides_file(path),
        Action::Edit { files } => files.iter().any(|file| concern.hides_file(&file.path)),
        _ => return false,
    };
    match (&mut call.action, is_about) {
        (Action::Command(command), true) => {
            command.output.clear();
            concern.trim_command(command);
        }
        (Action::Other { input, output }, true) => (*input, *output) = Default::default(),
        (Action::Command(Command { output, .. }) | Action::Other { output, .. }, false) => {
            drop_hidden_lines(concern, output);
        }
        (action, true) => concern.trim_file_call(action),
        (_, false) => {}
    }
    // A failed edit quotes the text that it looked for.
    call.error.take_if(|_| is_about);
    call.error.iter_mut().for_each(|error| drop_hidden_lines(concern, error));
    is_about
}

fn mentions(concern: &impl Concern, value: &Value) -> bool {
    match value {
        Value::String(text) => concern.is_about(text),
        Value::Array(items) => items.iter().any(|item| mentions(concern, item)),
        Value::Object(fields) => fields.values().any(|field| mentions(concern, field)),
        _ => false,
    }
}

/// A search or a diff over many files shows hidden ones too, each line or part under its name.
fn drop_hidden_lines(concern: &impl Concern, output: &mut String) {
    let mut in_hidden_part = false;
    let is_kept = |line: &&str| {
        let line = &*text::printable(text::prefix(line, 600));
        if let Some(heading) = line.strip_prefix("diff -").or_else(|| line.strip_prefix("==> ")) {
            in_hidden_part = heading.split_whitespace().any(|word| concern.hides_file(word));
        }
        !in_hidden_part && !paths::labels(line).any(|label| concern.hides_file(label))
    };
    if concern.may_show_in(output) {
        *output = output.split_inclusive('\n').filter(is_kept).collect();
    }
}

/// Keeps only how it ended.
fn replace_command(command: &mut Command, line: &str) {
    let (exit_code, background_id) = (command.exit_code, command.background_id.take());
    *command = Command { command: line.into(), exit_code, background_id, ..Command::default() };
}
