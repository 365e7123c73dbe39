//! Updates hookctl's sessions in a session-ctx file, and leaves all else in it as it is.

use std::collections::{HashMap, HashSet};

use chrono::SubsecRound;

use super::{ExportOutcome, Exporter};
use crate::event::{self, PlaceId};
use crate::exchange::formats::ctx::{self, Ctx, CtxLayout, Tables};
use crate::exchange::ledger::ExportTarget;
use crate::recap::ProjectState;
use crate::store::Session;
use crate::util::{Care, Error, IoContext, Result, files, text_file, time};

/// A session-ctx file that is being updated in memory, until [`CtxFile::save`].
pub struct CtxFile<'a> {
    exporter: &'a Exporter<'a>,
    ctx: Ctx,
    /// For V2: the file's existing rows, which keep their indices.
    tables: Option<Tables>,
    /// The index in `ctx.sessions` of each session that hookctl wrote, by its seal's owner.
    positions: HashMap<String, usize>,
    must_save: bool,
    outcome: ExportOutcome,
}

impl<'a> CtxFile<'a> {
    pub fn open(
        exporter: &'a Exporter<'a>,
        target: &ExportTarget,
        version: CtxLayout,
    ) -> Result<Self> {
        let path = &target.path;
        let text = text_file::read_if_present(path)?.filter(|text| !text.trim().is_empty());
        let ctx = text.as_deref().map(|text| ctx::read(text).accept(path)).transpose()?;
        let ctx = ctx.unwrap_or(Ctx { version, ..Ctx::default() });
        if ctx.version != version {
            let error = Error::new(format!("it is {:?}, not {version:?}", ctx.version));
            return Err(error.in_file(path).hint("choose another name, or use `hookctl convert`"));
        }
        exporter.ledger.entries_of_target(target)?;
        let outcome = ExportOutcome { path: path.clone(), ..ExportOutcome::default() };
        Ok(Self { outcome, ..Self::new(exporter, ctx, text.as_deref()) })
    }

    /// `text` is what `ctx` was read from, if anything.
    pub fn new(exporter: &'a Exporter<'a>, ctx: Ctx, text: Option<&str>) -> Self {
        let sealed = ctx.sessions.iter().enumerate();
        Self {
            exporter,
            tables: (ctx.version == CtxLayout::V2)
                .then(|| text.map(Tables::parse).unwrap_or_default()),
            positions: sealed
                .filter_map(|(at, each)| Some((each.seal()?.owner().to_owned(), at)))
                .collect(),
            must_save: text.is_none(),
            ctx,
            outcome: ExportOutcome::default(),
        }
    }

    fn position(&self, session: &Session) -> Option<usize> {
        self.positions.get(&event::export_owner_id(&session.id)).copied()
    }

    fn written(&self, session: &Session) -> Option<&ctx::CtxSession> {
        self.ctx.sessions.get(self.position(session)?)
    }

    /// Whether hookctl has written this session into the file.
    pub fn holds(&self, session: &Session) -> bool {
        self.position(session).is_some()
    }

    /// All that the file says of a session.
    pub fn text_of(&self, session: &Session) -> String {
        let sessions = self.written(session).cloned().into_iter().collect();
        Ctx { sessions, ..Ctx::default() }.write(CtxLayout::V1)
    }

    /// Whether the session is missing from the file, or may have changed since it was written.
    pub fn is_behind(&self, session: &Session, state: &ProjectState) -> bool {
        let written = self.written(session);
        let mut changes = super::notes_of(state, session)
            .map(|kept| state.resolution(kept).map_or(kept.mark.time, |(mark, _)| mark.time));
        written.is_none_or(|written| written.end != Some(session.last.trunc_subsecs(0)))
            || changes.any(|time| Some(time) >= self.ctx.updated)
    }

    /// Adds or replaces these sessions. One that a person has edited is left alone.
    pub fn update(&mut self, sessions: &[Session], places: &[PlaceId]) -> Result<()> {
        let mut names: HashSet<_> =
            self.ctx.sessions.iter().map(|session| session.id.clone()).collect();
        super::each_record(self.exporter.context, self.exporter.store, sessions, places, |record| {
            let mut new = ctx::CtxSession::of(&record, self.ctx.version);
            let count = self.ctx.sessions.len();
            let at = self.position(record.session).unwrap_or(count);
            match self.ctx.sessions.get_mut(at) {
                Some(old) if !old.seal().is_some_and(|seal| seal.is_intact) => {
                    let path = self.outcome.path.display();
                    self.outcome.spared.push(format!("session {} of {path}", old.id));
                    return Ok(true);
                }
                Some(old) => {
                    new.id.clone_from(&old.id);
                    if *old == new {
                        self.outcome.unchanged += 1;
                        return Ok(true);
                    }
                    old.clone_from(&new);
                }
                None => {
                    let mut ids = (count + 1..).map(|number| format!("s{number}"));
                    new.id = ids.find(|id| names.insert(id.clone())).unwrap_or_default();
                    self.ctx.sessions.push(new.clone());
                }
            }
            self.tables.iter_mut().for_each(|tables| tables.put(at, &new));
            self.outcome.written += 1;
            self.must_save = true;
            Ok(true)
        })
    }

    /// Erases the chosen strings that no session uses. V2 only appends rows, so it still holds the
    /// text of earlier versions of a session.
    pub fn erase_unused(&mut self, is_chosen: impl Fn(&str) -> bool) {
        if let Some(tables) = &mut self.tables {
            self.must_save |= tables.erase_unused(&self.ctx, is_chosen);
        }
    }

    /// Renders the file. `project` is used only if the file names no project yet.
    pub fn into_text(mut self, project: &str) -> String {
        let now = time::now().trunc_subsecs(0);
        if self.ctx.project.is_empty() {
            self.ctx.project = self.exporter.context.redactor.text(project).into_owned();
        }
        let first_start = self.ctx.sessions.first().and_then(|first| first.start);
        self.ctx.created = self.ctx.created.or(first_start).or(Some(now));
        self.ctx.updated = Some(now);
        self.tables.map_or_else(|| self.ctx.write(CtxLayout::V1), |tables| tables.write(&self.ctx))
    }

    pub fn save(mut self, project: &str) -> Result<ExportOutcome> {
        // The user may have added a redaction pattern since the unused rows were written.
        let redactor = &self.exporter.context.redactor;
        self.erase_unused(|text| redactor.text(text) != text);
        let outcome = std::mem::take(&mut self.outcome);
        if self.must_save {
            // Write durably, since the file may hold sessions that exist nowhere else.
            let path = &outcome.path;
            files::replace(path, self.into_text(project), Care::Durable).cannot("write", path)?;
        }
        Ok(outcome)
    }
}
