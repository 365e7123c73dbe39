//! Imports Codex's rollouts, with the parser that hooks use on their tails.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::matching;
use super::merge::Merge;
use super::pairing::MatchKey;
use super::places::TranscriptPlaces;
use crate::event::Seq;
use crate::host::codex::rollout;
use crate::host::{EventQueue, Host, Opening, ReadFrom, TimedEvent};
use crate::import::ImportFormat;
use crate::record::Importer;
use crate::util::lines::Lines;
use crate::util::{IoContext, Result};

/// A line is parsed whole. A longer one is skipped.
const MAX_LINE_BYTES: usize = 1 << 30;

pub const FORMAT: ImportFormat = ImportFormat {
    name: "rollout",
    recognises: |source| rollout::recognises(&source.text),
    import,
};

enum Found {
    Event(Box<TimedEvent>),
    BrokenLine(u64, String),
}

fn import(importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    let size = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
    importer.progress.inc_length(paths.iter().map(size).sum());
    let mut places = TranscriptPlaces::new(importer.context.machine()?);
    // A name begins with its time, so a session comes before its forks and subagents.
    let mut paths = paths.to_vec();
    paths.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
    for path in &paths {
        let mut merges = HashMap::new();
        let read = read(path, |found| match found {
            Found::BrokenLine(number, cause) => {
                importer.tally.broken(path, number, cause);
                Ok(())
            }
            Found::Event(timed) => {
                let merge = match merges.entry(timed.host_event.session_id.clone()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let merge = merge_with_hooks(importer, path, new.key())?;
                        new.insert(merge)
                    }
                };
                merge.add(importer, &mut places, *timed)
            }
        })?;
        if let Err(error) = read.cannot("read", path) {
            importer.tally.failed(error);
        }
        importer.progress.inc(size(path));
    }
    Ok(())
}

/// Visits a rollout's events. The inner error is the file's, and the outer one the visitor's.
fn read(path: &Path, mut visit: impl FnMut(Found) -> Result<()>) -> Result<std::io::Result<()>> {
    let lines = match File::open(path) {
        Ok(file) => Lines::new(BufReader::new(file), MAX_LINE_BYTES),
        Err(error) => return Ok(Err(error)),
    };
    // The file's first row names its session. The file's name serves if that row is broken.
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let session = rollout::thread_of(path).unwrap_or(&stem);
    let opening =
        Opening { path, session, folder: "", forked_at: None, from: ReadFrom::Start(&[]) };
    let mut parser = (Host::Codex.spec().transcripts.parser)(opening);
    let mut events = EventQueue::new();
    for line in lines {
        let (number, text) = match line {
            Ok(line) => line,
            Err(error) => return Ok(Err(error)),
        };
        let text = text.ok_or_else(|| "it is longer than 1 GiB".to_owned());
        if let Err(cause) = text.and_then(|text| parser.read(text.as_bytes(), &mut events)) {
            visit(Found::BrokenLine(number, cause))?;
        }
        events.drain(..).try_for_each(|timed| visit(Found::Event(timed.into())))?;
    }
    parser.finish(&mut events);
    events.drain(..).try_for_each(|timed| visit(Found::Event(timed.into()))).map(Ok)
}

/// Relates the rollout's events of one session to what hooks have recorded of it.
fn merge_with_hooks(importer: &Importer, path: &Path, session: &str) -> Result<Merge> {
    let (store, redactor) = (importer.store, &importer.context.redactor);
    if !store.session(session)?.is_some_and(|known| known.hooked) {
        return Ok(Merge::default());
    }
    let recorded = matching::from_hooks(store.without_keyed_calls(session, 0..=Seq::MAX)?);
    let recorded: Vec<_> =
        recorded.iter().map(|event| MatchKey::recorded(event, redactor)).collect();
    let (mut written, mut ids) = (Vec::new(), HashSet::new());
    // A file that cannot be read is reported by the reading that imports it.
    let _ = read(path, |found| {
        if let Found::Event(timed) = found
            && ids.insert(timed.id())
        {
            written.push(MatchKey::written(&timed, redactor));
        }
        Ok(())
    })?;
    Merge::find(store, &recorded, written)
}
