//! Leaves out what no pattern could recognise, by what the tool call was about.

use serde_json::Value;

use crate::event::{Action, Body, Command, Raw, ToolCall};
use crate::shell;

const FORGET_LINE: &str = "hookctl forget …";

pub fn apply(body: &mut Body, raw: &mut Raw) {
    let is_kept_as_it_came = matches!(body, Body::HookReceived(_));
    if body.tool_call_mut().is_some_and(forget_call)
        || is_kept_as_it_came && raw.values().any(|value| any_text(value, &runs_forget))
    {
        raw.clear();
    }
}

/// The call that runs `forget` spells out what is to be forgotten, before and after it is.
fn forget_call(call: &mut ToolCall) -> bool {
    match &mut call.action {
        Action::Command(command) if runs_forget(&command.command) => {
            let (exit_code, background_id) = (command.exit_code, command.background_id.take());
            *command = Command {
                command: FORGET_LINE.into(),
                exit_code,
                background_id,
                ..Command::default()
            };
        }
        Action::Other { input, output } if any_text(input, &runs_forget) => {
            (*input, *output) = Default::default();
        }
        _ => return false,
    }
    call.error = None;
    true
}

/// With `--match` the words alone decide, as the program may be a variable or inside `sh -c`.
fn runs_forget(line: &str) -> bool {
    let Some((_, rest)) = line.split_once(" forget") else { return false };
    let is_ours = |words: &Vec<String>| {
        words.first().is_some_and(|first| first.rsplit('/').next() == Some("hookctl"))
            && words.iter().any(|word| word == "forget")
    };
    rest.contains(" --match") || shell::simple_commands(line).iter().any(is_ours)
}

fn any_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_text(item, test)),
        Value::Object(fields) => fields.values().any(|field| any_text(field, test)),
        _ => false,
    }
}
