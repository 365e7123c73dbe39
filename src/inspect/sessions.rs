//! Chooses sessions to list.

use super::profiles::Profiles;
use crate::project::selected_sessions;
use crate::recap::{Profile, WorkType};
use crate::store::{Filter, Session, Store};
use crate::util::Result;

/// Which sessions are wanted, of those that have work in them.
pub struct SessionQuery {
    pub filter: Filter,
    pub work_type: Option<WorkType>,
    pub topic: Option<String>,
    pub limit: usize,
    /// A profile takes a fold of the session, so it is left blank unless it is needed.
    pub with_profiles: bool,
}

impl SessionQuery {
    /// The newest sessions that match, oldest first.
    pub fn run(&self, store: &Store, profiles: &mut Profiles) -> Result<Vec<(Session, Profile)>> {
        let is_filtered = self.work_type.is_some() || self.topic.is_some();
        let fetch_limit = if is_filtered { usize::MAX } else { self.limit };
        let mut sessions = Vec::new();
        for session in selected_sessions(store, &self.filter, fetch_limit, |_| true)? {
            let needs_profile = is_filtered || self.with_profiles;
            let profile = if needs_profile { profiles.of(&session)? } else { Profile::default() };
            if self.work_type.is_none_or(|wanted| wanted == profile.work_type)
                && self.topic.as_ref().is_none_or(|topic| profile.is_about(topic))
            {
                sessions.push((session, profile));
            }
            if sessions.len() == self.limit {
                break;
            }
        }
        profiles.save()?;
        sessions.reverse();
        Ok(sessions)
    }
}
