//! Compactions, and what each summary left out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::event::{Body, Event, Kind, ProjectId, Seq};
use crate::language::{Mentions, priority};
use crate::project::PlaceLookup;
use crate::recap::{Recap, load};
use crate::store::{Filter, Store, ThreadPosition};
use crate::util::{Result, Time, rfc3339, text};

/// One compaction, and what its summary left out.
/// The JSON field names are a stable interface.
#[derive(Serialize)]
pub struct Compacted {
    pub seq: Seq,
    /// The cycle that it began.
    pub cycle: u32,
    #[serde(serialize_with = "rfc3339")]
    pub time: Time,
    project: ProjectId,
    pub session_id: Option<String>,
    pub trigger: Option<String>,
    /// Since the session's previous compaction, or its first event.
    pub lasted_seconds: Option<i64>,
    /// `None`, like the two lists, if the log lacks the summary.
    pub summary_chars: Option<usize>,
    /// The user's sentences that the summary lacks, the likeliest constraints first.
    pub lost_sentences: Option<Vec<LostSentence>>,
    pub lost_files: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct LostSentence {
    seq: Seq,
    text: String,
}

impl Compacted {
    /// A line for each sentence and file that the summary lacks.
    pub fn losses(&self) -> impl Iterator<Item = String> {
        let sentences = self.lost_sentences.iter().flatten();
        let sentences = sentences.map(|lost| format!("\"{}\" #{}", lost.text, lost.seq));
        sentences.chain(self.lost_files.iter().flatten().cloned())
    }
}

/// Takes events of `Lane::Cycle`, oldest first. Each session is folded once, however many it has.
pub fn describe(store: &Store, compactions: &[Event]) -> Result<Vec<Compacted>> {
    let mut places = PlaceLookup::new(store);
    let mut described = Vec::new();
    let mut sessions: BTreeMap<&str, Vec<&Event>> = BTreeMap::new();
    for event in compactions {
        match &event.header.session_id {
            Some(session) => sessions.entry(session).or_default().push(event),
            None => described.push(compacted(store, &mut places, event, &Recap::default(), None)?),
        }
    }
    for (session, wanted) in sessions {
        let until = wanted.last().map(|last| last.header.time);
        let filter = Filter { lanes: load::LANES.to_vec(), until, ..Filter::session(session) };
        let (mut recap, mut first) = (Recap::default(), None);
        store.each(&filter, |event| {
            if wanted.iter().any(|each| each.seq == event.seq) {
                let began = recap.compactions.last().map(|previous| previous.time).or(first);
                described.push(compacted(store, &mut places, &event, &recap, began)?);
            }
            first.get_or_insert(event.header.time);
            recap.fold_in(&event);
            Ok(())
        })?;
    }
    described.sort_by_key(|each| (each.time, each.seq));
    Ok(described)
}

fn compacted(
    store: &Store,
    places: &mut PlaceLookup,
    event: &Event,
    recap: &Recap,
    began: Option<Time>,
) -> Result<Compacted> {
    let mut steps = vec![event.clone()];
    if let Some(point) = ThreadPosition::of(event) {
        // Find this compaction's request and summary, without passing a neighbouring compaction.
        let detected = Kind::CompactionDetected;
        steps.extend(store.after(point, &[Kind::CompactionSummarized, detected.clone()], 1)?);
        steps.extend(store.before(point, &[Kind::CompactionRequested, detected], 1)?);
        steps.retain(|step| step.kind != Kind::CompactionDetected || step.seq == event.seq);
    }
    let (mut trigger, mut summary) = (None, None);
    for body in steps.iter().filter_map(Event::body) {
        if let Body::CompactionRequested(step)
        | Body::CompactionDetected(step)
        | Body::CompactionSummarized(step) = body
        {
            (trigger, summary) = (trigger.or(step.trigger), summary.or(step.summary));
        }
    }
    let summary = summary.or(recap.fresh_summary.clone());
    let summary = summary.as_deref();
    let mentions = summary.map(Mentions::of);
    Ok(Compacted {
        seq: event.seq,
        cycle: event.cycle,
        time: event.header.time,
        project: places.project(event.place)?,
        session_id: event.header.session_id.clone(),
        trigger,
        lasted_seconds: began.map(|began| (event.header.time - began).num_seconds()),
        summary_chars: summary.map(|summary| summary.chars().count()),
        lost_sentences: mentions.as_ref().map(|summary| lost_sentences(recap, summary)),
        lost_files: mentions.as_ref().map(|summary| lost_files(recap, summary)),
    })
}

fn lost_sentences(recap: &Recap, summary: &Mentions) -> Vec<LostSentence> {
    let (mut lost, mut seen) = (Vec::new(), HashSet::new());
    for request in &recap.requests.all {
        for (sentence, weight) in request.sentence_texts() {
            if weight > priority::FILLER && seen.insert(sentence) && !summary.has(sentence) {
                let text = text::one_line(sentence, usize::MAX);
                lost.push((weight, LostSentence { seq: request.mark.seq, text }));
            }
        }
    }
    lost.sort_by_key(|(weight, _)| Reverse(*weight));
    lost.into_iter().map(|(_, sentence)| sentence).collect()
}

fn lost_files(recap: &Recap, summary: &Mentions) -> Vec<String> {
    let paths: Vec<_> = recap.files.all.iter().map(|file| file.path.as_str()).collect();
    paths.iter().filter(|path| !summary.has_file(path, &paths)).map(|&path| path.into()).collect()
}
