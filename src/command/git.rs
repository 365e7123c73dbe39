//! The git calls on a command line.

use super::shell;
use crate::event::Command;

impl Command {
    /// The arguments of each `git VERB` on the line.
    pub fn git_calls(&self, verb: &str) -> Vec<Vec<String>> {
        if !self.command.contains(verb) {
            return Vec::new();
        }
        let mut calls = shell::simple_commands(&self.command);
        calls.retain(|words| words.len() >= 2 && words[0] == "git" && words[1] == verb);
        calls.into_iter().map(|mut words| words.split_off(2)).collect()
    }

    /// Whether the command successfully reset or reverted the newest commit.
    pub fn undoes_commit(&self) -> bool {
        let names = |verb, targets: &[&str]| {
            self.git_calls(verb).concat().iter().any(|word| targets.contains(&word.as_str()))
        };
        self.exit_code == Some(0)
            && (names("reset", &["HEAD~", "HEAD~1", "HEAD^"]) || names("revert", &["HEAD"]))
    }
}
