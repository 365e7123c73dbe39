//! Imports MACF's event logs into the current project.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::ImportFormat;
use crate::exchange::formats::macf::{self, MacfLog};
use crate::project::CurrentProject;
use crate::record::Importer;
use crate::util::{IoContext, Result};

pub const FORMAT: ImportFormat =
    ImportFormat { name: "MACF log", recognises: |source| macf::recognises(&source.text), import };

fn import(importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    let here = CurrentProject::current(importer.context, importer.store)?;
    for path in paths {
        match File::open(path).cannot("read", path) {
            Ok(file) => import_log(importer, &here, path, file)?,
            Err(error) => importer.tally.failed(error),
        }
    }
    Ok(())
}

fn import_log(
    importer: &mut Importer,
    here: &CurrentProject,
    path: &Path,
    file: File,
) -> Result<()> {
    importer.progress.inc_length(file.metadata().map_or(0, |file| file.len()));
    let source = BufReader::new(importer.progress.wrap_read(file));
    let mut log = MacfLog::default();
    // For each session, whether the log has it from a source other than MACF.
    let mut recorded = HashMap::new();
    for next in macf::lines(source) {
        let (number, reading) = next.cannot("read", path)?;
        if let Some(error) = reading.first_error() {
            importer.tally.broken(path, number, error.cause());
            continue;
        }
        let line = reading.value;
        let session = log.session_of(&line);
        let is_recorded = match &session {
            Some(id) if !recorded.contains_key(id) => {
                let is_known =
                    importer.store.session(id)?.is_some_and(|known| known.host != macf::FORMAT);
                *recorded.entry(id.clone()).or_insert(is_known)
            }
            other => other.as_ref().is_some_and(|id| recorded.get(id) == Some(&true)),
        };
        importer.add(log.draft(line, session.as_deref(), is_recorded, &here.location.place)?)?;
    }
    Ok(())
}
