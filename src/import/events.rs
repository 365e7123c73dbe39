//! Imports what `export events` wrote. Events keep their places, cycles and commits.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::ImportFormat;
use crate::event::Kind;
use crate::exchange::InputPath;
use crate::exchange::formats::events::{self, LineFormat};
use crate::project::same_path;
use crate::record::Importer;
use crate::util::{Error, IoContext, Result};

pub const FORMAT: ImportFormat = ImportFormat {
    name: "event export",
    recognises: |source| events::line_format(&source.text).is_some(),
    import,
};

fn import(importer: &mut Importer, paths: &[PathBuf]) -> Result<()> {
    let sizes = paths.iter().filter_map(|path| path.metadata().ok());
    importer.progress.inc_length(sizes.map(|file| file.len()).sum());
    let mut places = Vec::new();
    for path in paths {
        let file = match open(path) {
            Ok(file) => BufReader::with_capacity(64 * 1024, importer.progress.wrap_read(file)),
            Err(error) => {
                importer.tally.failed(error);
                continue;
            }
        };
        for line in events::read(file) {
            match line.cannot("read", path)? {
                (_, Ok(event)) => {
                    if event.kind == Kind::PlaceObserved {
                        places.push(event.place);
                    }
                    importer.add_event(event)?;
                }
                (number, Err(error)) => importer.tally.broken(path, number, error),
            }
        }
    }
    importer.flush()?;
    importer.tally.advice.extend(same_path::advice(importer.context, importer.store, &places)?);
    Ok(())
}

fn open(path: &Path) -> Result<File> {
    if events::line_format(&InputPath::open(path)?.text) == Some(LineFormat::Listing) {
        let error = Error::new("the output of `events --json` leaves out too much to be imported");
        return Err(error.in_file(path).hint("use `hookctl export events`"));
    }
    File::open(path).cannot("read", path)
}
