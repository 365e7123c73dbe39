//! Sync between machines: receive the remote's new events, then send the ones that it lacks.
//!
//! Which machine recorded an event does not matter. An event is sent exactly when it has not been
//! seen on the remote, and progress is saved only after the work is done. So a sync may be killed
//! at any point, and a data folder may be copied or restored: the next sync only has more to read.

mod left_out;
mod receive;
pub mod remote;
mod send;

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

pub use send::SendPlan;

use crate::event::PlaceId;
use crate::project::{Context, same_path};
use crate::store::{self, Store};
use crate::upkeep::forget;
use crate::util::{Error, IoContext, Result, STDERR_ONLY, files};
use remote::{Address, Key, Progress, Push, State};

/// How long to wait for another sync of this data folder.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
/// How many times to receive and push before giving up.
const MAX_ROUNDS: u32 = 10;
/// Give up after this many rejections at the same tip: the cause is not another machine's push.
const MAX_ROUNDS_PER_TIP: usize = 3;

pub struct SyncRequest<'a> {
    /// `None` to use the remote of the last sync.
    pub remote: Option<Address>,
    /// The key file. `None` to use that of the last sync, if it had one.
    pub key: Option<PathBuf>,
    pub dry_run: bool,
    /// Called with what would be sent, on a dry run or before the first push. An error stops the
    /// sync.
    pub announce: &'a dyn Fn(&SendPlan) -> Result<()>,
    /// Counts events.
    pub progress: ProgressBar,
}

#[derive(Default)]
pub struct SyncReport {
    pub remote: String,
    pub sent: u64,
    pub received: u64,
    /// How many segments were wholly or partly unreadable.
    pub damaged: usize,
    pub advice: Vec<String>,
}

struct SyncJob<'a> {
    context: &'a Context,
    store: &'a Store,
    request: SyncRequest<'a>,
    state: State,
    /// `None` without encryption, or while the requested key file is yet to be created.
    key: Option<Key>,
    /// Whether the user has been told what is sent to this remote. No state is saved until then.
    is_announced: bool,
    /// The places that the received events introduced.
    arrived: Vec<PlaceId>,
    report: SyncReport,
}

/// Runs one sync. Only one at a time runs for a data folder.
pub fn run(context: &Context, store: &Store, request: SyncRequest) -> Result<SyncReport> {
    let folder = context.paths.sync();
    files::create_private_dir(&folder).cannot("create", &folder)?;
    let _lock = store::lock_file(&folder.join("lock"), Instant::now() + LOCK_TIMEOUT)?;
    let mut job = SyncJob::new(context, store, request)?;
    // Segments pass through the cache folder.
    let outcome = store::DerivedLock::shared(&context.paths)
        .and_then(|_lock| job.check_progress().and_then(|()| job.exchange_until_accepted()));
    // A forget order may have been received, even if the push then failed.
    forget::finish(context, store).and(outcome)?;
    job.report.advice.extend(same_path::advice(context, store, &job.arrived)?);
    Ok(job.report)
}

impl<'a> SyncJob<'a> {
    fn new(context: &'a Context, store: &'a Store, request: SyncRequest<'a>) -> Result<Self> {
        let (mut state, is_announced) = match (State::load(&context.paths)?, &request.remote) {
            (Some(saved), None) => (saved, true),
            (Some(saved), Some(remote)) if saved.remote.is_same_repository(remote) => {
                (State { remote: remote.clone(), ..saved }, true)
            }
            // The key stays, so that a move to another remote never falls back to plain text.
            (saved, Some(remote)) => {
                let (key, progress) = (saved.and_then(|saved| saved.key), Progress::default());
                (State { remote: remote.clone(), key, progress }, false)
            }
            (None, None) => {
                return Err(Error::new("there is no remote to sync with yet")
                    .hint("name a private git repository: `hookctl sync --remote URL`"));
            }
        };
        let needs_new_key = request.key.as_ref().is_some_and(|path| !path.exists());
        let is_announced = is_announced && !needs_new_key;
        state.key = request.key.clone().or(state.key);
        let key = state.key.as_deref().filter(|_| !needs_new_key).map(Key::load).transpose()?;
        let report = SyncReport { remote: state.remote.to_string(), ..SyncReport::default() };
        Ok(Self { context, store, request, state, key, is_announced, arrived: Vec::new(), report })
    }

    /// Discards the saved progress if the store was replaced, or an excluded place no longer is.
    fn check_progress(&mut self) -> Result<()> {
        let left_out = left_out::find(self.context, self.store)?;
        for entry in left_out.unmatched {
            tracing::warn!(target: STDERR_ONLY, "exclude.sync: {entry:?} matches no project, as yet");
        }
        let progress = &mut self.state.progress;
        if let Some((seq, id)) = progress.anchor
            && self.store.seq_of(id)? != Some(seq)
        {
            tracing::warn!("the store was replaced since the last sync; reading the whole remote");
            *progress = Progress::default();
        }
        if progress.held.iter().any(|place| !left_out.places.contains(place)) {
            *progress = Progress::default();
        }
        Ok(())
    }

    /// Receives and sends, repeating both while other machines push first.
    fn exchange_until_accepted(&mut self) -> Result<()> {
        let mut rejected_on = Vec::new();
        for round in 1.. {
            let branch = self.receive()?;
            let Push::Rejected(error) = self.send(&branch)? else { break };
            let tip = &self.state.progress.tip;
            rejected_on.push(tip.clone());
            let is_stuck = rejected_on.iter().filter(|on| *on == tip).count() >= MAX_ROUNDS_PER_TIP;
            if is_stuck || round == MAX_ROUNDS {
                return Err(error);
            }
            tracing::debug!("trying again: {}", error.message);
            // The pause is random, or machines on the same schedule would keep colliding.
            let pause = RandomState::new().hash_one(round) % (100 * u64::from(round));
            std::thread::sleep(Duration::from_millis(50 + pause));
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        if self.request.dry_run || !self.is_announced {
            return Ok(());
        }
        let newest = self.store.event(self.store.last_seq()?)?;
        self.state.progress.anchor = newest.map(|event| (event.seq, event.header.id));
        self.state.save(&self.context.paths)
    }
}
