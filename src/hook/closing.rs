//! Exports a session once its SessionEnd is stored.

use std::thread;
use std::time::Duration;

use crate::exchange::export;
use crate::project::Context;
use crate::store::Store;

/// The client gives all of SessionEnd's hooks 1.5 s. An unoptimised build is many times slower.
const DEADLINE: Duration = Duration::from_millis(if cfg!(debug_assertions) { 8000 } else { 800 });
const REMEDY: &str = "the next session's end or `hookctl export delta` catches up";

/// Runs the export. At the deadline it exits the process, so call it last.
pub fn run(context: &Context, store: &Store, session: &str) {
    // Files are replaced in one step and the ledger rolls back, so stopping anywhere is safe.
    let watchdog = thread::Builder::new().spawn(|| {
        thread::sleep(DEADLINE);
        tracing::warn!("there was no time to export the session; {REMEDY}");
        std::process::exit(0);
    });
    let exported =
        watchdog.map_err(Into::into).and_then(|_| export::at_session_end(context, store, session));
    if let Err(error) = exported {
        tracing::warn!("the session was not exported: {error}; {REMEDY}");
    }
}
