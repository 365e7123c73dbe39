//! Starting Codex on an earlier session.

use std::collections::HashMap;
use std::path::PathBuf;

use glob::Pattern;

use crate::host::ResumeSpec;

pub(super) const SPEC: ResumeSpec = ResumeSpec {
    program: "codex",
    argument: "resume",
    transcripts,
    // Codex finds a session from any folder.
    folder: |_, place| place.to_owned(),
    // The value is read as TOML, whose strings take JSON's escapes.
    briefed: |briefing| {
        vec!["-c".into(), format!("developer_instructions={}", serde_json::json!(briefing))]
    },
};

fn transcripts() -> Option<HashMap<String, PathBuf>> {
    let folder = (super::SPEC.user_folder)().ok()?.join("sessions");
    let pattern = format!("{}/**/rollout-*", Pattern::escape(folder.to_str()?));
    let by_session = |path: PathBuf| Some((super::rollout::thread_of(&path)?.to_owned(), path));
    let rollouts = glob::glob(&pattern).ok().filter(|_| folder.is_dir())?;
    Some(rollouts.flatten().filter_map(by_session).collect())
}
