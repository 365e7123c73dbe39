//! Extracts test results and commits from a shell command's output, for any host.

use std::borrow::Cow;

use super::checks::{self, Ending};
use super::{git, shell};
use crate::event::{CheckRun, Command, Commit};

/// Raise this when the reader of checks improves, so that stored commands are read again.
const READER_VERSION: u32 = 1;

impl Command {
    /// Fills in the checks, the commit and the output. `output` must not have been cut yet.
    /// `finished` is false if the command was interrupted or is still running.
    pub fn observe(&mut self, output: String, finished: bool) {
        let commands = shell::simple_commands(&self.command);
        if finished {
            self.checks = checks::read(&self.command, &output, self.ending());
            self.reader = READER_VERSION;
            if commands.iter().any(|words| is_commit(words)) {
                self.commit = git::printed_commit(&output).or_else(|| self.quiet_commit(&commands));
            }
        }
        // What hookctl printed is in the log already, and must not come back as new facts.
        let is_ours = commands.iter().any(|words| shell::runs(words, "hookctl"));
        // The part of a long line that is not read may print a file that must not be kept.
        if !is_ours && !shell::is_too_long(&self.command) {
            self.output = output;
        }
    }

    fn ending(&self) -> Ending {
        Ending { code: self.exit_code, hides_failure: self.hidden_failure.is_some() }
    }

    /// The checks as today's reader sees them. What an older reader found stands if the output has
    /// been cut or pruned since, because that reader saw more of it.
    pub fn current_checks(&self) -> Cow<'_, [CheckRun]> {
        let is_cut = super::excerpt::is_cut;
        let is_whole = !self.output.is_empty() && !is_cut(&self.output);
        let code_is_enough =
            self.checks.is_empty() && self.exit_code == Some(0) && !self.command.contains('|');
        let has_ended = self.exit_code.is_some() || !self.checks.is_empty();
        if self.reader >= READER_VERSION
            || !has_ended
            || is_cut(&self.command)
            || !(is_whole || code_is_enough)
        {
            return Cow::Borrowed(&self.checks);
        }
        let mut runs = checks::read(&self.command, &self.output, self.ending());
        // Making an absolute path relative takes the worktree's root, which an event does not hold.
        if runs.iter().any(|run| run.rerun.contains(" /")) {
            return Cow::Borrowed(&self.checks);
        }
        let folder = self.folder.as_deref().unwrap_or_default();
        runs.iter_mut().for_each(|run| checks::anchor(run, "", folder));
        Cow::Owned(runs)
    }

    /// The commit made by `git commit -q`, or through a wrapper that rewords git's output. Only the
    /// exit code shows success, so all commands on the line must be joined by `&&`.
    fn quiet_commit(&self, commands: &[Vec<String>]) -> Option<Commit> {
        let words = commands.iter().rfind(|words| is_commit(words))?;
        let is_quiet = !shell::runs(words, "git")
            || words.iter().any(|word| word == "--quiet" || has_short_flag(word, 'q'));
        let only_ands = self.command.matches("&&").count() + 1 >= commands.len();
        if !(is_quiet && only_ands && self.exit_code == Some(0)) {
            return None;
        }
        let flag =
            words.iter().position(|word| word == "--message" || has_short_flag(word, 'm'))?;
        let mut lines = words.get(flag + 1)?.lines().map(str::trim);
        let subject = lines.find(|line| !line.is_empty() && !line.starts_with("$(cat"))?;
        Some(Commit { sha: None, subject: subject.to_owned() })
    }
}

fn is_commit(words: &[String]) -> bool {
    git::verb(words)
        .is_some_and(|(verb, args)| verb == "commit" && !args.iter().any(|arg| arg == "--dry-run"))
}

fn has_short_flag(word: &str, flag: char) -> bool {
    let letters = word.strip_prefix('-').unwrap_or_default();
    letters.contains(flag) && letters.chars().all(|letter| letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn observed(command: &str, output: &str) -> Command {
        let mut command =
            Command { command: command.into(), exit_code: Some(0), ..Command::default() };
        command.observe(output.into(), true);
        command
    }

    #[test]
    fn a_commit_is_claimed_only_when_it_is_shown() {
        let subject =
            |command, output| observed(command, output).commit.map(|commit| commit.subject);
        assert_eq!(
            subject("git commit -m x", "[main (root-commit) 80d0616] Add a").unwrap(),
            "Add a"
        );
        assert_eq!(subject("git add . && git commit -qm 'Add b'", "").unwrap(), "Add b");
        assert_eq!(subject("git commit -qm 'Add b' || true", ""), None);
        assert_eq!(subject("git commit -qm 'Add b' | tail", ""), None);
        assert_eq!(subject("cat notes", "[main 80d0616] Add a"), None);
    }

    #[test]
    fn an_older_readers_command_is_read_again_while_its_output_is_whole() {
        let stored = |output: &str| Command {
            command: "./gradlew test | tail".into(),
            folder: Some("app".into()),
            output: output.into(),
            exit_code: Some(0),
            ..Command::default()
        };
        let whole = stored("BUILD FAILED in 2s");
        let runs = whole.current_checks();
        assert_eq!((runs[0].passed, &*runs[0].rerun), (false, "cd app && ./gradlew test"));
        assert!(Command { reader: READER_VERSION, ..whole.clone() }.current_checks().is_empty());
        assert!(stored("a\n[… 9 bytes cut …]\nBUILD FAILED").current_checks().is_empty());
        assert!(stored("").current_checks().is_empty());
    }

    #[test]
    fn our_own_output_is_not_kept() {
        assert_eq!(observed("cd x && /bin/hookctl brief | head", "## Open").output, "");
        assert_eq!(observed("echo hookctl", "hookctl").output, "hookctl");
    }
}
