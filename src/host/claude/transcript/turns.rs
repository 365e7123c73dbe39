//! Notices turns that were taken back. A rewind writes no row of its own: the next prompt simply
//! follows the row that the first withdrawn prompt followed.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::row::{TranscriptRow, hash};

/// A rewind to before this many turns goes unnoticed.
const MAX_TURNS: usize = 200;

/// The turns that stand, oldest first. It holds no text, so it can be saved.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Turns {
    /// For each, the hash of the row that its prompt follows, and its prompt id. The list is shared,
    /// as a copy is taken at almost every row.
    standing: Rc<Vec<(Option<u64>, String)>>,
    /// Some row has named a parent. Until then, having none means nothing.
    is_chained: bool,
}

impl Turns {
    pub fn note_row(&mut self, row: &TranscriptRow) {
        self.is_chained |= row.parent_uuid.is_some();
    }

    /// Notes the row that begins a turn, and returns the prompt ids of the turns that it replaces.
    pub fn begin(&mut self, row: &TranscriptRow, prompt_id: String) -> Vec<String> {
        if self.standing.last().is_some_and(|(_, latest)| *latest == prompt_id) {
            return Vec::new();
        }
        let parent = row.parent_uuid.as_deref().map(hash);
        // Clients too old for prompt ids also began afresh in the same file, as after `/clear`.
        let is_telling = parent.is_some() || self.is_chained && row.prompt_id.is_some();
        let sibling = self.standing.iter().rposition(|(other, _)| is_telling && *other == parent);
        let standing = Rc::make_mut(&mut self.standing);
        let replaced = standing.split_off(sibling.unwrap_or(standing.len()));
        if standing.len() >= MAX_TURNS {
            standing.remove(0);
        }
        let others = replaced.into_iter().map(|(_, id)| id).filter(|id| *id != prompt_id).collect();
        standing.push((parent, prompt_id));
        others
    }
}
