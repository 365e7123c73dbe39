//! The part of a long plan or request that concerns one file.

use crate::util::text;

/// The text from where it is most about the file, to the end of that section. A heading that names
/// the file is best. Otherwise it is the line with the most text below it, which is the step that
/// changes the file rather than a list of all files.
pub fn part_about<'a>(plan: &'a str, path: &str) -> Option<&'a str> {
    let name = path.rsplit('/').next().filter(|name| !name.is_empty())?;
    let name = if plan.contains(path) && !has_name_alone(plan, name) { path } else { name };
    let mut lines = Vec::new();
    let (mut start, mut is_code) = (0, false);
    for line in plan.split_inclusive('\n') {
        is_code ^= line.trim_start().starts_with("```");
        let level = line.bytes().take_while(|byte| *byte == b'#').count();
        lines.push((start, line, if is_code { 0 } else { level }));
        start += line.len();
    }
    let part = |at: usize| {
        let (start, _, level) = lines[at];
        let ends = |&&(_, line, other): &&(usize, &str, usize)| match level {
            0 => other > 0 || names_another_file(line, name),
            _ => (1..=level).contains(&other),
        };
        let end = lines[at + 1..].iter().find(ends).map_or(plan.len(), |line| line.0);
        // A line just below a heading belongs to it.
        let above = lines[..at].iter().rfind(|(_, line, _)| !line.trim().is_empty());
        let heading = above.filter(|above| level == 0 && above.2 > 0);
        (level > 1, &plan[heading.map_or(start, |heading| heading.0)..end])
    };
    let naming = (0..lines.len()).rev().filter(|&at| names(lines[at].1, name));
    naming.map(part).max_by_key(|(is_heading, part)| (*is_heading, part.len())).map(|best| best.1)
}

/// Whether the name stands in the text, and not just as the end of a longer name.
fn names(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| !text[..at].ends_with(is_in_name))
}

/// Whether the name stands in the text without a folder before it.
fn has_name_alone(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| !text[..at].ends_with(|c| is_in_name(c) || c == '/'))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// Whether an unindented line begins with another file of the same type, as the next entry of a list
/// of files does.
fn names_another_file(line: &str, name: &str) -> bool {
    let Some(dot) = name.rfind('.') else { return false };
    let start = text::prefix(line, 100);
    !line.starts_with([' ', '\t']) && start.contains(&name[dot..]) && !names(line, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: &str = "# Retries\n\n## Files\n- src/queue.rs\n- src/net.rs\n- src/old_queue.rs\n\n\
        ## Steps\n### Bound `queue.rs`\nAt most 64.\n```sh\n# not a heading\n```\n\
        ### Back off\nIn `src/net.rs`:\nwait twice as long each time.\n### Test\nRun all.\n";

    #[test]
    fn the_step_about_a_file_is_chosen_over_the_list_of_files() {
        let queue = "### Bound `queue.rs`\nAt most 64.\n```sh\n# not a heading\n```\n";
        assert_eq!(part_about(PLAN, "src/queue.rs"), Some(queue));
        let net = "### Back off\nIn `src/net.rs`:\nwait twice as long each time.\n";
        assert_eq!(part_about(PLAN, "src/net.rs"), Some(net));
        assert_eq!(part_about(PLAN, "src/et.rs"), None);
    }
}
