//! Takes in files of any format that hookctl reads, telling them apart by their content.

mod events;
mod histories;
mod macf;
mod source;
mod transcripts;

use std::path::PathBuf;

use crate::exchange::InputPath;
use crate::record::Importer;
use crate::upkeep::forget;
use crate::util::error::Result;

/// One kind of file, or of folder.
pub struct ImportFormat {
    /// What one is called in messages, such as "transcript".
    pub name: &'static str,
    /// A folder that no format recognises is searched for what they do.
    pub recognises: fn(&InputPath) -> bool,
    /// Gets all of its paths at once, and so chooses their order. It returns only the errors that
    /// should end the import; a bad file goes to [`Tally::failed`], a bad line to [`Tally::broken`].
    pub import: fn(&mut Importer, &[PathBuf]) -> Result<()>,
}

/// The first to recognise a source gets it. They are imported in this order too.
const FORMATS: &[ImportFormat] = &[
    events::FORMAT,
    transcripts::FORMAT,
    macf::FORMAT,
    histories::DELTAS,
    histories::SESSION_CTX,
    histories::GINKO_LOGS,
    histories::GINKO_HANDOFFS,
];

pub fn run(importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    run_with(FORMATS, importer, paths)
}

/// For the client's own folder, whose other files are not for us to read.
pub fn transcripts_in(importer: &mut Importer, folder: PathBuf) -> Result<()> {
    run_with(&[transcripts::FORMAT], importer, &[folder])
}

fn run_with(formats: &[ImportFormat], importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    let found = source::sort_by_format(paths, formats, &mut importer.tally);
    for (format, paths) in formats.iter().zip(found).filter(|(_, paths)| !paths.is_empty()) {
        importer.tally.sources.push((format.name, paths.len()));
        (format.import)(importer, &paths)?;
        importer.flush()?;
    }
    // An export can hold an order to forget.
    forget::finish(importer.context, importer.store)
}
