//! Recognises the payloads of programs that run the hooks in Claude Code's settings but are not
//! recorded. They borrow its names and mean other things by them, so reading one would keep the
//! text of files and call failed tests passed.

use std::path::Path;

use serde_json::Value;

use super::Fields;

/// Fields that Cursor, Copilot and Gemini send, and no host that we know.
const FOREIGN_FIELDS: [&str; 6] =
    ["cursor_version", "conversation_id", "sessionId", "hookEventName", "tool_result", "timestamp"];
/// Fields that none of those sends.
const KNOWN_FIELDS: [&str; 3] = ["prompt_id", "turn_id", "permission_mode"];

pub fn is_foreign(payload: &Fields) -> bool {
    let has = |field: &&str| payload.0.contains_key(*field);
    // A later Claude Code may add a field such as `timestamp`, and must still be recorded.
    let is_known = KNOWN_FIELDS.iter().any(has) || has_known_transcript(payload);
    has(&"cursor_version") || FOREIGN_FIELDS.iter().any(has) && !is_known
}

/// `projects/FOLDER/ID.jsonl`, or one of Codex's rollouts.
fn has_known_transcript(payload: &Fields) -> bool {
    let path = payload.0.get("transcript_path").and_then(Value::as_str).map(Path::new);
    path.and_then(|path| path.ancestors().nth(2)).is_some_and(|above| above.ends_with("projects"))
        || super::codex::is_codex_payload(payload)
}
