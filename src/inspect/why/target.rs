//! From `PATH[:LINE]` to a project, and a path as the log has it.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::project::{Context, CurrentProject};
use crate::store::Store;
use crate::util::{Error, ErrorKind, IoContext, Result, text};

pub struct WhyTarget {
    pub(super) here: CurrentProject,
    /// Relative to the top of the place, if it is inside.
    pub(super) path: String,
    pub(super) line: Option<u32>,
    /// The line as it reads now.
    pub(super) text: Option<String>,
    pub(super) exists: bool,
}

impl WhyTarget {
    /// A relative path starts at `folder`. The file need not exist any more, unless a line is named.
    pub fn parse(context: &Context, store: &Store, folder: &Path, typed: &str) -> Result<Self> {
        let (name, line) = if folder.join(typed).exists() { (typed, None) } else { split(typed) };
        let mut here = CurrentProject::at(context, store, folder)?;
        let mut file = resolve(&folder.join(name));
        // Briefings and listings give paths from the top.
        if !file.exists() && here.root().join(name).exists() {
            file = resolve(&here.root().join(name));
        }
        if file.is_dir() {
            let error = Error::new(format!("{} is a folder", file.display()));
            return Err(error.hint("name a file, or try `hookctl search`"));
        }
        let owner = CurrentProject::at(context, store, file.parent().unwrap_or(&file))?;
        if owner.id != here.id && !owner.places.is_empty() {
            here = owner;
        }
        let path = file.strip_prefix(here.root()).unwrap_or(&file).to_string_lossy().into_owned();
        let text = line.map(|line| read_line(&file, line)).transpose()?;
        Ok(Self { here, path, line, text, exists: file.exists() })
    }
}

/// A column after the line, as compilers print it, is ignored.
fn split(typed: &str) -> (&str, Option<u32>) {
    fn number(text: &str) -> Option<(&str, u32)> {
        let (name, digits) = text.rsplit_once(':')?;
        Some((name, digits.parse().ok()?))
    }
    match number(typed).map(|last| number(last.0).unwrap_or(last)) {
        Some((name, line)) => (name, Some(line)),
        None => (typed, None),
    }
}

/// Resolves links in the path's folder, as was done for the place's own path.
fn resolve(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    if let Some((folder, name)) = folder.zip(path.file_name()) {
        return folder.join(name);
    }
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

fn read_line(file: &Path, line: u32) -> Result<String> {
    let Some(index) = line.checked_sub(1) else {
        return Err(Error::of(ErrorKind::Usage, "there is no line 0").hint("lines count from 1"));
    };
    if file.exists() && !file.is_file() {
        return Err(Error::new(format!("{} has no lines", file.display())).hint("name a text file"));
    }
    let bytes = fs::read(file).cannot("read", file)?;
    let content = String::from_utf8_lossy(&bytes);
    content.lines().nth(index as usize).map(str::to_owned).ok_or_else(|| {
        let lines = text::count(content.lines().count(), "line");
        Error::new(format!("{} has only {lines}", file.display())).hint("check the line's number")
    })
}
