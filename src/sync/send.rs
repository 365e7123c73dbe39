//! Sends the events that the remote lacks, as one commit.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::remote::{Branch, CommitBuilder, Key, MANIFEST, Manifest, Push, segment};
use super::{SyncJob, left_out};
use crate::event::{Event, Kind, PlaceId, ProjectId, Seq};
use crate::exchange::log_export::LineWriter;
use crate::util::{Result, Time, time};

/// What a sync is about to send, for showing to the user.
pub struct SendPlan {
    pub remote: String,
    pub is_encrypted: bool,
    /// The file that a new key is to be written to.
    pub new_key: Option<std::path::PathBuf>,
    /// Each project's folder, and how many of its events will be sent.
    pub projects: Vec<(String, u64)>,
    /// The folders of the projects that are excluded from sync.
    pub left_out: Vec<String>,
}

/// Selects the events to send: those up to `last` that are neither in `Progress::settled` nor from
/// a place in `left_out`.
struct Outgoing {
    last: Seq,
    left_out: HashSet<PlaceId>,
}

impl SyncJob<'_> {
    pub(super) fn send(&mut self, branch: &Branch) -> Result<Push> {
        // Read `last` first, so that the place of every event to send is checked for exclusion.
        let last = self.store.last_seq()?;
        let left_out = left_out::find(self.context, self.store)?.places;
        let outgoing = Outgoing { last, left_out };
        if self.request.dry_run || !self.is_announced {
            let plan = self.plan(&outgoing)?;
            self.request.progress.suspend(|| (self.request.announce)(&plan))?;
        }
        if self.request.dry_run {
            return Ok(Push::Accepted);
        }
        if self.key.is_none() {
            self.key = self.state.key.as_deref().map(Key::create).transpose()?;
        }
        if !std::mem::replace(&mut self.is_announced, true) {
            self.state.progress.tip.iter().try_for_each(|tip| branch.save_outline(tip))?;
            self.save()?;
        }
        self.push(branch, &outgoing)
    }

    fn push(&mut self, branch: &Branch, outgoing: &Outgoing) -> Result<Push> {
        let manifest = Manifest::new(self.key.as_ref());
        let (machine, parent) = (self.context.machine()?, self.state.progress.tip.as_deref());
        let mut commit = CommitBuilder::new(branch, parent, &machine, time::now());
        if parent.is_none() {
            commit.add(MANIFEST, (serde_json::to_string_pretty(&manifest)? + "\n").as_bytes())?;
        }
        let mut latest = self.state.progress.latest_segment;
        let mut close = |lines: &mut Vec<u8>| {
            latest = time::now().timestamp_micros().max(latest.saturating_add(1));
            let time = Time::from_timestamp_micros(latest).unwrap_or_else(time::now);
            let (path, bytes) = segment::encode(lines, &machine, time, self.key.as_ref())?;
            lines.clear();
            commit.add(&path, &bytes)
        };
        let mut writer = LineWriter::new(self.context, self.store);
        let (mut lines, mut sent) = (Vec::new(), 0);
        let held = self.each_outgoing(outgoing, |event| {
            writer.write(&mut lines, event)?;
            sent += 1;
            self.request.progress.inc(1);
            if lines.len() < segment::FULL_BYTES { Ok(()) } else { close(&mut lines) }
        })?;
        if !lines.is_empty() {
            close(&mut lines)?;
        }
        if let Some(commit) = commit.finish()? {
            if let Push::Rejected(error) = self.request.progress.suspend(|| branch.push(&commit))? {
                return Ok(Push::Rejected(error));
            }
            branch.save_outline(&commit)?;
            self.state.progress.tip = Some(commit);
            self.state.progress.latest_segment = latest;
            self.state.progress.manifest.get_or_insert(manifest);
        }
        self.report.sent = sent;
        self.state.progress.settled.insert(1..=outgoing.last);
        self.state.progress.held.extend(held);
        self.save().map(|()| Push::Accepted)
    }

    /// Visits each event to send. Returns the excluded places whose events were skipped.
    fn each_outgoing(
        &self,
        outgoing: &Outgoing,
        mut visit: impl FnMut(Event) -> Result<()>,
    ) -> Result<BTreeSet<PlaceId>> {
        let mut held = BTreeSet::new();
        for gap in self.state.progress.settled.gaps(outgoing.last) {
            self.store.each_in(gap, |event| match event.kind {
                // Always sent. It holds no text, and other machines may have received the project
                // before it was excluded.
                Kind::TextForgotten => visit(event),
                // Never sent, because pruning affects only this store.
                Kind::OutputPruned => Ok(()),
                _ if outgoing.left_out.contains(&event.place) => {
                    held.insert(event.place);
                    Ok(())
                }
                _ => visit(event),
            })?;
        }
        Ok(held)
    }

    fn plan(&self, outgoing: &Outgoing) -> Result<SendPlan> {
        let mut counts = BTreeMap::<PlaceId, u64>::new();
        self.each_outgoing(outgoing, |event| {
            *counts.entry(event.place).or_default() += 1;
            Ok(())
        })?;
        let (mut known, machine) = (self.store.all_places()?, self.context.machine()?);
        // Name each project by its shortest folder, preferring those on this machine.
        known.sort_by_key(|place| (place.evidence.machine != machine, place.evidence.path.len()));
        let mut projects = BTreeMap::<ProjectId, (bool, String, u64)>::new();
        for place in known.into_iter().filter(|place| !place.evidence.path.is_empty()) {
            let first = (outgoing.left_out.contains(&place.id), place.evidence.path, 0);
            projects.entry(place.project).or_insert(first).2 += counts.get(&place.id).unwrap_or(&0);
        }
        let mut projects: Vec<_> = projects.into_values().collect();
        projects.sort();
        let (staying, leaving): (Vec<_>, Vec<_>) = projects.into_iter().partition(|each| each.0);
        let leaving = leaving.into_iter().map(|(_, folder, events)| (folder, events));
        Ok(SendPlan {
            remote: self.state.remote.to_string(),
            is_encrypted: self.state.key.is_some(),
            new_key: self.state.key.clone().filter(|_| self.key.is_none()),
            projects: leaving.filter(|(_, events)| *events > 0).collect(),
            left_out: staying.into_iter().map(|(_, folder, _)| folder).collect(),
        })
    }
}
