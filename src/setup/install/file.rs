//! One of the user's settings files: reading it, and replacing it with care.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::json::JsonDocument;
use crate::util::{Care, Error, IoContext, Result, files};

/// More links than this in a row are a loop.
const MAX_LINKS: usize = 40;

#[derive(Debug, Clone)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// A copy of the file from before the install. Uninstalling uses it to tell whether the user
    /// already had the file, or an empty list in it.
    pub backup: PathBuf,
    /// Whether it is meant to be committed.
    pub shared: bool,
}

/// An edit that is ready to be shown or written. `None` is a file that does not exist.
pub struct SettingsChange {
    pub file: SettingsFile,
    before: Option<String>,
    after: Option<String>,
    /// Whether writing first saves the old text as the backup.
    pub backs_up: bool,
}

impl SettingsFile {
    /// A missing file reads as an empty one.
    pub fn read(&self) -> Result<JsonDocument> {
        self.parse(read_text(&self.path)?)
    }

    /// A quick test of whether the file may hold our entries, to avoid parsing an unrelated one.
    pub fn mentions_hookctl(&self) -> bool {
        fs::read(&self.path).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"hookctl").is_some())
    }

    /// Works out an edit without writing anything; `None` if nothing would change. `edit` gets the
    /// current document, and the original from before the install. The original is the backup if
    /// `has_ours` finds our entries in the file, and otherwise the file itself.
    pub fn plan(
        &self,
        has_ours: impl Fn(&JsonDocument) -> bool,
        edit: impl FnOnce(&mut JsonDocument, Option<&JsonDocument>) -> Result<()>,
    ) -> Result<Option<SettingsChange>> {
        let before = read_text(&self.path)?;
        let current = self.parse(before.clone())?;
        let backs_up = before.is_some() && !has_ours(&current);
        let original = if backs_up { Some(current.clone()) } else { self.read_backup() };
        let mut edited = current.clone();
        edit(&mut edited, original.as_ref()).map_err(|error| self.with_path(error))?;
        let exists = original.is_some() || !edited.text().is_empty();
        let after = exists.then(|| edited.text().to_owned());
        let changed = edited.text() != current.text();
        Ok(changed.then(|| SettingsChange { file: self.clone(), before, after, backs_up }))
    }

    fn read_backup(&self) -> Option<JsonDocument> {
        let backup =
            read_text(&self.backup).and_then(|text| text.map(JsonDocument::parse).transpose());
        backup.unwrap_or_else(|error| {
            tracing::warn!("ignoring {}: {}", self.backup.display(), error.message);
            Some(JsonDocument::default())
        })
    }

    fn parse(&self, text: Option<String>) -> Result<JsonDocument> {
        JsonDocument::parse(text.unwrap_or_default()).map_err(|error| self.with_path(error))
    }

    fn with_path(&self, error: Error) -> Error {
        Error::new(format!("{}:{}", self.path.display(), error.message))
            .hint("correct the file there and try again; it was left as it is")
    }
}

impl SettingsChange {
    pub fn diff(&self) -> String {
        let path = self.file.path.display().to_string();
        let name = |text: &Option<String>| if text.is_some() { path.as_str() } else { "/dev/null" };
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or(""));
        let diff = similar::TextDiff::from_lines(before, after);
        diff.unified_diff().header(name(&self.before), name(&self.after)).to_string()
    }

    pub fn write(&self) -> Result<()> {
        let SettingsFile { path, backup, shared } = &self.file;
        match &self.before {
            Some(before) if self.backs_up => files::replace(backup, before, Care::Own),
            Some(_) => Ok(()),
            // The backup of a file that has since gone says nothing about the new one.
            None => files::if_present(fs::rename(backup, with_suffix(backup, ".old"))).map(drop),
        }
        .cannot("write", backup)?;
        if read_text(path)? != self.before {
            return Err(
                Error::new(format!("{} changed just now", path.display())).hint("try again")
            );
        }
        let real = follow_links(path);
        match &self.after {
            Some(after) => {
                files::replace(&real, after, if *shared { Care::Shared } else { Care::Durable })
                    .cannot("write", &real)
            }
            None => fs::remove_file(&real).cannot("remove", &real),
        }
    }
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn read_text(path: &Path) -> Result<Option<String>> {
    match files::if_present(fs::read_to_string(path)) {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(Error::new(format!("{} is not UTF-8", path.display()))
                .hint("save it as UTF-8 and try again; it was left as it is"))
        }
        other => other.cannot("read", path),
    }
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_else(|| path.to_owned())
}
