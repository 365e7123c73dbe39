//! Finds files in the data folder that another user made, as one run under `sudo` leaves them.

use std::fs;
use std::path::{Path, PathBuf};

use super::TopicFindings;
use crate::sys;
use crate::util::text;

const MAX_NAMED: usize = 6;

/// Reports the files in `data` that this user can neither write to nor make writable.
pub fn check(topic: &mut TopicFindings, data: &Path) {
    let mut foreign = Vec::new();
    collect(data, &mut foreign);
    if foreign.is_empty() {
        return;
    }
    foreign.sort();
    let named: Vec<_> = foreign.iter().take(MAX_NAMED).map(|path| path.to_string_lossy()).collect();
    let more = if foreign.len() > MAX_NAMED { ", …" } else { "" };
    let (count, named) = (text::count(foreign.len(), "path"), named.join(", "));
    let folder = data.to_string_lossy();
    let folder = shlex::try_quote(&folder).unwrap_or_default();
    topic.fault(
        format!("another user is the owner of {count}, as after a run as root: {named}{more}"),
        format!("run `sudo chown -R \"$(id -u):$(id -g)\" {folder}`"),
    );
}

fn collect(path: &Path, foreign: &mut Vec<PathBuf>) {
    let Ok(file) = path.metadata() else { return };
    if !sys::is_owned_by_us(&file) && !sys::is_writable(path) {
        foreign.push(path.to_owned());
        return;
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink())) {
        collect(&entry.path(), foreign);
    }
}
