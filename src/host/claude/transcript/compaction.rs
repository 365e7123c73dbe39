//! A compaction's rows: its boundary, then its summary, then the `/compact` that asked for it.

use super::context::{EventQueue, RowContext};

/// How the instructions begin that the client appends to a summary.
const TRAILERS: [&str; 4] = [
    "\n\nIf you need specific details from before compaction",
    "\n\nThe messages after this summary",
    "\nPlease continue the conversation from where we left",
    "\nContinue the conversation from where it left off",
];

/// A compaction whose rows are still being collected.
pub struct PendingCompaction {
    pub context: RowContext,
    pub trigger: Option<String>,
    pub instructions: Option<String>,
    pub summary: Option<String>,
}

impl PendingCompaction {
    pub fn at(context: &RowContext, trigger: Option<&str>) -> Self {
        let trigger = trigger.map(Into::into);
        Self { context: context.clone(), trigger, instructions: None, summary: None }
    }

    /// Emits the hook calls of a compaction: PreCompact, SessionStart and PostCompact.
    pub fn emit(self, out: &mut EventQueue) {
        let trigger = || ("trigger", self.trigger.as_deref().into());
        let instructions = ("custom_instructions", self.instructions.as_deref().into());
        out.push_back(self.context.hook("PreCompact", [trigger(), instructions]));
        out.push_back(self.context.hook("SessionStart", [("source", "compact".into())]));
        if let Some(text) = &self.summary {
            // Wrapped as in a real payload, so that a `<summary>` tag quoted in the text is not
            // mistaken for the start of the summary.
            let written = format!("<analysis></analysis><summary>{}</summary>", summary_in(text));
            let summary = ("compact_summary", written.into());
            out.push_back(self.context.hook("PostCompact", [trigger(), summary]));
        }
    }
}

/// The summary without the preamble, an older client's analysis, and the trailing instructions.
fn summary_in(text: &str) -> &str {
    let text = text.split_once("\nSummary:").map_or(text, |(_, summary)| summary);
    let end = TRAILERS.iter().filter_map(|trailer| text.rfind(trailer)).min();
    end.map_or(text, |end| &text[..end]).trim()
}
