//! A compaction's rows: its boundary, then its summary, then the `/compact` that asked for it.

use super::stamp::{Moments, RowContext};

/// The client's directions to the model, after the summary.
const AFTERWORDS: [&str; 4] = [
    "\n\nIf you need specific details from before compaction",
    "\n\nThe messages after this summary",
    "\nPlease continue the conversation from where we left",
    "\nContinue the conversation from where it left off",
];

pub struct PendingCompaction {
    pub stamp: RowContext,
    pub trigger: Option<String>,
    pub instructions: Option<String>,
    pub summary: Option<String>,
}

impl PendingCompaction {
    pub fn at(stamp: &RowContext, trigger: Option<&str>) -> Self {
        let trigger = trigger.map(Into::into);
        Self { stamp: stamp.clone(), trigger, instructions: None, summary: None }
    }

    pub fn tell(self, out: &mut Moments) {
        let trigger = || ("trigger", self.trigger.as_deref().into());
        let instructions = ("custom_instructions", self.instructions.as_deref().into());
        out.push_back(self.stamp.hook("PreCompact", [trigger(), instructions]));
        out.push_back(self.stamp.hook("SessionStart", [("source", "compact".into())]));
        if let Some(text) = &self.summary {
            // As the model wrote it, so that a `<summary>` that it quotes is not taken for its own.
            let written = format!("<analysis></analysis><summary>{}</summary>", summary_in(text));
            let summary = ("compact_summary", written.into());
            out.push_back(self.stamp.hook("PostCompact", [trigger(), summary]));
        }
    }
}

/// Without the preamble, an older client's analysis, and the afterwords.
fn summary_in(text: &str) -> &str {
    let text = text.split_once("\nSummary:").map_or(text, |(_, summary)| summary);
    let end = AFTERWORDS.iter().filter_map(|afterword| text.rfind(afterword)).min();
    end.map_or(text, |end| &text[..end]).trim()
}
