//! Reads the start of a file, so that its format can be detected.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::util::{Error, IoContext, Result, text_file};

const HEAD_BYTES: u64 = 64 * 1024;

/// A file or folder whose format is not known yet.
pub struct InputPath<'a> {
    pub path: &'a Path,
    pub is_folder: bool,
    /// A file's first bytes.
    pub head: Vec<u8>,
    /// `head` decoded as text. It may end in the middle of a line.
    pub text: String,
}

impl<'a> InputPath<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let kind = fs::metadata(path).cannot("read", path)?;
        let mut head = Vec::new();
        if kind.is_file() {
            let read = File::open(path).and_then(|f| f.take(HEAD_BYTES).read_to_end(&mut head));
            read.cannot("read", path)?;
        } else if !kind.is_dir() {
            let error = Error::new("neither a file nor a folder").in_file(path);
            return Err(error.hint("save it to a file, and import that"));
        }
        Ok(Self { path, is_folder: kind.is_dir(), text: text_file::decode(&head), head })
    }

    /// The files and folders in this folder, sorted, without `.git`.
    pub fn children(&self) -> Result<Vec<PathBuf>> {
        let entries =
            fs::read_dir(self.path).and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.cannot("read", self.path)?;
        paths.retain(|path| path.is_file() || (path.is_dir() && !path.ends_with(".git")));
        paths.sort();
        Ok(paths)
    }

    /// The error to report when no format recognises this file.
    pub fn unknown(&self, hint: &str) -> Error {
        let why = if self.head.is_empty() { "it is empty" } else { "its format is unknown" };
        let error = text_file::check_readable(&self.text).err();
        error.unwrap_or_else(|| Error::new(why).hint(hint)).in_file(self.path)
    }
}
