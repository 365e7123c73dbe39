//! What the work used and a summary tends to drop: pull requests, commands, files and web pages.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::briefing::Situation;
use crate::briefing::entry::{BriefingEntry, EntryTopic};
use crate::briefing::given::Given;
use crate::command::shell;
use crate::event::{Change, StartSource};
use crate::language::priority::{self, Split};
use crate::recap::{EventRef, EventText, Recap};
use crate::util::text;

const PULL_REQUESTS_SHOWN: usize = 2;
const COMMANDS_SHOWN: usize = 8;
const EDITED_SHOWN: usize = 20;
const READ_SHOWN: usize = 12;
const PAGES_SHOWN: usize = 4;
const SUBAGENTS_SHOWN: usize = 8;
const REVISIONS_SHOWN: usize = 8;
/// How many runs of one tool, each for some test or folder, say how it is used.
const VARIANTS_SHOWN: usize = 2;
/// A command this short is a general one.
const SHORT_BYTES: usize = 40;
/// What was used for more requests ago than this belongs to finished work.
const CURRENT_REQUESTS: usize = 2;
/// A folder is named once for its files if that saves this many bytes.
const MIN_SAVED_BYTES: usize = 24;

/// A fresh start is told only of the pull request.
pub fn of(situation: &Situation, recap: &Recap, given: &Given) -> Vec<BriefingEntry> {
    if situation.source != StartSource::Compact {
        return pull_requests(recap, given, EntryTopic::Repository);
    }
    let mut entries = pull_requests(recap, given, EntryTopic::Used);
    let list = |label: &str, items: Vec<String>, shown, split: Split| {
        let items = items.into_iter().take(shown).zip(split.first());
        BriefingEntry::list(EntryTopic::Used, format!("- {label}: "), items, "")
    };
    let commands = commands(situation, recap, given);
    let (edited, read) = files(situation, recap, given);
    let pages = newest_first(recap.links.pages.iter().chain(&situation.lookups.pages));
    let pages = pages.into_iter().filter(|url| !given.has_exactly(url)).map(str::to_owned);
    let is_here =
        |name: &String| recap.branch.as_ref() == Some(name) || recap.head.as_ref() == Some(name);
    // A bare hash means something only while the request that it was looked up for goes on.
    let asked = recap.requests.latest_request().map(|request| request.mark);
    let revisions = recap.links.revisions.iter().rev().filter(|each| Some(each.mark) > asked);
    let revisions = revisions
        .filter(|each| !is_here(&each.text) && !given.has_exactly(&each.text))
        .map(|each| format!("{} (see #{})", each.text, each.mark.seq));
    entries.extend([
        list("Commands that worked", commands, COMMANDS_SHOWN, priority::WORKING_COMMANDS),
        list("Edited", by_folder(&edited, EDITED_SHOWN), EDITED_SHOWN, priority::EDITED_FILES),
        list("Read", by_folder(&read, READ_SHOWN), READ_SHOWN, priority::READ_FILES),
        list("Background subagents", subagents(recap, given), SUBAGENTS_SHOWN, priority::LINKS),
        list("Links", pages.collect(), PAGES_SHOWN, priority::LINKS),
        list(
            "Looked up in git for the latest request",
            revisions.collect(),
            REVISIONS_SHOWN,
            priority::LINKS,
        ),
    ]);
    entries
}

fn pull_requests(recap: &Recap, given: &Given, topic: EntryTopic) -> Vec<BriefingEntry> {
    let mut all: Vec<_> = recap.links.pull_requests.iter().rev().collect();
    all.sort_by_key(|each| !each.is_own);
    let entries = all.into_iter().take(PULL_REQUESTS_SHOWN).map(|each| {
        let number = each.number;
        let names = [format!("#{number}"), format!("pull/{number}"), format!("PR {number}")];
        let bullet = if topic == EntryTopic::Used { "- " } else { "" };
        let verb = if each.is_own { "opened" } else { "referred to" };
        let name = each.url.clone().unwrap_or(format!("PR {number}"));
        let line = format!("{bullet}Pull request {verb}: {name} (see #{})", each.mark.seq);
        BriefingEntry::line(topic, priority::PULL_REQUEST, line)
            .given_if(names.iter().any(|name| given.has_exactly(name)))
    });
    entries.collect()
}

/// The host hands out a background subagent's report by its id, which a summary seldom keeps.
/// Those that still run are listed as open.
fn subagents(recap: &Recap, given: &Given) -> Vec<String> {
    let is_running = |id: &str| recap.commands.background.iter().any(|(known, _)| known == id);
    let all = recap.delegations.all.iter().rev().filter(|each| each.is_background);
    all.filter_map(|each| {
        let id = each.agent_id.as_deref().filter(|id| !is_running(id) && !given.has_exactly(id))?;
        Some(format!("\"{}\" (id {})", text::one_line(&each.task, 60), text::one_line(id, 40)))
    })
    .collect()
}

