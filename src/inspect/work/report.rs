//! What was asked, decided and done in a period, as Markdown of a bounded length.

use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::{Local, TimeDelta};

use super::{BranchWork, Stretch, by_branch};
use crate::event::{NoteKind, PlaceId};
use crate::inspect::markdown;
use crate::inspect::report::Page;
use crate::project::{Context, PlaceLookup, Selection};
use crate::recap::{Recap, title};
use crate::store::{Filter, Store};
use crate::util::{Result, Time, text, time};

/// Two screens.
pub const DEFAULT_LINES: usize = 60;
const DEFAULT_PERIOD: TimeDelta = TimeDelta::days(7);
/// The title, the totals, the branches that got no section, and the gaps between them.
const FRAME_LINES: usize = 7;
/// A section needs about this many lines to say anything, with its gap and its heading.
const SECTION_LINES: usize = 6;
const ITEM_LIMIT: usize = 88;
/// One session may ask a dozen questions, and the later ones go into detail.
const MAX_MAJOR_ANSWERS: usize = 2;
const MAX_OTHER_BRANCHES: usize = 6;

/// The lists of a section, in the order in which they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
enum List {
    Asked,
    Decided,
    Done,
    Open,
}

struct Item {
    list: List,
    /// It is left out before any item that is not: a follow-up, a question, a small step.
    is_minor: bool,
    time: Time,
    text: String,
}

#[derive(Default)]
struct Section {
    name: String,
    pull_request: Option<String>,
    sessions: HashSet<String>,
    commits: usize,
    files: HashSet<String>,
    /// The files of the sessions that made no commit, the latest last.
    uncommitted: Vec<String>,
    items: Vec<Item>,
}

/// The report in at most `max_lines` lines, or `None` if there was no work. Without a period, a
/// branch or a session it covers the last week. `filter` is what `selection` resolved to.
pub fn page(
    context: &Context,
    store: &Store,
    selection: &Selection,
    filter: &Filter,
    max_lines: usize,
) -> Result<Option<String>> {
    let is_whole = selection.branch.is_some() || selection.session.is_some();
    let week = filter.until.unwrap_or_else(time::now).checked_sub_signed(DEFAULT_PERIOD);
    let filter = Filter { since: filter.since.or(week.filter(|_| !is_whole)), ..filter.clone() };
    let work = by_branch(store, &filter, selection.branch.as_deref())?;
    let stretches = || work.iter().flat_map(|each| &each.stretches);
    let first = stretches().map(|it| it.session.first.max(it.since.unwrap_or(it.session.first)));
    let Some((first, last)) = first.min().zip(stretches().map(Stretch::last).max()) else {
        return Ok(None);
    };
    let mut places = PlaceLookup::new(store);
    let is_one_project = work.iter().all(|each| each.project == work[0].project);
    let mut sections = Vec::new();
    for each in &work {
        let project = places.name(PlaceId(each.project.0))?;
        let name = match &each.branch {
            Some(branch) if is_one_project => branch.clone(),
            Some(branch) => format!("{project}: {branch}"),
            None => places.name(each.stretches[0].session.place)?,
        };
        sections.push(Section { name, ..Section::of(context, store, each, filter.until)? });
    }
    // The most work first, so that it is the least that gets no section.
    sections.sort_by_key(|it| Reverse(it.items.iter().filter(|item| !item.is_minor).count()));
    let project = places.name(PlaceId(work[0].project.0))?;
    let subject = if is_one_project { &project } else { "All projects" };
    let mut page = Page::default();
    page.line(format!("# {}, {}", markdown::inline(subject, 60), days(first, last.max(first))));
    page.gap();
    page.line(format!("{}.", totals(&sections)));
    write_sections(context, &mut page, &sections, max_lines);
    Ok(Some(page.finish()))
}

