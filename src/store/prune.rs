//! Removing old tool output. The facts parsed from it stay: test results, commits, exit codes.

use super::row::number_list;
use super::{Store, Writer};
use crate::event::{Kind, Origin, Seq};
use crate::util::Result;

/// SQL for an event's data without its bulky fields, which no briefing reads.
const PRUNED: &str = "json_remove(data,'$.output','$.raw')";

impl Store {
    /// Which of these events have output to remove, and how many bytes each. An imported
    /// `hook_received` is skipped, because its `raw` field is the whole of another tool's event.
    pub fn prunable(&self, seqs: &[Seq]) -> Result<Vec<(Seq, u32)>> {
        let seqs = number_list(seqs.iter().copied());
        let sql = format!(
            "SELECT seq,octet_length(data)-octet_length({PRUNED}) FROM texts JOIN events USING(seq) \
             WHERE seq IN ({seqs}) AND NOT (kind=? AND origin=?) \
             AND (data->'$.output' NOTNULL OR data->'$.raw' NOTNULL)"
        );
        let spared = (Kind::HookReceived.name(), Origin::Import);
        self.query_all(&sql, spared, |row| row.try_into())
    }
}

impl Writer<'_> {
    /// Removes the output of these events. It is a single statement, so that it cannot write back
    /// text that `forget` erased in the meantime.
    pub fn prune(&self, seqs: &[Seq]) -> Result<()> {
        let seqs = number_list(seqs.iter().copied());
        let sql = format!("UPDATE texts SET data={PRUNED} WHERE seq IN ({seqs})");
        self.without_triggers(|| Ok(self.db.execute_batch(&sql)?))
    }
}