/// Those that proved themselves first, as they would be typed in the project's root.
fn commands(situation: &Situation, recap: &Recap, given: &Given) -> Vec<String> {
    let (worked, root) = (&recap.commands.worked, &situation.root);
    let (in_root, under_root) = (format!("cd {root} && "), format!("{root}/"));
    let relative = |line: &EventText| match root.len() {
        0 | 1 => line.text.clone(),
        _ => line.text.replace(&in_root, "").replace(&under_root, ""),
    };
    let is_failing = |line: &str| recap.failures.open.iter().any(|each| each.run.rerun == line);
    let bare = |line: &str| line.rsplit("&& ").next().unwrap_or(line).to_owned();
    let mut seen = HashSet::new();
    // An exit code of 0 proves little once, and a long command was written for its occasion. Both
    // lapse with the work that they were run for.
    let is_current = |line: &&EventText| Some(line.mark) > work_began(recap);
    let proven = worked.proven().filter(|it| is_current(it) || relative(it).len() <= SHORT_BYTES);
    let lines = proven.chain(worked.recent().filter(is_current)).map(relative);
    // What ran in a folder outside the project was an experiment.
    let is_experiment = |line: &str| line.starts_with("cd /") || line.starts_with("cd ..");
    let mut lines: Vec<_> =
        lines.filter(|line| !is_experiment(line) && !is_failing(line)).collect();
    // The short ones are the general ones.
    lines.sort_by_key(|line| line.len() > SHORT_BYTES);
    lines.retain(|line| seen.insert(bare(line)));
    let mut variants = HashMap::new();
    lines.retain(|line| {
        let count = variants.entry(tool(&bare(line))).or_insert(0);
        *count += 1;
        *count <= VARIANTS_SHOWN && !given.has_exactly(&bare(line))
    });
    lines.iter().map(|line| format!("`{line}`")).collect()
}

fn work_began(recap: &Recap) -> Option<EventRef> {
    let mut requests = recap.requests.all.iter().rev().filter(|each| each.stands_alone());
    requests.nth(CURRENT_REQUESTS - 1).map(|request| request.mark)
}

/// The words that say what a command does: `go test`, `npm run lint`.
fn tool(command: &str) -> Vec<String> {
    let words: Vec<_> = command.split(' ').filter(|word| !shell::is_assignment(word)).collect();
    let is_script = words.get(1).is_some_and(|word| ["run", "exec", "-m"].contains(word));
    words.iter().take(if is_script { 3 } else { 2 }).map(|&word| word.into()).collect()
}

/// The first `count` paths. Those that share a long folder stand together: `a/long/way/{b.rs, c.rs}`.
pub fn by_folder(paths: &[impl AsRef<str>], count: usize) -> Vec<String> {
    let mut folders: Vec<(&str, Vec<&str>)> = Vec::new();
    for path in paths.iter().take(count).map(AsRef::as_ref) {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        match folders.iter_mut().find(|(known, _)| *known == folder) {
            Some((_, names)) => names.push(name),
            None => folders.push((folder, vec![name])),
        }
    }
    let items = |(folder, names): (&str, Vec<&str>)| match folder.len() * (names.len() - 1) {
        MIN_SAVED_BYTES.. if folder.len() >= MIN_SAVED_BYTES / 2 => {
            vec![format!("{folder}{{{}}}", names.join(", "))]
        }
        _ => names.iter().map(|name| format!("{folder}{name}")).collect(),
    };
    folders.into_iter().flat_map(items).collect()
}

/// In a hidden folder outside the project, where hosts keep their plans, skills and memory.
pub fn is_hosts_own(path: &str) -> bool {
    path.starts_with(['/', '~']) && path.contains("/.")
}

/// The files that were edited, and those only read. Without a summary, the edited ones are listed
/// with the state of the repository.
fn files(situation: &Situation, recap: &Recap, given: &Given) -> (Vec<String>, Vec<String>) {
    let touched = &recap.files.all;
    let edits: Vec<_> =
        touched.iter().map(|file| EventText { mark: file.mark, text: file.path.clone() }).collect();
    let paths = newest_first(edits.iter().chain(&situation.lookups.files));
    let named_by_host = if given.has_summary() { Given::FILES } else { 0 };
    let (mut edited, mut read) = (Vec::new(), Vec::new());
    for &path in paths.iter().skip(named_by_host).take(4 * EDITED_SHOWN) {
        let is_in_status = || situation.status().is_some_and(|status| status.is_uncommitted(path));
        let list = match touched.iter().find(|file| file.path == path) {
            Some(file) if file.change == Change::Deleted || is_in_status() => continue,
            Some(_) if !given.has_summary() => continue,
            Some(_) => &mut edited,
            None => &mut read,
        };
        if !path.is_empty() && !is_hosts_own(path) && !given.has_file(path, &paths) {
            list.push(path.to_owned());
        }
    }
    (edited, read)
}

/// Each text once.
fn newest_first<'a>(texts: impl Iterator<Item = &'a EventText>) -> Vec<&'a str> {
    let mut texts: Vec<_> = texts.collect();
    texts.sort_by_key(|each| Reverse(each.mark));
    let mut seen = HashSet::new();
    texts.into_iter().map(|each| each.text.as_str()).filter(|text| seen.insert(*text)).collect()
}
