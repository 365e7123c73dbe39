//! Writes sessions' deltas into a folder, and keeps `builds_on` and `referenced_by` consistent.

use std::collections::BTreeSet;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use super::folder::Folder;
use crate::event::PlaceId;
use crate::exchange::formats::SessionRecord;
use crate::exchange::formats::delta::{self, Delta, DeltaId};
use crate::recap::ProjectState;
use crate::store::Session;
use crate::util::{Care, IoContext, Result, files, text_file};

const MAX_LINKS: usize = 5;
/// How many sessions without a prompt are skipped when looking for the one that was continued.
const MAX_LINEAGE_LOOKBACK: usize = 16;

/// A hash that changes whenever the session gains an event or a note, or one of its notes is
/// resolved. `notes` says for each note whether it is resolved.
fn stamp(session: &Session, notes: impl Iterator<Item = bool>) -> i64 {
    let Session { last, prompts, tool_calls, ended, .. } = session;
    let notes: String = notes.map(|is_resolved| if is_resolved { 'x' } else { 'o' }).collect();
    xxh3_64(format!("{last} {prompts} {tool_calls} {ended:?}{notes}").as_bytes()).cast_signed()
}

impl Folder<'_> {
    /// Whether the session has changed since its delta was written.
    pub fn is_behind(&self, session: &Session, state: &ProjectState) -> Result<bool> {
        let notes = super::notes_of(state, session).map(|kept| state.resolution(kept).is_some());
        Ok(self.entries.stamp_of(&session.id)? != Some(stamp(session, notes)))
    }

    /// Writes the deltas of `sessions`, which are oldest first. Those not reached by the deadline
    /// are left for a later export.
    pub fn write(
        &mut self,
        sessions: &[Session],
        places: &[PlaceId],
        deadline: Option<Instant>,
    ) -> Result<()> {
        let (context, store) = (self.exporter.context, self.exporter.store);
        let mut made: Vec<(Delta, String)> = Vec::new();
        let mut ids = BTreeSet::new();
        let mut neighbours = BTreeSet::new();
        super::each_record(context, store, sessions, places, |record| {
            let session = record.session;
            let mut delta = Delta::of(&record, self.assign_id(session)?);
            self.link(&mut delta, &record, &ids)?;
            let earlier: Vec<_> = delta.builds_on.iter().map(|(id, _)| id.0).collect();
            let old_links = self.entries.set_links(delta.id.0, &earlier)?;
            neighbours.extend(old_links.into_iter().chain(earlier).map(DeltaId));
            let notes = record.notes.iter().map(|(_, resolution)| resolution.is_some());
            self.entries.put(delta.id.0, Some(&session.id), Some(stamp(session, notes)))?;
            ids.insert(delta.id);
            made.push((delta, session.id.clone()));
            Ok(deadline.is_none_or(|deadline| Instant::now() < deadline))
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
        neighbours.difference(&ids).try_for_each(|&id| self.update_references(id))
    }

    /// Removes the delta of a session that no longer has a prompt. The session keeps its id.
    pub fn remove(&mut self, id: DeltaId, session: &str) -> Result<()> {
        self.entries.set_touches(id.0, 0, &[])?;
        self.entries.set_links(id.0, &[])?;
        if self.put(&self.file(id), session, None)? {
            self.entries.remove(id.0)?;
        }
        Ok(())
    }

    /// Fills in the links: a session builds on the one that it continues, and on the last session
    /// to change each of its files. Only deltas that are in this folder or in `pending` are linked.
    fn link(
        &self,
        delta: &mut Delta,
        record: &SessionRecord,
        pending: &BTreeSet<DeltaId>,
    ) -> Result<()> {
        let own = delta.id;
        let exists = |id: &DeltaId| {
            *id != own && (pending.contains(id) || text_file::is_present(&self.file(*id)))
        };
        delta.continuation_of = self.continued(record.session)?.filter(exists);
        if let Some(id) = delta.continuation_of {
            delta.builds_on.push((id, "the conversation that this one continues".into()));
        }
        // One folder can hold several projects, and each has its own README.md.
        let place = self.exporter.store.place(record.session.place)?;
        let project = place.map(|known| known.project).unwrap_or_default();
        let digest = |path: &str| xxh3_64(format!("{project}{path}").as_bytes()).cast_signed();
        let start = record.session.first.timestamp_micros();
        let mut touched: Vec<_> = record.recap.files.all.iter().collect();
        touched.sort_by_key(|touch| std::cmp::Reverse(touch.edits));
        for touch in &touched {
            if delta.builds_on.len() == MAX_LINKS {
                break;
            }
            let earlier = self.entries.last_touch(digest(&touch.path), start)?.map(DeltaId);
            let is_new = |id: &DeltaId| delta.builds_on.iter().all(|(known, _)| known != id);
            if let Some(id) = earlier.filter(is_new).filter(exists) {
                let reason = format!("the last session to change {}", record.line(&touch.path));
                delta.builds_on.push((id, reason));
            }
        }
        let paths: Vec<_> = touched.iter().map(|touch| digest(&touch.path)).collect();
        self.entries.set_touches(own.0, start, &paths)
    }

    fn continued(&self, session: &Session) -> Result<Option<DeltaId>> {
        let mut next = session.continues.clone();
        for _ in 0..MAX_LINEAGE_LOOKBACK {
            match self.exporter.session(next.as_deref())? {
                Some(earlier) if earlier.prompts == 0 => next = earlier.continues,
                Some(earlier) => {
                    return Ok(self.entries.id_of(&earlier.id)?.map(DeltaId));
                }
                None => break,
            }
        }
        Ok(None)
    }

    fn referrers(&self, id: DeltaId) -> Result<Vec<DeltaId>> {
        Ok(self.entries.referrers(id.0)?.into_iter().map(DeltaId).collect())
    }

    /// Rewrites only `referenced_by` in a delta, since rendering its session again could be slow.
    fn update_references(&self, id: DeltaId) -> Result<()> {
        let path = self.file(id);
        let old = text_file::read(&path).unwrap_or_default();
        let new = delta::with_references(&old, &self.referrers(id)?).filter(|new| *new != old);
        new.map_or(Ok(()), |new| files::replace(&path, new, Care::Export).cannot("write", &path))
    }
}
