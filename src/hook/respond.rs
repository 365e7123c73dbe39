//! What a hook does once its event is recorded. Most calls print nothing.

use std::io::{self, Write};
use std::path::PathBuf;

use super::{ahead, closing, remind};
use crate::briefing;
use crate::briefing::gather::GitQuery;
use crate::config::Paths;
use crate::event::Kind;
use crate::host::{self, BriefingPoint, Host, HostEvent};
use crate::project::{Context, DiskLocation};
use crate::record::{Gap, Outcome, Recording, nothing_is_recorded};
use crate::util::{Error, Result, text};

/// What is needed to answer a hook call. It is made before the event is recorded.
pub struct Response {
    host: Host,
    point: Option<BriefingPoint>,
    /// The main thread starts, rather than a subagent.
    starts_session: bool,
    git: GitQuery,
    /// What is wrong with the config.
    warnings: Vec<String>,
}

impl Response {
    pub fn new(host_event: &mut HostEvent, warnings: Vec<String>) -> Self {
        let point = host_event.briefing_point.take();
        let starts_session =
            matches!(point, Some(BriefingPoint::Session(_))) && host_event.agent_id.is_none();
        Self { host: host_event.host, point, starts_session, git: GitQuery::default(), warnings }
    }

    /// Starts git if a briefing will need it, so that it runs while the event is stored.
    pub fn prepare(&mut self, context: &Context, location: &DiskLocation) {
        if self.starts_session {
            self.git = GitQuery::start(context, location);
        }
    }

    /// Tells the user that there is nowhere to record: at each start, and at the first prompt of a
    /// session that was not told then.
    pub fn send_failure(self, host_event: &HostEvent, error: &Error) -> Result<()> {
        let gap = Gap::of(&Paths::under(PathBuf::new()), &host_event.session_id);
        let is_shown = self.starts_session || host_event.body.kind() == Kind::PromptSubmitted;
        if is_shown && (gap.claim_report() || self.starts_session) {
            return tell_user(&[nothing_is_recorded(error)]);
        }
        Ok(())
    }

    /// Prints the briefing or warning that is due, or exports the session if it has ended.
    pub fn send(self, context: &Context, recording: &Recording) -> Result<()> {
        let is_prompt = recording.kind == Kind::PromptSubmitted;
        ahead::run(context, recording);
        match (&recording.outcome, &recording.header.session_id, &recording.store) {
            (Outcome::Excluded, ..)
                if self.starts_session && context.redactor.exclusions.has_config_error =>
            {
                return tell_user(&self.warnings);
            }
            // At a start the briefing reports the loss. Of the other hooks, only a prompt's output
            // is shown to the user.
            (Outcome::Lost(error), Some(session), _) if self.starts_session || is_prompt => {
                let is_first_report = Gap::of(&context.paths, session).claim_report();
                if is_first_report && is_prompt {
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
        let Some(point) = &self.point else { return print(remind::reply(context, recording)) };
        let start =
            briefing::at_start(context, (self.host, point), recording, self.git, self.warnings);
        if let Err(error) = print(host::reply(Some(point), &start.briefing, &start.message)) {
            tracing::warn!("no briefing was given: {error}");
        }
        Ok(())
    }
}

/// Shows errors to the user, in a reply that has no briefing.
fn tell_user(errors: &[String]) -> Result<()> {
    print(host::reply(None, "", &format!("hookctl: {}", text::one_line(&errors.join(". "), 800))))
}

fn print(reply: Option<serde_json::Value>) -> Result<()> {
    reply.map_or(Ok(()), |reply| Ok(io::stdout().write_all(format!("{reply}\n").as_bytes())?))
}
