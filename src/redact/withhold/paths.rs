//! Finds possible file names in a command line or in a line of output.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::command::shell;
use crate::util::text;

/// `cd` is followed only to this depth. A deeper path is probably wrong, and is slow to match.
const MAX_FOLDERS: usize = 10;
const MAX_SCRIPT_DEPTH: usize = 2;

/// What may be the file's name in `path:text`, `commit:path:text` or `path-12-text`.
pub fn labels(line: &str) -> impl Iterator<Item = &str> {
    let first = text::prefix(line, 300).split(['\t', '=']).next().unwrap_or_default();
    let before_colons = first.split_inclusive(':').filter_map(|part| part.strip_suffix(':'));
    let before_dashes = first.match_indices('-').map(move |(at, _)| &first[..at]);
    // A path may contain spaces, but a message that merely ends in a file name is not one.
    let is_path = |label: &&str| match label.split_once(' ') {
        Some((start, _)) => {
            start.contains('/')
                || label.contains('/') && !label.contains(" /") && !label.contains(" .")
        }
        None => label.contains(['.', '/']),
    };
    before_colons.chain(before_dashes).filter(is_path)
}

/// Whatever could be a path in a command line, inside quotes and substitutions too.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| c.is_whitespace() || "\"'`;|&<>(){}=,:\\".contains(c);
    // A word before `(` is a method call, not a path: `command.env(…)`.
    let parts = text.split_inclusive(is_break).filter(|part| !part.ends_with('('));
    parts.map(move |part| part.trim_end_matches(is_break)).filter(|it| it.contains(['.', '/']))
}

/// Each word of a command line as a path, resolved against any earlier `cd`. Scripts passed to a
/// shell with `-c` are included.
pub fn words(line: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    collect(line, PathBuf::new(), 0, &mut found);
    found
}

fn collect(line: &str, start: PathBuf, depth: usize, found: &mut BTreeSet<String>) {
    // The working directories of the shell and of its innermost subshell.
    let (mut outer, mut inner) = (start, None);
    for simple in shell::parse(line) {
        inner = inner.filter(|_| simple.depth > 0);
        let folder = match simple.depth {
            0 => &mut outer,
            _ => inner.get_or_insert_with(|| outer.clone()),
        };
        let from = |word: &str| match word.replace("${HOME}", "~").replace("$HOME", "~") {
            in_home if in_home.starts_with('~') => PathBuf::from(in_home),
            _ => folder.join(word),
        };
        let named = simple.words.iter().filter(|word| !word.is_empty());
        // Keep the unresolved word too, in case a `cd` failed or a subshell has ended.
        found.extend(named.flat_map(|word| [word.clone(), from(word).to_string_lossy().into()]));
        let is_script = |pair: &&[String]| pair[0].starts_with('-') && pair[0].ends_with('c');
        for pair in simple.words.windows(2).filter(is_script).filter(|_| depth < MAX_SCRIPT_DEPTH) {
            collect(&pair[1], folder.clone(), depth + 1, found);
        }
        if let [program, .., target] = &simple.words[..]
            && matches!(program.as_str(), "cd" | "pushd")
        {
            let next = from(target);
            let is_near = next.iter().count() <= MAX_FOLDERS && next.as_os_str().len() < 1024;
            *folder = if is_near { next } else { PathBuf::new() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cd_is_followed_but_not_out_of_a_subshell_or_ever_deeper() {
        let found = words("cd a && cat b; (cd c; cat d); cat e");
        assert!(["a/b", "a/c/d", "a/e"].iter().all(|path| found.contains(*path)), "{found:?}");
        assert!(words(&"cd a; ".repeat(500)).len() < 3 * MAX_FOLDERS);
    }
}
