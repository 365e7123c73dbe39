//! The call that runs `forget` spells out what is to be forgotten, before and after it is.

use super::Concern;
use crate::event::Command;
use crate::shell;

pub struct ForgetCall;

impl Concern for ForgetCall {
    /// With `--match` the words alone decide, as the program may be a variable or inside `sh -c`.
    fn is_about(&self, line: &str) -> bool {
        let is_word = |(at, _): &(usize, &str)| line[..*at].ends_with([' ', '"', '\'']);
        let Some((at, _)) = line.match_indices("forget").find(is_word) else { return false };
        let is_ours = |words: &Vec<String>| {
            words.first().is_some_and(|first| first.rsplit('/').next() == Some("hookctl"))
                && words.iter().any(|word| word == "forget")
        };
        line[at..].contains("--match") || shell::simple_commands(line).iter().any(is_ours)
    }

    fn trim_command(&self, command: &mut Command) {
        super::replace_command(command, "hookctl forget …");
    }
}
