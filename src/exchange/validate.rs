//! Checks files of every exchange format, and that a folder's files agree with each other.

use std::collections::HashSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::InputPath;
use super::formats::delta::{self, DeltaId, index};
use super::formats::{FormatProblem, ctx, events, ginko, macf};
use crate::event::{Event, Kind};
use crate::util::{IoContext, Result, text_file};

/// Checks paths one by one, and hands each fault to `report` as it is found.
pub struct Validator<'a> {
    report: &'a mut dyn FnMut(String),
    pub files: usize,
    pub faults: usize,
    /// The ids of the deltas found under the path that is being checked.
    deltas: HashSet<DeltaId>,
    /// Each mention of a delta: the file that mentions it, its id, and the line.
    references: Vec<(PathBuf, DeltaId, Option<usize>)>,
    seen: HashSet<PathBuf>,
}

impl<'a> Validator<'a> {
    pub fn new(report: &'a mut dyn FnMut(String)) -> Self {
        let (files, faults, deltas, references, seen) = Default::default();
        Self { report, files, faults, deltas, references, seen }
    }

    /// Checks a file, or a folder recursively. References between deltas are checked only in a
    /// folder, since a single file does not show which other deltas exist.
    pub fn check(&mut self, path: &Path) {
        self.seen.clear();
        self.visit(path, true);
        let deltas = std::mem::take(&mut self.deltas);
        for (file, id, line) in std::mem::take(&mut self.references) {
            if path.is_dir() && !deltas.contains(&id) {
                let message =
                    format!("it refers to session {id}, which has no delta in this folder");
                self.report_all(&file, [FormatProblem::new(line, message)]);
            }
        }
    }

    fn visit(&mut self, path: &Path, was_named: bool) {
        if let Err(error) = self.examine(path, was_named) {
            self.faults += 1;
            (self.report)(error.to_string());
        }
    }

    /// A file of unknown format is an error if the user named it, and is skipped otherwise.
    fn examine(&mut self, path: &Path, was_named: bool) -> Result<()> {
        let source = InputPath::open(path)?;
        if !self.seen.insert(path.canonicalize().cannot("read", path)?) {
            return Ok(());
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (head, whole) = (&source.text, || text_file::read(path));
        let faults = if source.is_folder {
            source.children()?.iter().for_each(|child| self.visit(child, false));
            return Ok(());
        } else if events::line_format(head).is_some() {
            return self.event_export(path);
        } else if macf::recognises(head) {
            return self.macf_log(path);
        } else if delta::recognises(head) || DeltaId::of_file(&name).is_some() {
            self.delta(path, &name, &whole()?)
        } else if ctx::recognises(head)
            || (name.starts_with(".session-ctx") && name.ends_with(".json"))
        {
            ctx::read(&whole()?).faults
        } else if ginko::recognises_log(head) {
            ginko::read_log(&whole()?).faults
        } else if ginko::recognises_handoff(head) {
            ginko::read_handoff(&whole()?).faults
        } else if index::recognises(head) || name == index::FILE {
            self.add_references(path, index::references(&whole()?));
            Vec::new()
        } else if was_named {
            return Err(source.unknown("`hookctl validate --help` lists the formats"));
        } else {
            return Ok(());
        };
        self.files += 1;
        self.report_all(path, faults);
        Ok(())
    }

    fn delta(&mut self, path: &Path, name: &str, text: &str) -> Vec<FormatProblem> {
        let mut reading = delta::read(text);
        let (own, named) = (reading.value.id, DeltaId::of_file(name));
        if let Some(named) = named.filter(|named| *named != own && own != DeltaId::default()) {
            let message = format!("session_id: it is {own}, but the file's name says {named}");
            reading.faults.push(FormatProblem::new(reading.value.id_line, message));
        }
        self.deltas.extend(named.into_iter().chain([own]));
        self.add_references(path, reading.value.references);
        reading.faults
    }

    fn add_references(&mut self, path: &Path, references: Vec<(DeltaId, Option<usize>)>) {
        let located = references.into_iter().map(|(id, line)| (path.to_owned(), id, line));
        self.references.extend(located);
    }

    fn macf_log(&mut self, path: &Path) -> Result<()> {
        self.files += 1;
        for next in macf::lines(open(path)?) {
            let (number, reading) = next.cannot("read", path)?;
            let line = usize::try_from(number).ok();
            let faults = reading.faults.into_iter().map(|fault| FormatProblem { line, ..fault });
            self.report_all(path, faults);
        }
        Ok(())
    }

    fn event_export(&mut self, path: &Path) -> Result<()> {
        self.files += 1;
        for next in events::read(open(path)?) {
            let (number, event) = next.cannot("read", path)?;
            let is_unreadable = |event: &Event| {
                let is_known = !matches!(event.kind, Kind::Unknown(_));
                is_known && event.data.is_some() && event.body().is_none()
            };
            let cause = match event {
                Ok(event) if is_unreadable(&event) => {
                    format!("its `data` is not that of a {} event", event.kind.name())
                }
                Ok(_) => continue,
                Err(error) => error.message,
            };
            self.report_all(path, [FormatProblem::on_line(number as usize, cause)]);
        }
        Ok(())
    }

    fn report_all(&mut self, path: &Path, faults: impl IntoIterator<Item = FormatProblem>) {
        for fault in faults {
            self.faults += 1;
            (self.report)(fault.describe(path));
        }
    }
}

fn open(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).cannot("read", path)
}
