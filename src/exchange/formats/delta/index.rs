//! `session_index.md`: the newest sessions, and lists by topic and work type, within a budget.

use super::write::escape_markdown;
use super::{Delta, DeltaId, FOLDER};
use crate::exchange::formats::{seal, time};
use crate::util::text;

pub const FILE: &str = "session_index.md";
/// The owner named in the index's seal, where a delta's seal names a session.
pub const OWNER: &str = "index";
/// The lists draw on this many of the newest sessions.
pub const MAX_SESSIONS: usize = 40;
const RECENT: usize = 10;
const BUDGET_TOKENS: usize = 2000;

pub struct IndexEntry {
    pub delta: Delta,
    pub status: DeltaStatus,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DeltaStatus {
    Complete,
    Active,
    /// It stopped without a SessionEnd.
    Unfinished,
}

/// The content of a folder's index.
pub struct DeltaIndex {
    /// The newest [`MAX_SESSIONS`] deltas, newest first.
    pub entries: Vec<IndexEntry>,
    pub total: usize,
    pub oldest: Option<DeltaId>,
}

/// How much the index shows. The format's fixed labels take most of the token budget, so these
/// limits are lowered until it fits.
struct Detail {
    /// How many of the newest sessions are shown in full. Others get a heading, type and link.
    full: usize,
    /// The longest summary, in graphemes.
    text_limit: usize,
    topics: usize,
    ids: usize,
}

impl DeltaIndex {
    /// Renders and seals the index, at the highest level of detail that fits the budget.
    pub fn write(&self) -> String {
        let details = [
            (10, 160, 20, 8),
            (10, 100, 12, 4),
            (7, 80, 10, 3),
            (5, 80, 8, 3),
            (5, 60, 6, 2),
            (3, 60, 5, 2),
            (2, 40, 4, 1),
            (1, 30, 2, 1),
            (0, 8, 0, 1),
        ];
        let mut index = String::new();
        for (full, text_limit, topics, ids) in details {
            index = seal::apply(&self.render(&Detail { full, text_limit, topics, ids }), OWNER);
            if estimate_tokens(&index) < BUDGET_TOKENS {
                break;
            }
        }
        index
    }

    fn render(&self, detail: &Detail) -> String {
        let deltas = || self.entries.iter().map(|entry| &entry.delta);
        let updated = deltas().filter_map(|delta| delta.end.or(delta.start)).max();
        let active = self.entries.iter().filter(|entry| entry.status == DeltaStatus::Active);
        let active: Vec<_> = active.map(|entry| entry.delta.id).collect();
        let recent = self.entries.iter().take(RECENT).enumerate();
        let topics = deltas().flat_map(|delta| {
            delta
                .all_topics()
                .into_iter()
                .take(4)
                .map(|topic| (escape_markdown(&topic, 40), delta.id))
        });
        let types = deltas().map(|delta| (delta.work_type.name().to_owned(), delta.id));
        format!(
            "# Session Index\n\n*Last updated: {}*\n*Total sessions: {}*\n\n\
             ## Active Sessions (In Progress)\n\n{}\n\n## Recent Sessions (Last 10)\n\n{}\
             ## By Topic\n\n{}\n## By Work Type\n\n{}\n## Archive (Older Sessions)\n\n{}\n",
            time::write(updated.unwrap_or_default()),
            self.total,
            if active.is_empty() { "None".into() } else { id_list(&active, detail.ids) },
            recent
                .map(|(at, each)| entry(each, at < detail.full, detail.text_limit))
                .collect::<String>(),
            lists(topics, detail.topics, detail.ids),
            lists(types, usize::MAX, detail.ids),
            self.archive(),
        )
    }

