//! Reads a project's files without trusting them: it may be anyone's repository.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::redact::Redactor;
use crate::sys;
use crate::util::{text, text_file};

const MAX_KIB: usize = 256;
const MAX_ENTRIES: usize = 5000;

/// Reads files with size limits and redaction, and follows no link out of the project.
pub struct DocumentReader<'a> {
    root: &'a Path,
    redactor: &'a Redactor,
    pub warnings: Vec<String>,
}

impl<'a> DocumentReader<'a> {
    pub fn new(root: &'a Path, redactor: &'a Redactor) -> Self {
        Self { root, redactor, warnings: Vec::new() }
    }

    /// A Markdown file's text, fit to print. `None` if it is absent or excluded, or refused with a
    /// warning.
    pub fn read(&mut self, file: &str) -> Option<String> {
        if self.redactor.exclusions.has_path(file.as_ref(), self.root) {
            return None;
        }
        let read = self.resolve(file).and_then(|path| read_capped(&path));
        let mut bytes = self.or_warn(file, read)?;
        if bytes.len() > MAX_KIB * 1024 {
            bytes.truncate(MAX_KIB * 1024);
            self.warn(file, &format!("is large: only its first {MAX_KIB} KiB were read"));
        }
        let content = text_file::decode(&bytes);
        if let Err(error) = text_file::check_readable(&content) {
            self.warn(file, &format!("was not read: {error}"));
            return None;
        }
        Some(self.redactor.text(&text::printable(&content)).into_owned())
    }

    /// The names in a folder, sorted.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let entries = self.resolve(folder).and_then(fs::read_dir);
        let entries = self.or_warn(folder, entries).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<String> = names.take(MAX_ENTRIES).collect();
        if names.len() == MAX_ENTRIES {
            self.warn(folder, &format!("is large: only {MAX_ENTRIES} of its files were seen"));
        }
        names.sort();
        names
    }

    fn resolve(&self, relative: &str) -> io::Result<PathBuf> {
        let path = self.root.join(relative);
        // Most projects have none of these files, and this finds that out in one system call.
        fs::symlink_metadata(&path)?;
        let real = path.canonicalize().map_err(|_| io::Error::other("it is a broken link"))?;
        if !real.starts_with(self.root.canonicalize()?) {
            return Err(io::Error::other("a link leads out of the project"));
        }
        Ok(real)
    }

    fn or_warn<T>(&mut self, file: &str, result: io::Result<T>) -> Option<T> {
        let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory];
        match result {
            Err(error) if !absent.contains(&error.kind()) => {
                self.warn(file, &format!("was not read: {error}"));
                None
            }
            other => other.ok(),
        }
    }

    fn warn(&mut self, file: &str, what: &str) {
        self.warnings.push(format!("{} {what}", text::one_line(file, 200)));
    }
}

pub fn is_markdown(path: impl AsRef<Path>) -> bool {
    let extension = path.as_ref().extension().unwrap_or_default();
    ["md", "mdx", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Reads up to one byte more than the limit, so that the caller can tell that it was exceeded.
fn read_capped(path: &Path) -> io::Result<Vec<u8>> {
    // Inside the project too, a link must not put `.env` or `.git/config` into a briefing.
    if !is_markdown(path) {
        return Err(io::Error::other("a link leads to a file that is not Markdown"));
    }
    // Opening a FIFO would otherwise wait for a writer.
    let file = sys::open_plain_file(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    file.take(MAX_KIB as u64 * 1024 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
