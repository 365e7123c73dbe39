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
use crate::util::Result;
pub use transcripts::TailReader;

/// A kind of file or folder that can be imported.
pub struct ImportFormat {
    /// What one is called in messages, such as "transcript".
    pub name: &'static str,
    /// Whether a path is of this format. A folder that no format recognises is searched.
    pub recognises: fn(&InputPath) -> bool,
    /// Imports all paths of this format, in the order that it chooses. It returns only errors that
    /// should end the import; a bad file goes to `Tally::failed`, and a bad line to
    /// `Tally::broken`.
    pub import: fn(&mut Importer, &[PathBuf]) -> Result<()>,
}

/// A path belongs to the first format that recognises it. Formats are imported in this order too.
const FORMATS: &[ImportFormat] = &[
    events::FORMAT,
    transcripts::rollouts::FORMAT,
    transcripts::FORMAT,
    macf::FORMAT,
    histories::DELTAS,
    histories::SESSION_CTX,
    histories::GINKO_LOGS,
    histories::GINKO_HANDOFFS,
];

/// Imports these files and folders, whatever their formats.
pub fn run(importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    run_with(FORMATS, importer, paths)
}

/// Imports only transcripts. It is for the hosts' own folders, whose other files are not ours.
pub fn transcripts_in(importer: &mut Importer, folders: &[PathBuf]) -> Result<()> {
    run_with(&[transcripts::rollouts::FORMAT, transcripts::FORMAT], importer, folders)
}

fn run_with(formats: &[ImportFormat], importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    let found = source::sort_by_format(paths, formats, &mut importer.tally);
    for (format, paths) in formats.iter().zip(found).filter(|(_, paths)| !paths.is_empty()) {
        importer.tally.sources.push((format.name, paths.len()));
        (format.import)(importer, &paths)?;
        importer.flush()?;
    }
    // An imported event can be a forget order, which must now be carried out.
    forget::finish(importer.context, importer.store)
}
