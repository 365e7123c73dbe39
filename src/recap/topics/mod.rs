//! What kind of work a session was, and what it was about.

mod subjects;
#[cfg(test)]
mod tests;
mod work;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

pub use subjects::stems;

use super::Recap;
use crate::event::SessionSummary;
use crate::language::priority;

/// A session's kind of work and its subjects, for listings and exports.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Profile {
    pub work_type: WorkType,
    /// In kebab case, the most significant first.
    pub topics: Vec<String>,
    pub keywords: Vec<String>,
}

impl Profile {
    /// A recap leaves out reads and searches, so `used_tools` says whether there were any.
    pub fn of(recap: &Recap, used_tools: bool) -> Self {
        let (topics, keywords) =
            subjects::of(&statements(recap), recap.files.all.iter().map(|file| file.path.as_str()));
        Self { work_type: WorkType::of(recap, used_tools), topics, keywords }
    }

    /// The profile of an imported summary. Whatever it does not state is guessed from its words.
    pub fn of_account(account: &SessionSummary) -> Self {
        let said = [&account.summary].into_iter().chain(&account.completed);
        let said: Vec<_> = said.map(|text| (text.as_str(), 1)).collect();
        let paths = || account.files.iter().map(String::as_str);
        let named = account.work_type.as_ref().and_then(|name| WorkType::from_str(name, true).ok());
        let (topics, keywords) = if account.topics.is_empty() {
            subjects::of(&said, paths())
        } else {
            (account.topics.clone(), account.keywords.clone())
        };
        let guessed = || work::of_changes(&said, paths()).unwrap_or_default();
        Self { work_type: named.unwrap_or_else(guessed), topics, keywords }
    }

    /// Whether each word of `topic` is among its topics and keywords, in the singular or plural.
    pub fn is_about(&self, topic: &str) -> bool {
        let own = self.topics.iter().chain(&self.keywords).flat_map(|text| subjects::stems(text));
        let own: Vec<_> = own.collect();
        let is_own = |word: &String| {
            own.iter().any(|own| own == word || (!word.is_ascii() && own.contains(word)))
        };
        let wanted = subjects::stems(topic);
        !wanted.is_empty() && wanted.iter().all(is_own)
    }
}

/// What was asked for and done, in words, each with a weight: a commit says more than a request.
fn statements(recap: &Recap) -> Vec<(&str, u32)> {
    let requests = recap.requests.all.iter().flat_map(|request| request.sentence_texts().take(12));
    let requests =
        requests.filter(|(_, weight)| *weight > priority::FILLER).map(|(text, _)| (text, 1));
    let tasks =
        recap.tasks.completed().chain(recap.tasks.open()).map(|task| (task.subject.as_str(), 2));
    let commits = recap.commands.commits.iter().map(|commit| (commit.subject.as_str(), 3));
    let plan = recap.requests.plan.iter().filter_map(|plan| Some((plan.text.lines().next()?, 2)));
    requests.chain(tasks).chain(commits).chain(plan).collect()
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ValueEnum,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum WorkType {
    ArchitectureDesign,
    Implementation,
    Troubleshooting,
    Exploration,
    Planning,
    Documentation,
    #[default]
    Discussion,
    Maintenance,
    Integration,
    Creative,
}

impl WorkType {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
