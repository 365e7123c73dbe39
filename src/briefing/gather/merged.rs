//! Whether a session's work has reached the trunk.

use chrono::TimeDelta;

use crate::git::Checkout;
use crate::recap::Recap;
use crate::store::{Cache, Session, Store};
use crate::util::Result;

/// Git keeps whole seconds.
const GIT_PRECISION: TimeDelta = TimeDelta::seconds(1);

/// Whether the session's edits were committed on `branch`, and the trunk has them. A branch without
/// commits of its own is in the trunk too, so the first half matters.
pub fn is_merged(
    store: &Store,
    checkout: &Checkout,
    branch: &str,
    (session, recap): (&Session, &Recap),
) -> Result<bool> {
    let tip = checkout.branch_commit(branch).or_else(|| recap.head.clone());
    let Some(tip) = tip.filter(|_| !checkout.is_trunk(branch)) else { return Ok(false) };
    let mut made = recap.commands.commits.iter();
    let recorded = made.rfind(|it| it.sha.as_ref().is_some_and(|sha| sha.starts_with(&tip)));
    let logged = checkout.branch_log(branch).last_commit.map(|time| time + GIT_PRECISION);
    let committed = logged.max(recorded.map(|commit| commit.mark.time));
    let edits = recap.files.all.iter().filter(|file| !file.path.starts_with('/'));
    if committed < Some(edits.map(|file| file.mark.time).max().unwrap_or(session.first)) {
        return Ok(false);
    }
    // The answer for the same commits never changes, and asking git costs more than a whole start.
    let commits = (tip, checkout.trunk_commits());
    let cache = Cache::new(&store.paths, "merged", session.place);
    if let Some((_, answer)) = cache.read::<((_, _), bool)>().filter(|saved| saved.0 == commits) {
        return Ok(answer);
    }
    let mut answer = false;
    for trunk in &commits.1 {
        match checkout.has_merged(trunk, &commits.0) {
            Ok(has_merged) => answer |= has_merged,
            // A commit of another machine may be unknown here, which is no fault.
            Err(error) => {
                tracing::debug!("{branch} is taken to be unmerged: {error}");
                return Ok(answer);
            }
        }
    }
    cache.write(&(commits, answer), store, store.last_seq()?)?;
    Ok(answer)
}
