//! Mending the store: from its own events where they can be read, else from what its pages hold.

use std::fmt::Write;

use super::forget;
use crate::project::Context;
use crate::record;
use crate::store::{self, Salvage};
use crate::util::error::{ErrorKind, Result};
use crate::util::{files, text};

const NAMED_GAPS: usize = 5;

/// Returns a report for the user.
pub fn reindex(context: &Context) -> Result<String> {
    let report = unless_damaged(context, || {
        let events = context.open_store()?.reindex()?;
        Ok(Some(format!("Rebuilt everything derived from {}.", text::count(events, "event"))))
    })?;
    files::remove_folder(&context.paths.cache())?;
    record::drain_spool(context, &context.open_store()?)?;
    Ok(report)
}

/// Returns a report for the user. A sound store is left as it is.
pub fn repair(context: &Context) -> Result<String> {
    const SOUND: &str = "The store needs no repair.";
    if !context.paths.database().exists() {
        return Ok(SOUND.into());
    }
    let report = unless_damaged(context, || {
        Ok(context.open_store()?.damage()?.is_none().then(|| SOUND.into()))
    })?;
    let store = context.open_store()?;
    store.recover_dropped()?;
    record::drain_spool(context, &store)?;
    forget::finish(context, &store)?;
    Ok(report)
}

/// Salvages the store if `attempt` gives no report, or meets damage.
fn unless_damaged(
    context: &Context,
    attempt: impl FnOnce() -> Result<Option<String>>,
) -> Result<String> {
    match attempt() {
        Ok(Some(report)) => return Ok(report),
        Err(error) if error.kind != ErrorKind::Damaged => return Err(error),
        _ => {}
    }
    let salvage = store::salvage(&context.paths, &context.config.store, Context::LOCK_TIMEOUT)?;
    files::remove_folder(&context.paths.cache())?;
    Ok(describe(&salvage))
}

fn describe(salvage: &Salvage) -> String {
    let mut report =
        format!("The store was damaged. Salvaged {}", text::count(salvage.events, "event"));
    if let Some(time) = salvage.newest {
        let _ = write!(report, ", the newest from {}", time.format("%Y-%m-%d %H:%M:%S UTC"));
    }
    let lost: i64 = salvage.gaps.iter().map(|gap| gap.end() - gap.start() + 1).sum();
    if lost > 0 {
        let mut named: Vec<_> = (salvage.gaps.iter().take(NAMED_GAPS))
            .map(|gap| match gap.start() == gap.end() {
                true => format!("#{}", gap.start()),
                false => format!("#{} to #{}", gap.start(), gap.end()),
            })
            .collect();
        named.extend((salvage.gaps.len() > NAMED_GAPS).then(|| "…".into()));
        let _ = write!(report, ".\nLost {}: {}", text::count(lost, "event"), named.join(", "));
    } else if salvage.events > 0 {
        report += ".\nUp to that one, none was lost";
    }
    if salvage.bare > 0 {
        let _ =
            write!(report, ".\nKept without their text: {}", text::count(salvage.bare, "event"));
    }
    if !salvage.is_count_known {
        report += ".\nAnything newer left no trace, and is lost if there was any";
    }
    if lost > 0 || !salvage.is_count_known {
        report += ".\n`hookctl import` brings back what the host's transcripts still hold";
    }
    format!("{report}.\nThe damaged file is kept in {}", salvage.kept_in.display())
}
