//! Extracts test results and commits from a shell command's output, for any host.

use super::{checks, shell};
use crate::event::{Command, Commit};
use crate::util::text;

impl Command {
    /// Fills in the checks, the commit and the output. `output` must not have been cut yet.
    /// `finished` is false if the command was interrupted or is still running.
    pub fn observe(&mut self, output: String, finished: bool) {
        let commands = shell::simple_commands(&self.command);
        if finished {
            self.checks = checks::read(&self.command, &output, self.exit_code);
            self.commit =
                printed_commit(&commands, &output).or_else(|| self.quiet_commit(&commands));
        }
        // What hookctl printed is in the log already, and must not come back as new facts.
        let is_ours = commands.iter().any(|words| shell::runs(words, "hookctl"));
        // The part of a long line that is not read may print a file that must not be kept.
        if !is_ours && !shell::is_too_long(&self.command) {
            self.output = output;
        }
    }

    /// The commit made by `git commit -q`, which prints nothing. Only the exit code shows success,
    /// so all commands on the line must be joined by `&&`.
    fn quiet_commit(&self, commands: &[Vec<String>]) -> Option<Commit> {
        let words = commands.iter().rfind(|words| is_commit(words))?;
        let is_quiet = words.iter().any(|word| word == "--quiet" || has_short_flag(word, 'q'));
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
    let has = |wanted| words.iter().any(|word| word == wanted);
    shell::runs(words, "git") && has("commit") && !has("--dry-run")
}

fn has_short_flag(word: &str, flag: char) -> bool {
    let letters = word.strip_prefix('-').unwrap_or_default();
    letters.contains(flag) && letters.chars().all(|letter| letter.is_ascii_alphabetic())
}

/// The commit that git reported in a line like `[main 80d0616] Subject`.
fn printed_commit(commands: &[Vec<String>], output: &str) -> Option<Commit> {
    commands.iter().find(|words| is_commit(words))?;
    output.lines().rev().find_map(|line| {
        let (inside, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (_, sha) = inside.rsplit_once(' ')?;
        let is_sha = sha.len() >= 7 && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
        let sha = Some(text::prefix(sha, 7).into());
        is_sha.then(|| Commit { sha, subject: subject.trim().into() })
    })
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
    fn our_own_output_is_not_kept() {
        assert_eq!(observed("cd x && /bin/hookctl brief | head", "## Open").output, "");
        assert_eq!(observed("echo hookctl", "hookctl").output, "hookctl");
    }
}
