//! Starting Claude Code on an earlier session.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::environment;
use crate::host::ResumeSpec;
use crate::util::lines::Lines;

/// A longer row holds a tool's output, and its neighbours name the same folder.
const MAX_ROW_BYTES: usize = 1 << 20;

pub(super) const SPEC: ResumeSpec = ResumeSpec {
    program: "claude",
    argument: "--resume",
    transcripts,
    folder,
    briefed: |briefing| vec!["--append-system-prompt".into(), briefing.into()],
};

fn transcripts() -> Option<HashMap<String, PathBuf>> {
    let projects = fs::read_dir(environment::config_folder().ok()?.join("projects")).ok()?;
    let files = projects.flatten().filter_map(|project| fs::read_dir(project.path()).ok());
    let by_session = |file: fs::DirEntry| {
        Some((file.file_name().to_str()?.strip_suffix(".jsonl")?.to_owned(), file.path()))
    };
    Some(files.flatten().flatten().filter_map(by_session).collect())
}

/// The client files a transcript under the folder that the session started in, which may be below
/// the worktree's root, and looks for it from there.
fn folder(transcript: &Path, place: &Path) -> PathBuf {
    #[derive(Deserialize)]
    struct Row {
        cwd: PathBuf,
    }
    let filed_under = transcript.parent().and_then(Path::file_name).unwrap_or_default();
    let is_filed_here = |folder: &Path| filed_under == slug(folder).as_str();
    if is_filed_here(place) {
        return place.to_owned();
    }
    let rows = File::open(transcript).map(|file| Lines::new(BufReader::new(file), MAX_ROW_BYTES));
    let rows = rows.into_iter().flatten().map_while(Result::ok).filter_map(|(_, row)| row);
    let mut folders = rows.filter_map(|row| Some(serde_json::from_str::<Row>(&row).ok()?.cwd));
    match folders.next() {
        Some(first) if is_filed_here(&first) => first,
        // Entering a worktree moves the transcript, and a very long path has another name.
        Some(first) => folders.find(|later| is_filed_here(later)).unwrap_or(first),
        None => place.to_owned(),
    }
}

/// The name under which the client keeps a folder's transcripts.
fn slug(folder: &Path) -> String {
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    folder.to_string_lossy().encode_utf16().map(|it| letter(it).map_or('-', char::from)).collect()
}
