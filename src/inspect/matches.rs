//! Search results as text, grouped by session and turn.

use super::report::stamp;
use crate::config::Paths;
use crate::event::{Event, Seq};
use crate::project::PlaceLookup;
use crate::recap::{EventRef, title, turn};
use crate::search::{self, Hit, Hits, Query};
use crate::store::{Store, Withdrawn};
use crate::util::{Result, text};

/// Only this many of the best sessions point to later work. Further down it would be noise.
const SESSIONS_WITH_LATER: usize = 3;
const TITLE_LIMIT: usize = 100;
const MIN_SNIPPET: usize = 20;

/// What to put before and after a piece of text, to set it off.
#[derive(Default)]
pub struct Marks(pub String, pub String);

pub struct MatchList<'a> {
    pub paths: &'a Paths,
    pub store: &'a Store,
    pub query: &'a Query,
    pub hits: &'a Hits,
    /// Whether to name each session's folder.
    pub with_folder: bool,
    /// The most graphemes in a line.
    pub width: usize,
    pub title_marks: Marks,
    pub match_marks: Marks,
}

impl MatchList<'_> {
    /// Lists some of the hits. Sessions, and the turns in each, are in the order of their best hit.
    pub fn text(&self, shown: &[Hit]) -> Result<String> {
        let mut places = PlaceLookup::new(self.store);
        let withdrawn = self.store.withdrawn()?;
        let mut blocks = Vec::new();
        let events: Vec<_> = shown.iter().map(|hit| &hit.event).collect();
        let hits = search::prompts_of(self.paths, self.store, &events)?.into_iter().zip(shown);
        for (_, own) in grouped(hits.map(|each| (&each.1.event.header.session_id, each))) {
            let (_, best) = own[0];
            let folder = self.with_folder.then(|| places.name(best.event.place)).transpose()?;
            let Marks(open, close) = &self.title_marks;
            let heading = self.session(&best.event, folder.as_deref())?;
            let mut lines = vec![format!("{open}{}{close}", text::shorten(&heading, self.width))];
            self.add_turns(&own, &withdrawn, &mut lines)?;
            if blocks.len() < SESSIONS_WITH_LATER {
                for later in self.hits.later_than(best, &withdrawn) {
                    let (when, session) = (stamp(EventRef::of(later)), self.session(later, None)?);
                    let line = format!("  Came up again {when} in {session}");
                    lines.push(text::shorten(&line, self.width).into_owned());
                }
            }
            blocks.push(lines.join("\n"));
        }
        Ok(blocks.join("\n\n"))
    }

    /// An event's session on one line: its id, folder, branch and title.
    fn session(&self, event: &Event, folder: Option<&str>) -> Result<String> {
        let id = event.header.session_id.as_deref();
        let session = id.map(|id| self.store.session(id)).transpose()?.flatten();
        let title = session.as_ref().map(|session| title::of(self.store, session)).transpose()?;
        let branch = session.as_ref().and_then(|session| session.branch());
        let parts = [
            Some(id.map_or("Outside any session".into(), text::short_id)),
            folder.map(Into::into),
            branch.map(|branch| format!("[{branch}]")),
            title.filter(|title| !title.is_empty()),
        ];
        let parts = parts.iter().flatten().map(|part| text::one_line(part, TITLE_LIMIT));
        Ok(parts.collect::<Vec<_>>().join("  "))
    }

    /// Lists one session's hits, each given with the prompt of its turn.
    fn add_turns(
        &self,
        hits: &[(Option<Seq>, &Hit)],
        withdrawn: &Withdrawn,
        lines: &mut Vec<String>,
    ) -> Result<()> {
        for (prompt, mut turn) in grouped(hits.iter().map(|(prompt, hit)| (*prompt, &hit.event))) {
            turn.sort_by_key(|event| EventRef::of(event));
            let first = turn[0];
            let mut heading = format!("  {}", text::local_time(first.header.time));
            if withdrawn.covers(first) {
                heading += "  (taken back)";
            }
            // A prompt that is a hit itself has its own line below.
            if let Some(prompt) = prompt.filter(|prompt| *prompt != first.seq)
                && let Some(prompt) = self.store.event(prompt)?
            {
                let said = turn::said(&prompt);
                let asked = text::one_line(&title::of_request(&said).unwrap_or(said), TITLE_LIMIT);
                heading = format!("{heading}  after #{} \"{asked}\"", prompt.seq);
            }
            lines.push(text::shorten(&heading, self.width).into_owned());
            lines.extend(turn.iter().map(|event| self.line(event)));
        }
        Ok(())
    }

    fn line(&self, event: &Event) -> String {
        let thread = if event.is_main_thread() { "" } else { " (subagent)" };
        let label =
            format!("    #{} {}{thread}: ", event.seq, text::one_line(event.kind.name(), 40));
        let room = self.width.saturating_sub(label.len()).max(MIN_SNIPPET);
        let Marks(open, close) = &self.match_marks;
        label + &search::snippet(event, self.query, room).marked(open, close)
    }
}

/// Groups items by key, in the order in which the keys first occur.
fn grouped<K: PartialEq, T>(items: impl IntoIterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in items {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}
