//! Which session is calling. The server outlives `/clear` and `/resume`, and the session id in its
//! environment does not follow them.

use chrono::TimeDelta;

use crate::store::{Session, Store};
use crate::util::{Result, Time, time};
use crate::{host, sys};

/// How many of the newest sessions to consider. The caller has just had a prompt, so it is one.
const CANDIDATES: usize = 64;
/// A client's first hook may run this long before it starts its servers.
const MAX_STARTUP_DELAY: TimeDelta = TimeDelta::minutes(1);

pub struct Caller {
    /// The client's process, unless a wrapper stands between.
    parent: u32,
    first_session: Option<String>,
    started: Time,
}

impl Caller {
    pub fn of_this_process() -> Self {
        let parent = sys::parent_id();
        Self { parent, first_session: host::session_id(), started: time::now() }
    }

    /// The calling session, or `None` if it is not in the log.
    pub fn session(&self, store: &Store) -> Result<Option<Session>> {
        let first =
            self.first_session.as_deref().map(|id| store.session(id)).transpose()?.flatten();
        Ok(self.choose(first, &store.newest_sessions(None, CANDIDATES, |_| true)?))
    }

    fn choose(&self, first: Option<Session>, newest: &[Session]) -> Option<Session> {
        // Process ids are reused, so only trust one on a session active since the server started.
        let is_alive = |session: &&Session| {
            session.ended.is_none() && session.last >= self.started - MAX_STARTUP_DELAY
        };
        let of_process =
            |pid| newest.iter().filter(is_alive).find(|session| session.pid == Some(pid));
        if let Some(session) = of_process(self.parent) {
            return Some(session.clone());
        }
        let mut session = first?;
        for _ in newest {
            let follows = |later: &&Session| later.continues.as_ref() == Some(&session.id);
            match newest.iter().find(follows).filter(|later| later.last >= session.last) {
                Some(later) => session = later.clone(),
                None => break,
            }
        }
        Some(session.pid.and_then(of_process).cloned().unwrap_or(session))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_process_id_misleads_nobody() {
        let now = time::now();
        let caller = Caller { parent: 7, first_session: None, started: now };
        let ours = Session { id: "ours".into(), last: now, ..Session::default() };
        let killed = Session { pid: Some(7), last: now - TimeDelta::days(1), ..Session::default() };
        assert_eq!(caller.choose(Some(ours.clone()), &[ours.clone(), killed]), Some(ours));
    }
}
