//! The call that runs `forget` spells out what is to be forgotten, before and after it is.

use super::Concern;
use crate::command::shell;
use crate::event::Command;
use crate::util::text;

/// How far from the word its flags may stand.
const REACH: usize = 500;

pub struct ForgetCall;

impl Concern for ForgetCall {
    /// With `--match` the words alone decide, as the program may be a variable or inside `sh -c`.
    fn is_about(&self, line: &str) -> bool {
        let is_word = |&at: &usize| line[..at].ends_with([' ', '"', '\'']);
        let mut calls = line.match_indices("forget").map(|(at, _)| at).filter(is_word).peekable();
        if calls.peek().is_none() {
            return false;
        }
        let has_match = |at: usize| {
            let command = text::head(&line[at..], REACH).split([';', '&', '|']).next();
            command.is_some_and(|command| command.contains("--match"))
        };
        let is_ours = |words: &Vec<String>| {
            words.first().is_some_and(|first| first.rsplit('/').next() == Some("hookctl"))
                && words.iter().any(|word| word == "forget")
        };
        calls.any(has_match) || shell::simple_commands(line).iter().any(is_ours)
    }

    fn trim_command(&self, command: &mut Command) {
        super::replace_command(command, "hookctl forget …");
    }
}
