//! What a command line may have changed, and where.

use super::checks::{self, listed};
use super::git;
use crate::event::Command;

/// Programs that change nothing, unless their output goes to a file.
const READERS: &str = "cd ls cat head tail grep rg fd find wc echo printf pwd which type test [ diff \
    tree file stat jq sort uniq cut awk sed nl date true sleep ps lsof gh hookctl";
const GIT_READERS: &str =
    "status diff log show blame grep add branch remote fetch rev-parse ls-files describe";
/// A check with one of these in its command also rewrites files.
const FIXING_WORDS: [&str; 4] = ["fix", "fmt", "format", "--write"];

impl Command {
    /// Whether the line may have changed what a check would say. Unknown programs may have.
    pub fn may_change_files(&self) -> bool {
        checks::steps(&self.command).iter().any(|step| {
            let has = |start| step.words.iter().any(|word| word.starts_with(start));
            match (git::verb(&step.words), step.words.first()) {
                _ if step.program.is_some() => step
                    .command
                    .split([' ', ':'])
                    .any(|word| FIXING_WORDS.contains(&word) || word == "--fix"),
                _ if step.redirected => true,
                (Some((verb, _)), _) => !listed(GIT_READERS, verb),
                (_, Some(name)) if name == "sed" => has("-i"),
                (_, name) => name.is_some_and(|name| !listed(READERS, name)) || has("-delete"),
            }
        })
    }

    /// Whether the line's commit went to a throw-away repository outside `root`. `cwd` is the
    /// shell's folder.
    pub fn commits_in_scratch_folder(&self, root: &str, cwd: &str) -> bool {
        let steps = checks::steps(&self.command);
        let commit = steps
            .iter()
            .rfind(|step| git::verb(&step.words).is_some_and(|(verb, _)| verb == "commit"));
        commit.is_some_and(|step| {
            let option = step.words.windows(2).find(|pair| pair[0] == "-C");
            let entered = checks::join(&step.folder, option.map_or("", |pair| &pair[1]));
            let folder = checks::join(cwd, &entered);
            checks::below(&folder, root).is_none()
                && (is_scratch(&folder)
                    || folder.starts_with('$') && self.command.contains("mktemp"))
        })
    }
}

/// Whether a folder is among the system's temporary files.
pub fn is_scratch(folder: &str) -> bool {
    let folder = folder.strip_prefix("/private").unwrap_or(folder);
    ["/tmp", "/var/tmp", "/var/folders", "$TMPDIR"]
        .iter()
        .any(|scratch| checks::below(folder, scratch).is_some())
}
