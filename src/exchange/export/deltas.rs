//! Writes sessions' deltas into a folder, with links that hold in both directions.

use std::collections::BTreeSet;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use super::folder::Folder;
use crate::event::PlaceId;
use crate::exchange::formats::SessionRecord;
use crate::exchange::formats::delta::{self, Delta, DeltaId};
use crate::recap::ProjectState;
use crate::store::Session;
use crate::util::error::{IoContext, Result};
use crate::util::files::{self, Care};
use crate::util::text_file;

const LINKS: usize = 5;
/// How many empty sessions in a row a continuation is followed through.
const LINEAGE_REACH: usize = 16;

/// Changes whenever the session gains an event of its own or a note, or a note of it is resolved.
/// `notes` tells of each whether it is.
fn stamp(session: &Session, notes: impl Iterator<Item = bool>) -> i64 {
    let Session { last, prompts, tool_calls, ended, .. } = session;
    let notes: String = notes.map(|is_resolved| if is_resolved { 'x' } else { 'o' }).collect();
    xxh3_64(format!("{last} {prompts} {tool_calls} {ended:?}{notes}").as_bytes()).cast_signed()
}

impl Folder<'_> {
    pub fn is_behind(&self, session: &Session, state: &ProjectState) -> Result<bool> {
        let notes = super::notes_of(state, session).map(|kept| state.resolution(kept).is_some());
        Ok(self.entries_of_target.stamp_of(&session.id)? != Some(stamp(session, notes)))
    }

    /// `sessions` are oldest first. Those that are not reached by `end` stay behind.
    pub fn write(
        &mut self,
        sessions: &[Session],
        places: &[PlaceId],
        end: Option<Instant>,
    ) -> Result<()> {
        let (context, store) = (self.exporter.context, self.exporter.store);
        let mut made: Vec<(Delta, String)> = Vec::new();
        let mut ids = BTreeSet::new();
        let mut neighbours = BTreeSet::new();
        super::each_record(context, store, sessions, places, |record| {
            let session = record.session;
            let mut delta = Delta::of(&record, self.name(session)?);
            self.link(&mut delta, &record, &ids)?;
            let earlier: Vec<_> = delta.builds_on.iter().map(|(id, _)| id.0).collect();
            neighbours.extend(
                self.entries_of_target
                    .set_links(delta.id.0, &earlier)?
                    .into_iter()
                    .chain(earlier)
                    .map(DeltaId),
            );
            let notes = record.notes.iter().map(|(_, resolution)| resolution.is_some());
            self.entries_of_target.put(
                delta.id.0,
                Some(&session.id),
                Some(stamp(session, notes)),
            )?;
            ids.insert(delta.id);
            made.push((delta, session.id.clone()));
            Ok(end.is_none_or(|end| Instant::now() < end))
        })?;
        for (mut delta, session) in made {
            delta.referenced_by = self.referrers(delta.id)?;
            let spared = self.outcome.spared.len();
            let was_written =
                self.put(&self.file(delta.id), &session, Some(&delta.write(&session)))?;
            self.outcome.written += usize::from(was_written);
            self.outcome.unchanged +=
                usize::from(!was_written && spared == self.outcome.spared.len());
        }
        neighbours.difference(&ids).try_for_each(|&id| self.mend_references(id))
    }

    /// Removes the delta of a session that has no prompt any more. Its id stays given.
    pub fn remove(&mut self, id: DeltaId, session: &str) -> Result<()> {
        self.entries_of_target.set_touches(id.0, 0, &[])?;
        self.entries_of_target.set_links(id.0, &[])?;
        if self.put(&self.file(id), session, None)? {
            self.entries_of_target.remove(id.0)
        } else {
            Ok(())
        }
    }

    /// A session builds on the one that it continues, and on the last to change each of its files.
    /// It names only deltas that are in this folder, or `coming`.
    fn link(
        &self,
        delta: &mut Delta,
        record: &SessionRecord,
        coming: &BTreeSet<DeltaId>,
    ) -> Result<()> {
        let own = delta.id;
        let exists = |id: &DeltaId| {
            *id != own && (coming.contains(id) || text_file::is_present(&self.file(*id)))
        };
        delta.continuation_of = self.continued(record.session)?.filter(exists);
        delta.builds_on.extend(
            delta.continuation_of.map(|id| (id, "the conversation that this one continues".into())),
        );
        // One folder can hold several projects, and each has its own README.md.
        let project = self
            .exporter
            .store
            .place(record.session.place)?
            .map(|known| known.project)
            .unwrap_or_default();
        let digest = |path: &str| xxh3_64(format!("{project}{path}").as_bytes()).cast_signed();
        let start = record.session.first.timestamp_micros();
        let mut touched: Vec<_> = record.recap.files.all.iter().collect();
        touched.sort_by_key(|touch| std::cmp::Reverse(touch.edits));
        for touch in &touched {
            if delta.builds_on.len() == LINKS {
                break;
            }
            let earlier =
                self.entries_of_target.last_touch(digest(&touch.path), start)?.map(DeltaId);
            let is_new = |id: &DeltaId| delta.builds_on.iter().all(|(known, _)| known != id);
            if let Some(id) = earlier.filter(is_new).filter(exists) {
                delta
                    .builds_on
                    .push((id, format!("the last session to change {}", record.line(&touch.path))));
            }
        }
        let paths: Vec<_> = touched.iter().map(|touch| digest(&touch.path)).collect();
        self.entries_of_target.set_touches(own.0, start, &paths)
    }

    fn continued(&self, session: &Session) -> Result<Option<DeltaId>> {
        let mut next = session.continues.clone();
        for _ in 0..LINEAGE_REACH {
            match next.map(|id| self.exporter.store.session(&id)).transpose()?.flatten() {
                Some(earlier) if earlier.prompts == 0 => next = earlier.continues,
                Some(earlier) => {
                    return Ok(self.entries_of_target.id_of(&earlier.id)?.map(DeltaId));
                }
                None => break,
            }
        }
        Ok(None)
    }

    fn referrers(&self, id: DeltaId) -> Result<Vec<DeltaId>> {
        Ok(self.entries_of_target.referrers(id.0)?.into_iter().map(DeltaId).collect())
    }

    /// Without rendering that session again, which may be a long one.
    fn mend_references(&self, id: DeltaId) -> Result<()> {
        let path = self.file(id);
        let old = text_file::read(&path).unwrap_or_default();
        let new = delta::with_references(&old, &self.referrers(id)?).filter(|new| *new != old);
        new.map_or(Ok(()), |new| files::replace(&path, new, Care::Export).cannot("write", &path))
    }
}
