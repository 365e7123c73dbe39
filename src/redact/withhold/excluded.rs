//! Withholds tool calls that touch an excluded path. Not even the path is kept.

use std::path::{Path, PathBuf};

use super::Rule;
use super::paths::{tokens, words};
use crate::config;
use crate::event::{Action, Body, Command};
use crate::redact::Exclusions;

pub struct Excluded<'a> {
    exclusions: &'a Exclusions,
    root: &'a Path,
    /// Where the command ran.
    folder: PathBuf,
}

impl<'a> Excluded<'a> {
    pub fn new(exclusions: &'a Exclusions, root: &'a Path, body: &Body) -> Self {
        let folder = match body.tool_call().map(|call| &call.action) {
            Some(Action::Command(command)) => command.folder.clone().unwrap_or_default(),
            _ => String::new(),
        };
        Self { exclusions, root, folder: folder.into() }
    }
}

impl Rule for Excluded<'_> {
    fn is_about(&self, text: &str) -> bool {
        words(text).iter().map(String::as_str).chain(tokens(text)).any(|path| self.hides_file(path))
    }

    fn trim_command(&self, command: &mut Command) {
        super::replace_command(command, "[EXCLUDED]");
    }

    fn may_show_in(&self, _: &str) -> bool {
        true
    }

    fn hides_file(&self, path: &str) -> bool {
        let in_home = ["~/", "$HOME/"].iter().find_map(|home| path.strip_prefix(home));
        let path = match in_home.map(|below| (config::home(), below)) {
            Some((Ok(home), below)) => home.join(below),
            _ => self.folder.join(path),
        };
        self.exclusions.has_path(&path, self.root)
    }

    fn trim_file_call(&self, action: &mut Action) {
        if let Action::Edit { files } = action {
            files.retain(|file| !self.hides_file(&file.path));
            if !files.is_empty() {
                return;
            }
        }
        *action = Action::Other { input: serde_json::Value::Null, output: String::new() };
    }
}
