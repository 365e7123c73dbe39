//! The git calls on a command line.

use super::{checks, shell};
use crate::event::{Command, Commit};
use crate::util::text;

/// The verb of a git call, and its arguments. `None` for any other command.
pub fn verb(words: &[String]) -> Option<(&str, &[String])> {
    let words = checks::without_launchers(words);
    let mut rest = words.get(1..).filter(|_| shell::runs(words, "git"))?;
    loop {
        rest = match rest {
            [option, _, rest @ ..] if option == "-C" || option == "-c" => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => return rest.split_first().map(|(verb, args)| (verb.as_str(), args)),
        };
    }
}

/// The commit that git reported in a line like `[main 80d0616] Subject`.
pub fn printed_commit(output: &str) -> Option<Commit> {
    output.lines().rev().find_map(|line| {
        let (inside, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (_, sha) = inside.rsplit_once(' ')?;
        let is_sha = sha.len() >= 7 && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
        let sha = Some(text::prefix(sha, 7).into());
        is_sha.then(|| Commit { sha, subject: subject.trim().into() })
    })
}

/// A change of branch.
pub struct BranchSwitch {
    pub to: String,
    /// The branch is new, and begins where the work stood.
    pub starts_here: bool,
}

impl Command {
    /// The branch that a `git switch` or `git checkout` on the line went to.
    pub fn branch_switch(&self) -> Option<BranchSwitch> {
        // `checkout NAME` may also restore a file, so only its output tells.
        let has_switched = self.output.contains("Switched to ");
        let switches =
            self.git_calls("switch").pop().filter(|_| has_switched || self.exit_code == Some(0));
        let args =
            switches.or_else(|| self.git_calls("checkout").pop().filter(|_| has_switched))?;
        let creates =
            args.iter().any(|arg| ["-b", "-B", "-c", "-C", "--create"].contains(&arg.as_str()));
        let mut names = args.into_iter().filter(|arg| !arg.starts_with('-'));
        Some(BranchSwitch { to: names.next()?, starts_here: creates && names.next().is_none() })
    }

    /// The arguments of each `git VERB` on the line, unless `-C` sends it to another folder.
    pub fn git_calls(&self, wanted: &str) -> Vec<Vec<String>> {
        if !self.command.contains(wanted) {
            return Vec::new();
        }
        let commands = shell::simple_commands(&self.command);
        let here = commands.iter().filter(|words| words.get(1).is_none_or(|word| word != "-C"));
        let calls = here.filter_map(|words| verb(words));
        calls.filter(|(verb, _)| *verb == wanted).map(|(_, args)| args.to_vec()).collect()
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