    fn archive(&self) -> String {
        let day = |id: DeltaId| id.time().format("%Y-%m-%d");
        match self.oldest.zip(self.entries.get(RECENT)) {
            Some((oldest, newest)) => format!(
                "[Sessions {} through {}: {} sessions archived]\n\n\
                 `hookctl sessions --topic T --type T` searches them all.",
                day(oldest),
                day(newest.delta.id),
                self.total.saturating_sub(RECENT),
            ),
            None => "None".into(),
        }
    }
}

fn entry(IndexEntry { delta, status }: &IndexEntry, is_full: bool, text_limit: usize) -> String {
    let topics: Vec<_> =
        delta.all_topics().iter().map(|topic| escape_markdown(topic, text_limit.min(40))).collect();
    let first = |count: usize| topics.iter().take(count).cloned().collect::<Vec<_>>().join(", ");
    let heading = format!(
        "### {} ({}, {:.1}h) - {}\n**Type:** {}  \n",
        delta.id.time().format("%Y-%m-%d-%H%M"),
        title(&escape_markdown(&delta.platform, 10)),
        delta.hours().unwrap_or_default(),
        topics.first().map_or("Untitled".into(), |topic| title(topic)),
        delta.work_type.name(),
    );
    let link = format!("**Delta:** [{0}](./{FOLDER}/{0})", delta.id.file_name());
    if !is_full {
        return format!("{heading}{link}\n\n---\n\n");
    }
    let output = delta.artifacts.iter().chain(&delta.decisions).chain(&delta.files).next();
    let status = match status {
        DeltaStatus::Complete => "✅ Complete",
        DeltaStatus::Active => "In progress",
        DeltaStatus::Unfinished => "No end recorded",
    };
    format!(
        "{heading}**Topics:** {}  \n**Key Output:** {}  \n{link}  \n**Status:** {status}\n\n\
         **Quick Summary:** {}\n\n**Load this if working on:** {}\n\n---\n\n",
        first(4),
        output.map_or("None".into(), |output| escape_markdown(output, text_limit * 2 / 3)),
        escape_markdown(delta.summary.split("\n\n").next().unwrap_or_default(), text_limit),
        first(3),
    )
}

fn title(topic: &str) -> String {
    let capital = |word: &str| {
        let first = text::prefix(word, 1);
        first.to_uppercase() + &word[first.len()..]
    };
    topic.split('-').map(capital).collect::<Vec<_>>().join(" ")
}

/// A line for each of the `keys` keys that most sessions share.
fn lists(pairs: impl Iterator<Item = (String, DeltaId)>, keys: usize, ids: usize) -> String {
    let mut groups: Vec<(String, Vec<DeltaId>)> = Vec::new();
    for (key, id) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(id),
            None => groups.push((key, vec![id])),
        }
    }
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    let line = |(key, group): &(String, Vec<_>)| format!("**{key}:** {}  \n", id_list(group, ids));
    groups.iter().take(keys).map(line).collect()
}

fn id_list(ids: &[DeltaId], limit: usize) -> String {
    ids.iter().take(limit).map(DeltaId::to_string).collect::<Vec<_>>().join(", ")
}

/// A high estimate of the number of tokens. It counts a token for every two digits or punctuation
/// marks, and for every five letters of a word. Any other byte, and each letter of a run too long
/// to be a word, counts as one token.
fn estimate_tokens(text: &str) -> usize {
    let class = |byte: &u8| {
        (byte.is_ascii_digit(), byte.is_ascii_alphabetic(), byte.is_ascii_punctuation())
    };
    let runs = text.as_bytes().chunk_by(|a, b| class(a) == class(b));
    runs.map(|run| match run {
        [b' '] => 0,
        [b'0'..=b'9', ..] => run.len().div_ceil(2),
        [first, ..] if first.is_ascii_punctuation() => run.len().div_ceil(2),
        [first, ..] if first.is_ascii_alphabetic() && run.len() <= 16 => {
            run.len().div_ceil(5) + extra_breaks(run)
        }
        _ => run.len(),
    })
    .sum()
}

/// Counts where a tokenizer would split an unusual word: rare letters and runs of consonants.
fn extra_breaks(letters: &[u8]) -> usize {
    let is_among = |set: &[u8], letter: &u8| set.contains(&letter.to_ascii_lowercase());
    let clusters = letters
        .windows(3)
        .filter(|three| !three.iter().any(|letter| is_among(b"aeiouyhs", letter)));
    clusters.count() + letters.iter().filter(|letter| is_among(b"jqxz", letter)).count()
}

pub fn recognises(head: &str) -> bool {
    let is_title =
        |line: &str| line.starts_with("# ") && line.to_lowercase().contains("session index");
    head.lines().take(12).any(is_title)
}

/// The id and line number of each delta that an index mentions, whatever its layout.
pub fn references(index: &str) -> Vec<(DeltaId, Option<usize>)> {
    let mut found = Vec::new();
    for (number, line) in (1..).zip(index.lines()) {
        let words = line.split(|c: char| !c.is_ascii_digit() && c != '-');
        let ids = words.filter_map(|word| DeltaId::parse(word.trim_matches('-')));
        // A summary may hold anything that a person typed.
        let is_prose = ["**Quick Summary", "**Key Output", "**Topics", "**Load", "###"]
            .iter()
            .any(|label| line.starts_with(label));
        found.extend(ids.filter(|_| !is_prose).map(|id| (id, Some(number))));
    }
    found.dedup();
    found
}
