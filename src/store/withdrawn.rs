//! Turns that the model no longer has, or never had: rewound ones and blocked prompts.

use std::collections::HashSet;

use super::{Filter, Store, Writer};
use crate::event::{Body, Event, Kind, Origin, Seq, Withdrawal, WithdrawalReason};
use crate::util::Result;

/// The rewound turns, each as its session and its prompt id. Blocked prompts need no such list, as
/// their text is erased.
#[derive(Debug, Default)]
pub struct Withdrawn(HashSet<(String, String)>);

impl Withdrawn {
    /// Whether the event is part of a rewound turn. Notes, and a session's start, end and
    /// compactions, only happen to fall into a turn.
    pub fn covers(&self, event: &Event) -> bool {
        use Kind::*;
        let header = &event.header;
        let stands = self.0.is_empty()
            || header.origin == Origin::Command
            || matches!(event.kind, SessionStarted | SessionEnded | SessionLinked | SessionTitled)
            || matches!(event.kind, CompactionDetected | TurnWithdrawn);
        let turn = || header.session_id.clone().zip(header.prompt_id.clone());
        !stands && turn().is_some_and(|turn| self.0.contains(&turn))
    }
}

fn withdrawal(event: &Event) -> Option<Withdrawal> {
    match (event.kind == Kind::TurnWithdrawn).then(|| event.body())?? {
        Body::TurnWithdrawn(withdrawal) => Some(withdrawal),
        _ => None,
    }
}

fn all_withdrawals() -> Filter {
    Filter { kinds: vec![Kind::TurnWithdrawn], ..Filter::default() }
}

impl Store {
    /// Whether a turn was withdrawn after event `seq` was stored. If so, what was worked out from
    /// the log before then may include that turn.
    pub(super) fn has_withdrawn_since(&self, seq: Seq) -> Result<bool> {
        Ok(self.find(&all_withdrawals())?.iter().any(|&at| at > seq))
    }

    /// The rewound turns of all projects. They are few, so one small query finds them.
    pub fn withdrawn(&self) -> Result<Withdrawn> {
        let events = self.list(&all_withdrawals())?;
        let turn = |event: Event| {
            let rewound = withdrawal(&event).filter(|it| it.reason == WithdrawalReason::Rewound)?;
            event.header.session_id.zip(rewound.prompt_id)
        };
        Ok(Withdrawn(events.into_iter().filter_map(turn).collect()))
    }
}

impl Writer<'_> {
    /// If the event says that a prompt of its session was blocked, erases that prompt's text.
    pub(super) fn erase_if_blocked(&self, event: &Event) -> Result<()> {
        let Some(id) = withdrawal(event).and_then(|it| it.event_id) else { return Ok(()) };
        let blocked = self.seq_of(id)?.map(|seq| self.event(seq)).transpose()?.flatten();
        let (Some(blocked), Some(session)) = (blocked, &event.header.session_id) else {
            return Ok(());
        };
        if blocked.header.session_id != event.header.session_id || blocked.message().is_none() {
            return Ok(());
        }
        let sql = "DELETE FROM texts WHERE seq=?";
        self.without_triggers(|| Ok(self.db.execute(sql, [blocked.seq])?))?;
        self.rebuild_session(session)
    }
}