impl Section {
    fn of(
        context: &Context,
        store: &Store,
        work: &BranchWork,
        until: Option<Time>,
    ) -> Result<Self> {
        let pull_request = work.pull_request(context, store)?.map(|found| found.line());
        let mut section = Self { pull_request, ..Self::default() };
        for stretch in work.stretches.iter().rev() {
            let recap = stretch.recap(context, store)?;
            section.add_stretch(stretch, &recap, stretch.title(store, &recap)?);
        }
        if !section.uncommitted.is_empty() {
            section.add(List::Done, false, work.stretches[0].last(), edited(&section.uncommitted));
        }
        let notes = work.notes(store, until)?;
        for kept in notes.notes.iter().filter(|kept| work.has_note(kept)) {
            if matches!(kept.note.kind, NoteKind::Decision | NoteKind::Rule) {
                section.add(List::Decided, false, kept.mark.time, kept.note.text.clone());
            }
        }
        for open in work.open(context, store, &notes)? {
            section.add(List::Open, false, open.time, open.text);
        }
        Ok(section)
    }

    fn add(&mut self, list: List, is_minor: bool, time: Time, text: String) {
        // A plan's heading is often the title too, and a fork repeats its parent's requests.
        let is_repeated = |old: &Item| old.text == text && old.list.max(list) <= List::Decided;
        if !text.is_empty() && !self.items.iter().any(is_repeated) {
            self.items.push(Item { list, is_minor, time, text });
        }
    }

    fn add_stretch(&mut self, stretch: &Stretch, recap: &Recap, title: String) {
        let session = &stretch.session;
        self.sessions.insert(session.id.clone());
        let files = recap.files.all.iter().filter(|file| stretch.contains(file.mark.time));
        // A file outside the project, such as a plan, is not the work.
        let files = files.filter(|file| !file.path.starts_with('/'));
        let files: Vec<_> = files.map(|file| file.path.clone()).collect();
        let commits = recap.commands.commits.iter().filter(|it| stretch.contains(it.mark.time));
        let commits: Vec<_> = commits.collect();
        let is_small = (files.is_empty() && commits.is_empty()) || session.unattended;

        let opening = (session.first.max(stretch.since.unwrap_or(session.first)), title);
        let requests = recap.requests.all.iter().filter(|it| stretch.contains(it.mark.time));
        let requests = requests.filter(|request| request.led_to_edits);
        let requests = requests.filter_map(|it| Some((it.mark.time, title::of_request(&it.text)?)));
        for (number, (time, asked)) in [opening].into_iter().chain(requests).enumerate() {
            self.add(List::Asked, is_small || number > 0, time, asked);
        }
        if let Some(plan) = recap.requests.plan.as_ref().filter(|it| stretch.contains(it.mark.time))
        {
            let name = title::of_plan(&plan.text);
            if self.items.iter().all(|item| item.text != name) {
                self.add(
                    List::Decided,
                    false,
                    plan.mark.time,
                    format!("approved the plan \"{name}\""),
                );
            }
        }
        let answers = recap.requests.answers.iter().filter(|it| stretch.contains(it.0.time));
        for (number, (mark, each)) in answers.enumerate() {
            let line = format!("\"{}\", to: {}", each.answer.trim(), each.question);
            self.add(List::Decided, number >= MAX_MAJOR_ANSWERS, mark.time, line);
        }
        for commit in &commits {
            let sha = commit.sha.as_deref().map_or("commit".into(), markdown::code);
            self.add(List::Done, false, commit.mark.time, format!("{sha} {}", commit.subject));
        }
        // Commits say the same as the tasks, and say it better.
        let tasks = recap.tasks.completed().filter(|_| commits.is_empty());
        for task in tasks.filter(|task| stretch.contains(task.mark.time)) {
            self.add(List::Done, true, task.mark.time, task.subject.clone());
        }
        if commits.is_empty() {
            self.uncommitted.retain(|path| !files.contains(path));
            self.uncommitted.extend(files.iter().cloned());
        }
        self.commits += commits.len();
        self.files.extend(files);
    }

