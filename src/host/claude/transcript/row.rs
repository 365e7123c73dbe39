//! One line of a transcript. Only the fields that are used get parsed.

use serde::Deserialize;
use serde_json::Value;

use crate::host::{Fields, parse_json};
use crate::util::Time;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowType {
    User,
    Assistant,
    System,
    Attachment,
    QueueOperation,
    AiTitle,
    CustomTitle,
    #[default]
    #[serde(other)]
    Other,
}

/// A parsed line. Most fields occur only in some types of row, or in some client versions.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TranscriptRow {
    pub r#type: RowType,
    pub subtype: Option<String>,
    pub uuid: Option<String>,
    pub parent_uuid: Option<String>,
    pub session_id: Option<String>,
    /// The first session of the client's process.
    #[serde(rename = "session_id")]
    pub process: Option<String>,
    pub agent_id: Option<String>,
    pub prompt_id: Option<String>,
    /// A fork rewrites the `promptId` of the rows it copies, but not this.
    pub turn_prompt_id: Option<String>,
    pub request_session_id: Option<String>,
    pub forked_from: Value,
    timestamp: Value,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub error: Value,
    pub message: Option<Message>,
    pub tool_use_result: Value,
    pub compact_metadata: Value,
    pub attachment: Value,
    pub operation: Option<String>,
    pub content: Value,
    /// How the client was started.
    pub entrypoint: Option<String>,
    pub turn_origin: Value,
    pub scheduled_task_id: Value,
    pub prompt_submit_ending: Value,
    pub ai_title: Option<String>,
    pub custom_title: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub id: Option<String>,
    pub model: Option<String>,
    pub stop_reason: Option<String>,
    pub content: Value,
}

impl TranscriptRow {
    /// `None` for a type of row that is not imported. The error says what is wrong with the line.
    pub fn parse(line: &[u8]) -> Result<Option<Self>, String> {
        #[derive(Deserialize)]
        struct Typed {
            #[serde(default)]
            r#type: RowType,
        }
        if !line.starts_with(b"{") {
            return Err("it is not a JSON object".into());
        }
        // Rows that copy whole requests are much of a new client's file, and have their type first.
        if line.starts_with(br#"{"type":"api-request"#) && line.ends_with(b"}") {
            return Ok(None);
        }
        match parse_json::<Self>(line) {
            Ok(row) => Ok((row.r#type != RowType::Other).then_some(row)),
            Err(error) if error.is_eof() => Err("it is cut short".into()),
            // The parser's own message is not used, because it may quote the line.
            Err(error) if error.is_syntax() => {
                Err(format!("it is not JSON at column {}", error.column()))
            }
            Err(error) => match parse_json(line) {
                Ok(Typed { r#type: RowType::Other }) => Ok(None),
                _ => Err(format!("a field has the wrong type at column {}", error.column())),
            },
        }
    }

    pub fn time(&self) -> Option<Time> {
        // `FromStr` is less strict than RFC 3339: it also takes an offset like `+0000`.
        self.timestamp.as_str()?.parse().ok()
    }

    pub fn has_unreadable_time(&self) -> bool {
        !self.timestamp.is_null() && self.time().is_none()
    }

    /// Whether the row belongs to the main thread rather than to a subagent.
    pub fn is_main(&self) -> bool {
        self.is_sidechain != Some(true)
    }

    /// Whether a schedule sent this prompt.
    pub fn is_scheduled(&self) -> bool {
        self.turn_origin == "scheduled" || !self.scheduled_task_id.is_null()
    }

    pub fn is_message(&self) -> bool {
        matches!(self.r#type, RowType::User | RowType::Assistant)
    }

    /// A hash of the row's uuid, which takes less memory than the uuid.
    pub fn uuid_hash(&self) -> Option<u64> {
        self.uuid.as_deref().map(hash)
    }
}

pub fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// A message's content, by kind of block.
#[derive(Default)]
pub struct Blocks {
    pub text: String,
    pub has_image: bool,
    pub calls: Vec<Fields>,
    pub results: Vec<Fields>,
}

impl From<Value> for Blocks {
    fn from(content: Value) -> Self {
        let items = match content {
            Value::String(text) => return Self { text, ..Self::default() },
            Value::Array(items) => items,
            _ => Vec::new(),
        };
        let (mut blocks, mut texts) = (Self::default(), Vec::new());
        for mut block in items.into_iter().map(Fields::from) {
            match block.text_or_empty("type").as_str() {
                "text" => texts.push(block.text_or_empty("text")),
                "image" | "document" => blocks.has_image = true,
                "tool_use" => blocks.calls.push(block),
                "tool_result" => blocks.results.push(block),
                _ => {}
            }
        }
        Self { text: texts.join("\n"), ..blocks }
    }
}
