//! One sync: take in what the remote has gained, then give it what it lacks.
//!
//! Nothing depends on which machine an event came from. An event is due exactly when it has not
//! been seen on the remote, and progress is saved only after the fact. So a sync may die at any
//! point, and a data folder may be copied or restored: the next sync reads more, and is right.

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
use crate::util::error::{Error, IoContext, Result};
use crate::util::{STDERR_ONLY, files};
use remote::{Address, Key, Progress, Push, State};

/// How long to wait for another sync of this data folder.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
const ROUNDS: u32 = 10;
/// A remote that rejects us this often without having moved has some other reason.
const ROUNDS_ON_ONE_TIP: usize = 3;

pub struct SyncRequest<'a> {
    pub remote: Option<Address>,
    pub key: Option<PathBuf>,
    pub dry_run: bool,
    /// Shown what would be sent, on a dry run or before the first push. An error stops the sync.
    pub announce: &'a dyn Fn(&SendPlan) -> Result<()>,
    /// Counts events.
    pub progress: ProgressBar,
}

#[derive(Default)]
pub struct SyncReport {
    pub remote: String,
    pub sent: u64,
    pub received: u64,
    pub damaged: usize,
    pub advice: Vec<String>,
}

struct SyncJob<'a> {
    context: &'a Context,
    store: &'a Store,
    request: SyncRequest<'a>,
    state: State,
    /// `None` while a key that was asked for is still to be made.
    key: Option<Key>,
    /// The remote is not remembered until the user has been told what goes there.
    is_announced: bool,
    arrived: Vec<PlaceId>,
    report: SyncReport,
}

pub fn run(context: &Context, store: &Store, request: SyncRequest) -> Result<SyncReport> {
    let folder = context.paths.sync();
    files::create_private_dir(&folder).cannot("create", &folder)?;
    let _lock = store::lock_file(&folder.join("lock"), Instant::now() + LOCK_TIMEOUT)?;
    let mut job = SyncJob::new(context, store, request)?;
    let outcome = job.check_progress().and_then(|()| job.rounds());
    // An order to forget may have come in, even if the push then failed.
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
        let is_to_be_made = request.key.as_ref().is_some_and(|path| !path.exists());
        let is_announced = is_announced && !is_to_be_made;
        state.key = request.key.clone().or(state.key);
        let key = state.key.as_deref().filter(|_| !is_to_be_made).map(Key::load).transpose()?;
        let report = SyncReport { remote: state.remote.to_string(), ..SyncReport::default() };
        Ok(Self { context, store, request, state, key, is_announced, arrived: Vec::new(), report })
    }

    /// Drops the saved progress if it no longer tells what is due.
    fn check_progress(&mut self) -> Result<()> {
        let left_out = left_out::find(self.context, self.store)?;
        for entry in left_out.idle {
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

    fn rounds(&mut self) -> Result<()> {
        let mut rejected_on = Vec::new();
        for round in 1.. {
            let branch = self.receive()?;
            let Push::Rejected(error) = self.send(&branch)? else { break };
            let tip = &self.state.progress.tip;
            rejected_on.push(tip.clone());
            let is_stuck = rejected_on.iter().filter(|on| *on == tip).count() >= ROUNDS_ON_ONE_TIP;
            if is_stuck || round == ROUNDS {
                return Err(error);
            }
            tracing::debug!("trying again: {}", error.message);
            // At random, or machines on one timer would keep colliding.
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
