//! Checks the whole set-up. A fault stops recording or briefing; a warning is worth a look.

mod log;
mod owner;
mod registration;
mod store;

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use super::install::{client, command};
use crate::config::{self, Paths};
use crate::git::{Checkout, Status};
use crate::project::Context;
use crate::util::{Error, Result, Time, text, time};

const GIT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Fine,
    Warning,
    Fault,
}

#[derive(Debug)]
pub struct Finding {
    pub verdict: Verdict,
    pub topic: &'static str,
    pub text: String,
    pub remedy: Option<String>,
}

/// Collects the findings on one topic.
struct TopicFindings<'a> {
    name: &'static str,
    findings: &'a mut Vec<Finding>,
}

/// Runs every check, and returns the findings in the order in which they are shown.
pub fn examine() -> Result<Vec<Finding>> {
    let mut all = Vec::new();
    let findings = &mut all;
    registration::check(findings);
    let (context, faults) = Context::load_despite_errors()?;
    check_config(&mut TopicFindings { name: "config", findings }, &context.paths, faults);
    store::check(findings, &context);
    check_git(&mut TopicFindings { name: "git", findings });
    log::check(&mut TopicFindings { name: "log", findings }, &context.paths);
    Ok(all)
}

fn check_config(topic: &mut TopicFindings, paths: &Paths, faults: Vec<Error>) {
    if !faults.is_empty() {
        faults.into_iter().for_each(|fault| topic.error(fault));
    } else if paths.config.exists() {
        topic.fine(paths.config.display());
    } else {
        topic.fine(format!("defaults; there is no {}", paths.config.display()));
    }
    if config::hooks_are_disabled() {
        topic.fault("HOOKCTL_DISABLE makes every hook do nothing", "unset it");
    }
}

/// "5 minutes ago".
fn ago(time: Time) -> String {
    let age = time::now() - time;
    let units = [(age.num_days(), "day"), (age.num_hours(), "hour"), (age.num_minutes(), "minute")];
    match units.into_iter().find(|(count, _)| *count > 0) {
        Some((count, unit)) => format!("{} ago", text::count(count, unit)),
        None => "just now".into(),
    }
}

fn check_git(topic: &mut TopicFindings) {
    let git = command::on_path(Path::new("git"));
    let Some(version) = git.and_then(|git| client::version_of(&git)) else {
        let fault = "no working git on PATH, so briefings leave out the repository's state";
        return topic.warn(fault, "install git");
    };
    let checkout = std::env::current_dir().ok().and_then(|folder| Checkout::discover(&folder));
    match checkout.map(|checkout| checkout.run(Status::ARGS, GIT_TIMEOUT)) {
        Some(Err(error)) => topic.warn(
            format!("briefings here leave out the repository's state: {}", error.message),
            "make `git status` work in this folder",
        ),
        _ => topic.fine(version),
    }
}

impl TopicFindings<'_> {
    fn add(&mut self, verdict: Verdict, text: impl Display, remedy: Option<String>) {
        self.findings.push(Finding { verdict, topic: self.name, text: text.to_string(), remedy });
    }

    fn fine(&mut self, text: impl Display) {
        self.add(Verdict::Fine, text, None);
    }

    fn warn(&mut self, text: impl Display, remedy: impl Display) {
        self.add(Verdict::Warning, text, Some(remedy.to_string()));
    }

    fn fault(&mut self, text: impl Display, remedy: impl Display) {
        self.add(Verdict::Fault, text, Some(remedy.to_string()));
    }

    fn error(&mut self, error: Error) {
        self.add(Verdict::Fault, error.message, error.hint);
    }

    /// Returns the value, or records the error as a fault.
    fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error(error)).ok()
    }
}
