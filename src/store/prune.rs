//! Dropping old tool output. What was read from it stays: test results, commits, exit codes.

use super::row::number_list;
use super::{Store, Writer};
use crate::event::{Kind, Origin, Seq};
use crate::util::error::Result;

/// Of the kinds that `prune` looks at, these fields are bulk that no briefing reads.
const PRUNED: &str = "json_remove(data,'$.output','$.raw')";

impl Store {
    /// Those of these events that have something to drop, and how many bytes. An imported
    /// `hook_received` has nothing: its `raw` is the whole of another tool's event.
    pub fn prunable(&self, seqs: &[Seq]) -> Result<Vec<(Seq, u32)>> {
        let seqs = number_list(seqs.iter().copied());
        let mut query = self.db.prepare(&format!(
            "SELECT seq,octet_length(data)-octet_length({PRUNED}) FROM texts JOIN events USING(seq) \
             WHERE seq IN ({seqs}) AND NOT (kind=? AND origin=?) \
             AND (data->'$.output' NOTNULL OR data->'$.raw' NOTNULL)"
        ))?;
        let spared = (Kind::HookReceived.name(), Origin::Import);
        let found = query.query_map(spared, |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(found.collect::<Result<_, _>>()?)
    }
}

impl Writer<'_> {
    /// In one statement, so that it cannot write back what `forget` has erased meanwhile.
    pub fn prune(&self, seqs: &[Seq]) -> Result<()> {
        let seqs = number_list(seqs.iter().copied());
        let sql = format!("UPDATE texts SET data={PRUNED} WHERE seq IN ({seqs})");
        self.without_triggers(|| Ok(self.db.execute_batch(&sql)?))
    }
}
