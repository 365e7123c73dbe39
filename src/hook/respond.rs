//! What a hook does once its event is recorded. Most calls print nothing.

use std::io::{self, Write};

use super::closing;
use crate::briefing;
use crate::briefing::gather::GitQuery;
use crate::event::Kind;
use crate::host::{self, BriefingPoint, Host, HostEvent};
use crate::project::{Context, DiskLocation};
use crate::record::gaps::{Gap, nothing_is_recorded};
use crate::record::{Outcome, Recording};
use crate::util::error::Result;
use crate::util::text;

pub struct Response {
    host: Host,
    opening: Option<BriefingPoint>,
    /// The main thread starts, rather than a subagent.
    opens_session: bool,
    git: GitQuery,
    /// What is wrong with the config.
    faults: Vec<String>,
}

impl Response {
    pub fn new(host_event: &mut HostEvent, faults: Vec<String>) -> Self {
        let opening = host_event.opening.take();
        let opens_session =
            matches!(opening, Some(BriefingPoint::Session(_))) && host_event.agent_id.is_none();
        Self { host: host_event.host, opening, opens_session, git: GitQuery::default(), faults }
    }

    /// Starts git if a briefing will need it, so that it runs while the event is stored.
    pub fn prepare(&mut self, context: &Context, location: &DiskLocation) {
        if self.opens_session {
            self.git = GitQuery::start(context, location);
        }
    }

    pub fn give(self, context: &Context, recording: &Recording) -> Result<()> {
        let is_prompt = recording.kind == Kind::PromptSubmitted;
        match (&recording.outcome, &recording.header.session_id, &recording.store) {
            (Outcome::Excluded, ..)
                if self.opens_session && context.redactor.exclusions.are_unknown =>
            {
                return tell_user(&self.faults);
            }
            // A briefing reports the loss anyway. Of the other hooks, only a prompt's has a reader.
            (Outcome::Lost(error), Some(session), _) if self.opens_session || is_prompt => {
                if Gap::of(&context.paths, session).claim_report() && is_prompt {
                    tell_user(&[nothing_is_recorded(error)])?;
                }
            }
            (_, Some(session), Some(store))
                if recording.kind == Kind::SessionEnded && recording.event().is_some() =>
            {
                closing::run(context, store, session);
            }
            _ => {}
        }
        let Some(opening) = &self.opening else { return Ok(()) };
        let told =
            briefing::at_start(context, (self.host, opening), recording, self.git, self.faults);
        if let Err(error) = print(host::reply(Some(opening), &told.briefing, &told.message)) {
            tracing::warn!("no briefing was given: {error}");
        }
        Ok(())
    }
}

/// Shows faults to the user alone, where there is no briefing to go with them.
fn tell_user(faults: &[String]) -> Result<()> {
    print(host::reply(None, "", &format!("hookctl: {}", text::one_line(&faults.join(". "), 800))))
}

fn print(reply: Option<serde_json::Value>) -> Result<()> {
    reply.map_or(Ok(()), |reply| Ok(io::stdout().write_all(format!("{reply}\n").as_bytes())?))
}
