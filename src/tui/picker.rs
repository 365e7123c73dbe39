//! What the picker shows. It reads only the newest rows and one conversation, so it opens as fast
//! on thousands of sessions as on ten.

use ratatui::widgets::ListState;

use crate::event::Seq;
use crate::inspect::conversation::{self, Entry};
use crate::inspect::sessions::{Candidate, candidates, is_live};
use crate::project::{Context, PlaceLookup};
use crate::recap::title;
use crate::search::{self, Query};
use crate::store::{Filter, Session, Store};
use crate::util::{Result, text};

/// More than a screen holds. Moving past the last row reads as many again.
const FIRST_ROWS: usize = 60;
/// The conversation of a longer session is shown from this many events before its end.
const PREVIEW_EVENTS: usize = 3000;
const SNIPPET_LIMIT: usize = 120;
/// Stands on both sides of a match in a snippet. Printable text never has it.
pub const MATCH_MARK: &str = "\u{1}";

pub struct Picker<'a> {
    context: &'a Context,
    store: &'a Store,
    pub(super) is_all: bool,
    /// The sessions on offer in this project, and in all.
    filters: [Filter; 2],
    limit: usize,
    /// The query or the scope has changed since the rows were read.
    is_stale: bool,
    has_searched: bool,
    /// The row that `conversation` belongs to: its session and its match.
    previewed: Option<(String, Option<Seq>)>,
    pub(super) query: String,
    pub(super) rows: Vec<Row>,
    pub(super) list: ListState,
    pub(super) conversation: Vec<Entry>,
    /// How many rows the user has scrolled the conversation down from where it opened.
    pub(super) scrolled: isize,
}

pub(super) struct Row {
    pub session: Session,
    pub title: String,
    pub folder: String,
    pub is_live: bool,
    /// The event that matches the query best, and its snippet.
    pub found: Option<(Seq, String)>,
}

impl<'a> Picker<'a> {
    /// `filters` are for this project, and for all. `is_all` says which to begin with.
    pub fn new(
        context: &'a Context,
        store: &'a Store,
        is_all: bool,
        filters: [Filter; 2],
        query: &str,
    ) -> Self {
        Self {
            context,
            store,
            is_all,
            filters,
            limit: FIRST_ROWS,
            is_stale: true,
            has_searched: false,
            previewed: None,
            query: text::one_line(query, usize::MAX),
            rows: Vec::new(),
            list: ListState::default(),
            conversation: Vec::new(),
            scrolled: 0,
        }
    }

    pub(super) fn is_first_search_due(&self) -> bool {
        self.is_stale && !self.has_searched && !self.query.trim().is_empty()
    }

    pub(super) fn selected(&self) -> Option<&Row> {
        self.rows.get(self.list.selected()?)
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut String)) {
        change(&mut self.query);
        self.is_stale = true;
    }

    pub(super) fn switch_scope(&mut self) {
        self.is_all ^= true;
        self.is_stale = true;
    }

    pub(super) fn step(&mut self, rows: isize) -> Result<()> {
        self.read_rows_if_stale()?;
        let wanted = self.list.selected().unwrap_or(0).saturating_add_signed(rows);
        if wanted >= self.limit {
            self.limit *= 2;
            self.read_rows()?;
        }
        self.list.select(Some(wanted.min(self.rows.len().saturating_sub(1))));
        Ok(())
    }

    /// Brings the rows and the conversation up to date with what was typed and selected.
    pub(super) fn refresh(&mut self) -> Result<()> {
        self.read_rows_if_stale()?;
        let key = |row: &Row| (row.session.id.clone(), row.found.as_ref().map(|found| found.0));
        let wanted = self.selected().map(key);
        if wanted != self.previewed {
            self.conversation = match &wanted {
                Some((id, found)) => {
                    let limit = found.is_none().then_some(PREVIEW_EVENTS);
                    conversation::entries(self.context, self.store, id, limit)?
                }
                None => Vec::new(),
            };
            (self.previewed, self.scrolled) = (wanted, 0);
        }
        Ok(())
    }

    fn read_rows_if_stale(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_stale) {
            self.limit = FIRST_ROWS;
            self.list = ListState::default().with_selected(Some(0));
            self.read_rows()?;
        }
        Ok(())
    }

    fn read_rows(&mut self) -> Result<()> {
        let query = (!self.query.trim().is_empty()).then(|| Query::partial(&self.query));
        self.has_searched |= query.is_some();
        let filter = &self.filters[usize::from(self.is_all)];
        let mut places = PlaceLookup::new(self.store);
        let row = |Candidate { session, found }| {
            let found = found.zip(query.as_ref()).map(|(event, query)| {
                let snippet = search::snippet(&event, query, SNIPPET_LIMIT);
                (event.seq, snippet.marked(MATCH_MARK, MATCH_MARK))
            });
            Ok(Row {
                title: title::of(self.store, &session)?,
                folder: text::one_line(&places.name(session.place)?, 40),
                is_live: is_live(self.context, self.store, &session)?,
                found,
                session,
            })
        };
        let found = candidates(self.context, self.store, filter, query.as_ref(), self.limit)?;
        self.rows = found.into_iter().map(row).collect::<Result<_>>()?;
        Ok(())
    }
}
