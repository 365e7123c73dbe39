//! Chooses, ranks and words a briefing within a budget. It is a record, not an order: it quotes,
//! dates and attributes. The same situation always gives the same text.

mod entry;
mod fit;
pub mod gather;
mod given;
mod json;
mod layout;
mod sections;
mod situation;
mod start;
#[cfg(test)]
mod tests;

pub use fit::{LeftOut, Limit};
pub use json::Synthesis;
pub use situation::{GitState, OtherSession, Situation, Tier, Work};
pub use start::at_start;

use crate::recap::WorkType;

/// The finished text, and the entries that it was chosen from.
pub struct Briefing {
    pub text: String,
    entries: Vec<entry::BriefingEntry>,
}

impl Briefing {
    /// What is not in the text, and why, for `brief --explain`.
    pub fn left_out(&self) -> Vec<LeftOut> {
        self.entries.iter().flat_map(fit::left_out).collect()
    }
}

/// Writes the briefing. A `template` puts the same facts under the headings for that kind of work.
pub fn compose(situation: &Situation, limit: Limit, template: Option<WorkType>) -> Briefing {
    let entries = sections::entries(situation, limit.budget);
    let notice = format!(
        "Cut to fit: `hookctl brief --source {} --explain` lists the rest.",
        situation.source.name()
    );
    fit::fit(entries, &layout::of(template), limit, &notice)
}