    /// Each item's index, after the key by which items are kept. The lists take turns, newest item
    /// first, so that a long list cannot crowd out the others.
    fn ranked(&self) -> Vec<((bool, usize), usize)> {
        let mut order: Vec<_> = self.items.iter().enumerate().collect();
        order.sort_by_key(|(_, item)| (item.list, item.is_minor, Reverse(item.time)));
        let lists = order.chunk_by(|a, b| a.1.list == b.1.list);
        let turns = lists.flat_map(|list| list.iter().enumerate());
        turns.map(|(turn, &(at, item))| ((item.is_minor && turn > 0, turn), at)).collect()
    }
}

fn write_sections(context: &Context, page: &mut Page, all: &[Section], max_lines: usize) {
    let room = max_lines.saturating_sub(FRAME_LINES);
    let (sections, others) = all.split_at(all.len().min((room / SECTION_LINES).max(1)));
    let frames: usize = sections.iter().map(|it| 2 + usize::from(it.pull_request.is_some())).sum();
    let mut kept = Vec::new();
    for (number, section) in sections.iter().enumerate() {
        kept.extend(section.ranked().into_iter().map(|(rank, at)| (rank, number, at)));
    }
    kept.sort_unstable();
    // Minor items add detail to a short report, but do not pad a long one.
    let room = room.saturating_sub(frames);
    let major = kept.iter().filter(|((is_minor, _), ..)| !is_minor).count();
    kept.truncate(major.clamp(room / 2, room));
    // The report is passed on, so patterns added since the recording apply to it too.
    let inline = |said: &str, limit| markdown::inline(&context.redactor.text(said), limit);
    for (number, section) in sections.iter().enumerate() {
        let counts = totals(std::slice::from_ref(section));
        let counts = if all.len() > 1 { format!(" ({counts})") } else { String::new() };
        page.heading(format!("{}{counts}", inline(&section.name, 60)));
        let items = kept.iter().filter(|it| it.1 == number).map(|it| &section.items[it.2]);
        let mut items: Vec<_> = items.collect();
        items.sort_by_key(|item| (item.list, item.time));
        for item in items {
            page.line(format!("- {}: {}", item.list, inline(&item.text, ITEM_LIMIT)));
        }
        if let Some(found) = &section.pull_request {
            page.line(format!("- Pull request: {}", inline(found, usize::MAX)));
        }
    }
    if !others.is_empty() {
        let named = others.iter().take(MAX_OTHER_BRANCHES).map(|it| inline(&it.name, 40));
        let more = others.len().checked_sub(MAX_OTHER_BRANCHES).filter(|&more| more > 0);
        let names: Vec<_> = named.chain(more.map(|more| format!("{more} more"))).collect();
        page.gap();
        page.line(format!("Also worked on: {}.", names.join(", ")));
    }
    if let left_out @ 1.. = all.iter().map(|it| it.items.len()).sum::<usize>() - kept.len() {
        page.gap();
        page.line(format!("Left out for length: {}.", text::count(left_out, "item")));
    }
}

/// Counts the files, and names the latest that fit.
fn edited(paths: &[String]) -> String {
    let mut line = format!("edited {}", text::count(paths.len(), "file"));
    for (number, path) in paths.iter().rev().enumerate() {
        let name = markdown::code(path.rsplit('/').next().unwrap_or(path));
        if line.len() + name.len() + ", , …".len() > ITEM_LIMIT {
            return line + ", …";
        }
        line = format!("{line}{} {name}", if number == 0 { ":" } else { "," });
    }
    line
}

/// "3 sessions, 2 commits, 14 files edited".
fn totals(sections: &[Section]) -> String {
    let sessions: HashSet<_> = sections.iter().flat_map(|it| &it.sessions).collect();
    let files: HashSet<_> = sections.iter().flat_map(|it| &it.files).collect();
    let commits: usize = sections.iter().map(|it| it.commits).sum();
    let mut parts = vec![text::count(sessions.len(), "session")];
    parts.extend((commits > 0).then(|| text::count(commits, "commit")));
    parts.extend((!files.is_empty()).then(|| text::count(files.len(), "file") + " edited"));
    parts.join(", ")
}

fn days(first: Time, last: Time) -> String {
    let [first, last] = [first, last].map(|time| time.with_timezone(&Local).date_naive());
    if first == last { first.to_string() } else { format!("{first} to {last}") }
}
