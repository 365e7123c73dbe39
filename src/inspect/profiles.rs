//! Sessions' work types, topics and delta ids.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::event::{Body, PlaceId, Seq, SessionSummary};
use crate::exchange::formats::delta::{self, DeltaId};
use crate::exchange::{Ledger, export};
use crate::project::Context;
use crate::recap::Profile;
use crate::store::{Cache, Session, Store};
use crate::util::Result;

const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// Computes sessions' profiles, and caches them on disk.
pub struct Profiles<'a> {
    context: &'a Context,
    store: &'a Store,
    ledger: Option<Ledger>,
    saved: HashMap<PlaceId, SavedProfiles>,
    /// The store's newest event at the start.
    seen: Seq,
}

/// One place's profiles from earlier listings, each with the counts that it was made at.
#[derive(Default, Serialize, Deserialize)]
struct SavedProfiles {
    profiles: HashMap<String, (SessionCounts, Profile)>,
    #[serde(skip)]
    is_dirty: bool,
}

type SessionCounts = (i64, u32, u32);

impl<'a> Profiles<'a> {
    pub fn new(context: &'a Context, store: &'a Store) -> Result<Self> {
        let (ledger, seen) = (Ledger::if_any(store)?, store.last_seq()?);
        Ok(Self { context, store, ledger, saved: HashMap::new(), seen })
    }

    pub fn of(&mut self, session: &Session) -> Result<Profile> {
        let stamp = (session.last.timestamp_micros(), session.prompts, session.tool_calls);
        let known = self.saved_at(session.place).profiles.get(&session.id);
        if let Some((_, profile)) =
            known.filter(|(made_at, _)| *made_at == stamp && session.account.is_none())
        {
            return Ok(profile.clone());
        }
        let profile = self.make(session)?;
        let saved = self.saved_at(session.place);
        saved.profiles.insert(session.id.clone(), (stamp, profile.clone()));
        saved.is_dirty = true;
        Ok(profile)
    }

    pub fn save(&self) -> Result<()> {
        for (&place, saved) in self.saved.iter().filter(|(_, saved)| saved.is_dirty) {
            Cache::new(&self.context.paths, "profiles", place)
                .write(saved, self.store, self.seen)?;
        }
        Ok(())
    }

    fn saved_at(&mut self, place: PlaceId) -> &mut SavedProfiles {
        let read = || Cache::new(&self.context.paths, "profiles", place).read().unwrap_or_default();
        self.saved.entry(place).or_insert_with(read)
    }

    fn make(&self, session: &Session) -> Result<Profile> {
        if let Some(account) = account(self.store, session)? {
            return Ok(Profile::of_account(&account));
        }
        let recap = export::redacted_recap(self.context, self.store, &session.id)?;
        Ok(Profile::of(&recap, session.tool_calls > 0))
    }

    /// Assigns a delta id to each session that has a prompt, even before its delta is exported.
    pub fn give_ids<'s>(&mut self, sessions: impl Iterator<Item = &'s Session>) -> Result<()> {
        let mut without_id = Vec::new();
        for session in sessions.filter(|session| session.prompts > 0) {
            if self.delta_id(session)?.is_none() {
                without_id.push(session);
            }
        }
        if without_id.is_empty() {
            return Ok(());
        }
        without_id.sort_by_key(|session| (session.first, &session.id));
        let ledger = self.ledger.insert(Ledger::open(self.store, LOCK_TIMEOUT)?);
        ledger.transaction(|| {
            let mut last = i64::MIN;
            for session in without_id {
                if ledger.id_of(&session.id)?.is_none() {
                    last = ledger.free_id(DeltaId::at(session.first).0.max(last))?;
                    ledger.assign_id(last, &session.id)?;
                }
            }
            Ok(())
        })
    }

    pub fn delta_id(&self, session: &Session) -> Result<Option<String>> {
        if session.host == delta::FORMAT {
            return Ok(account(self.store, session)?.map(|account| account.source_id));
        }
        let id = self.ledger.as_ref().map(|ledger| ledger.id_of(&session.id)).transpose()?;
        Ok(id.flatten().map(|id| DeltaId(id).to_string()))
    }
}

/// The summary that an imported session came with, if any.
pub fn account(store: &Store, session: &Session) -> Result<Option<SessionSummary>> {
    let event = session.account.map(|seq| store.event(seq)).transpose()?.flatten();
    Ok(match event.and_then(|event| event.body()) {
        Some(Body::SessionImported(account)) => Some(account),
        _ => None,
    })
}

/// The session that a delta's id or file name stands for: one of ours, or else an imported one.
pub fn session_of_delta(store: &Store, reference: &str) -> Result<Option<Session>> {
    let name = reference.rsplit('/').next().unwrap_or_default();
    let Some(id) = DeltaId::parse(reference).or(DeltaId::of_file(name)) else { return Ok(None) };
    let ledger = Ledger::if_any(store)?;
    if let Some(session) = ledger.map(|ledger| ledger.session_of(id.0)).transpose()?.flatten() {
        return store.session(&session);
    }
    for session in
        store.newest_sessions(None, usize::MAX, |session| session.host == delta::FORMAT)?
    {
        if account(store, &session)?.is_some_and(|account| account.source_id == id.to_string()) {
            return Ok(Some(session));
        }
    }
    Ok(None)
}
