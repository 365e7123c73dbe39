//! Handoff files, in which older versions of the ginko tool summed up a session for the next one.

use chrono::{DateTime, Utc};

use super::markdown::{Block, BlockKind, Markdown, line};
use super::project::DocumentReader;

const FOLDER: &str = ".ginko/sessions";
const MAX_USERS: usize = 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct HandoffFile {
    /// Empty when it was parsed from text.
    pub file: String,
    pub time: Option<DateTime<Utc>>,
    pub completed: Vec<String>,
    pub in_progress: Vec<String>,
    pub next: Vec<String>,
}

/// The newest handoff of any user. Each user has a folder.
pub fn latest(project: &mut DocumentReader) -> Option<HandoffFile> {
    let users = project.list(FOLDER).into_iter().take(MAX_USERS);
    let of_user = |user: String| {
        load(project, format!("{FOLDER}/{user}/current.md")).or_else(|| {
            let archive = format!("{FOLDER}/{user}/archive");
            let is_handoff = |name: &String| name.contains("-handoff") && name.ends_with(".md");
            let name = project.list(&archive).into_iter().rfind(is_handoff)?;
            load(project, format!("{archive}/{name}"))
        })
    };
    users.filter_map(of_user).max_by_key(|handoff| handoff.time)
}

fn load(project: &mut DocumentReader, file: String) -> Option<HandoffFile> {
    let handoff = HandoffFile::parse(&project.read(&file)?);
    (!handoff.is_empty()).then_some(HandoffFile { file, ..handoff })
}

impl HandoffFile {
    pub fn parse(text: &str) -> Self {
        let document = Markdown::parse(text);
        let time =
            ["timestamp", "created"].iter().find_map(|key| document.front(key)?.parse().ok());
        let done = ["completed", "key achievements", "session achievements", "achievements"];
        let mut next = items(&document, &["next steps", "next session"]);
        if next.is_empty() {
            next = items(&document, &["context for next session"]);
        }
        Self {
            file: String::new(),
            time,
            completed: items(&document, &done),
            in_progress: items(&document, &["in progress"]),
            next,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.completed.is_empty() && self.in_progress.is_empty() && self.next.is_empty()
    }
}

/// What is listed under the headings that begin with one of these titles.
fn items(document: &Markdown, titles: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    let mut covered = 0;
    for (at, block) in document.blocks.iter().enumerate() {
        let is_candidate = at >= covered && block.kind != BlockKind::Heading(1);
        let Some(title) = block.title().filter(|_| is_candidate) else { continue };
        if titles.iter().any(|wanted| title.to_lowercase().starts_with(wanted)) {
            let body = document.under(at);
            covered = at + 1 + body.len();
            // "Next Session: Deploy" names the first thing to do.
            found.extend(title.split_once(": ").map(|(_, action)| line(action)));
            found.extend(entries(body));
        }
    }
    found
}

/// A section's subheadings and the bullets before them; its paragraphs if it has neither.
fn entries(body: &[Block]) -> Vec<String> {
    let level = |block: &Block| match block.kind {
        BlockKind::Heading(level) => Some(level),
        _ => None,
    };
    let top = body.iter().filter_map(level).min().map(BlockKind::Heading);
    let intro = body.iter().take_while(|block| level(block).is_none());
    let bullets = intro.filter(|block| block.kind == BlockKind::Item(1));
    let mut chosen: Vec<_> =
        bullets.chain(body.iter().filter(|block| Some(block.kind) == top)).collect();
    if chosen.is_empty() {
        chosen = body.iter().collect();
    }
    chosen.into_iter().map(entry).filter(|entry| !entry.is_empty()).collect()
}

/// A block's text without its checkbox or list number.
fn entry(block: &Block) -> String {
    let text = block.checkbox().map_or(block.text.as_str(), |(_, text)| text);
    let numbered = text.split_once(". ").filter(|(number, _)| number.parse::<u32>().is_ok());
    line(numbered.map_or(text, |(_, text)| text).trim_end().trim_end_matches(':'))
}
