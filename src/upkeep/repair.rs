//! Repairing the store: from its events if SQLite can read them, and otherwise from its raw pages.

use super::forget;
use crate::project::Context;
use crate::record;
use crate::store::{self, Salvage};
use crate::util::{ErrorKind, Result, text};

const MAX_LISTED_GAPS: usize = 5;

/// Rebuilds the derived tables and clears the cache, salvaging the store if it is damaged. Returns
/// a report for the user.
pub fn reindex(context: &Context) -> Result<String> {
    let report = attempt_or_salvage(context, || {
        let events = context.open_store()?.reindex()?;
        Ok(Some(format!("Rebuilt everything derived from {}.", text::count(events, "event"))))
    })?;
    store::clear_cache(&context.paths)?;
    record::drain_spool(context, &context.open_store()?)?;
    Ok(report)
}

/// Salvages a damaged store and finishes any interrupted work. An intact store is not rebuilt.
/// Returns a report for the user.
pub fn repair(context: &Context) -> Result<String> {
    const INTACT: &str = "The store needs no repair.";
    if !context.paths.database().exists() {
        return Ok(INTACT.into());
    }
    let report = attempt_or_salvage(context, || {
        Ok(context.open_store()?.damage()?.is_none().then(|| INTACT.into()))
    })?;
    let store = context.open_store()?;
    store.recover_dropped()?;
    record::drain_spool(context, &store)?;
    forget::finish(context, &store)?;
    Ok(report)
}

/// Returns the report of `attempt`. If that gives none, or fails because of damage, salvages the
/// store and reports on that instead.
fn attempt_or_salvage(
    context: &Context,
    attempt: impl FnOnce() -> Result<Option<String>>,
) -> Result<String> {
    match attempt() {
        Ok(Some(report)) => return Ok(report),
        Err(error) if error.kind != ErrorKind::Damaged => return Err(error),
        _ => {}
    }
    let salvage = store::salvage(&context.paths, &context.config.store, Context::LOCK_TIMEOUT)?;
    store::clear_cache(&context.paths)?;
    Ok(describe(&salvage))
}

fn describe(salvage: &Salvage) -> String {
    let mut report =
        format!("The store was damaged. Salvaged {}", text::count(salvage.events, "event"));
    if let Some(time) = salvage.newest {
        report += &format!(", the newest from {}", time.format("%Y-%m-%d %H:%M:%S UTC"));
    }
    let lost: i64 = salvage.gaps.iter().map(|gap| gap.end() - gap.start() + 1).sum();
    if lost > 0 {
        let mut named = Vec::new();
        for gap in salvage.gaps.iter().take(MAX_LISTED_GAPS) {
            let (first, last) = (gap.start(), gap.end());
            let until = if first == last { String::new() } else { format!(" to #{last}") };
            named.push(format!("#{first}{until}"));
        }
        if salvage.gaps.len() > MAX_LISTED_GAPS {
            named.push("…".into());
        }
        report += &format!(".\nLost {}: {}", text::count(lost, "event"), named.join(", "));
    } else if salvage.events > 0 {
        report += ".\nUp to that one, none was lost";
    }
    if salvage.without_text > 0 {
        report +=
            &format!(".\nKept without their text: {}", text::count(salvage.without_text, "event"));
    }
    if !salvage.is_count_known {
        report += ".\nAnything newer left no trace, and is lost if there was any";
    }
    if lost > 0 || !salvage.is_count_known {
        report += ".\n`hookctl import` brings back what the host's transcripts still hold";
    }
    format!("{report}.\nThe damaged file is kept in {}", salvage.kept_in.display())
}
