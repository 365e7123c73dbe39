//! Withholds calls of `hookctl forget`, whose arguments contain the text to be forgotten. The call
//! is recorded both before and after it runs.

use super::Rule;
use crate::command::shell;
use crate::event::Command;
use crate::util::text;

/// How many bytes after the word `forget` are searched for `--match`.
const MAX_FLAG_DISTANCE: usize = 500;

pub struct ForgetCall;

impl Rule for ForgetCall {
    /// `forget … --match` counts whatever the program is, because that may be a variable or inside
    /// `sh -c`.
    fn is_about(&self, line: &str) -> bool {
        let is_word = |&at: &usize| line[..at].ends_with([' ', '"', '\'']);
        let mut calls = line.match_indices("forget").map(|(at, _)| at).filter(is_word).peekable();
        if calls.peek().is_none() {
            return false;
        }
        let has_match = |at: usize| {
            let command = text::head(&line[at..], MAX_FLAG_DISTANCE).split([';', '&', '|']).next();
            command.is_some_and(|command| command.contains("--match"))
        };
        let is_ours = |words: &Vec<String>| {
            shell::runs(words, "hookctl") && words.iter().any(|word| word == "forget")
        };
        calls.any(has_match) || shell::simple_commands(line).iter().any(is_ours)
    }

    fn trim_command(&self, command: &mut Command) {
        super::replace_command(command, "hookctl forget …");
    }
}
