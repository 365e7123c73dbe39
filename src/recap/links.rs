//! The pull requests, web pages and git revisions that a session dealt with.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded, take_where};
use crate::command::shell;
use crate::event::Command;
use crate::language::words;

const MAX_URL_BYTES: usize = 200;
const REVISION_VERBS: [&str; 8] =
    ["show", "diff", "log", "cherry-pick", "checkout", "switch", "rebase", "merge"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    /// In each list the most recently used is last.
    pub pull_requests: Vec<PullRequest>,
    pub pages: Vec<EventText>,
    /// Commits and branches that git was asked about.
    pub revisions: Vec<EventText>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PullRequest {
    pub mark: EventRef,
    pub number: u64,
    pub url: Option<String>,
    /// This session opened it.
    pub is_own: bool,
}

impl Links {
    /// Takes the addresses out of a prompt or a closing message, but not out of a log in it.
    pub(super) fn read(&mut self, mark: EventRef, text: &str) {
        if !text.contains("://") {
            return;
        }
        for span in words::split(text) {
            let part = &text[span.range];
            if !span.is_pasted || part.split_whitespace().count() <= 4 {
                urls(part).for_each(|url| self.add(mark, url, false));
            }
        }
    }

    /// Follows git, and GitHub's and GitLab's command-line programs.
    pub(super) fn follow_command(&mut self, command: &Command, mark: EventRef) {
        let may_matter =
            ["gh ", "glab ", "git "].iter().any(|program| command.command.contains(program));
        if !may_matter || command.exit_code != Some(0) {
            return;
        }
        for words in shell::simple_commands(&command.command) {
            match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
                ["gh", "pr", "create", ..] | ["glab", "mr", "create", ..] => {
                    let url = urls(&command.output).filter(|url| number_in(url).is_some()).last();
                    let is_new = !command.output.contains("already exists");
                    url.into_iter().for_each(|url| self.add(mark, url, is_new));
                }
                ["gh", "pr", _, number, ..] | ["glab", "mr", _, number, ..] => {
                    number.parse().into_iter().for_each(|number| self.touch(mark, number));
                }
                ["gh", "api", rest @ ..] => {
                    let number = rest.iter().find_map(|path| number_in(path));
                    number.into_iter().for_each(|number| self.touch(mark, number));
                }
                ["git", verb, rest @ ..] if REVISION_VERBS.contains(verb) => {
                    let named = rest.iter().take_while(|word| **word != "--");
                    let names = named
                        .flat_map(|word| word.split(':').next())
                        .flat_map(|word| word.split(".."));
                    let takes_branch = matches!(*verb, "switch" | "rebase" | "merge")
                        || (*verb == "checkout" && rest.contains(&"-b"));
                    for name in
                        names.filter(|name| is_hash(name) || (takes_branch && is_branch(name)))
                    {
                        take_where(&mut self.revisions, |known| known.text == name);
                        push_bounded(
                            &mut self.revisions,
                            EventText { mark, text: name.into() },
                            12,
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, mark: EventRef, url: &str, is_own: bool) {
        let Some(number) = number_in(url) else {
            take_where(&mut self.pages, |page| page.text == url);
            return push_bounded(&mut self.pages, EventText { mark, text: url.into() }, 12);
        };
        self.touch(mark, number);
        if let Some(known) = self.pull_requests.last_mut() {
            known.url.get_or_insert_with(|| url.split('#').next().unwrap_or(url).into());
            known.is_own |= is_own;
        }
    }

    fn touch(&mut self, mark: EventRef, number: u64) {
        let known = take_where(&mut self.pull_requests, |known| known.number == number);
        let new = PullRequest { mark, number, url: None, is_own: false };
        push_bounded(&mut self.pull_requests, known.unwrap_or(new), 8);
    }

    pub(super) fn prepend(&mut self, mut earlier: Self) {
        let is_new =
            |old: &PullRequest| self.pull_requests.iter().all(|new| new.number != old.number);
        earlier.pull_requests.retain(is_new);
        self.pull_requests.splice(..0, earlier.pull_requests);
        self.pages.splice(..0, earlier.pages);
    }
}

/// The web addresses in a text, without the punctuation around them.
pub fn urls(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_graphic() || "<>()[]\"'`*|".contains(c))
        .filter_map(|word| word.get(word.find("https://").or(word.find("http://"))?..))
        .map(|url| url.trim_end_matches(['.', ',', ';', ':', '!', '?']))
        .filter(|url| url.len() <= MAX_URL_BYTES && !url.ends_with("//") && !url.contains('{'))
}

fn is_hash(word: &str) -> bool {
    (7..=40).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Not a flag, a message or the main branch, which everybody knows.
fn is_branch(word: &str) -> bool {
    let is_name = word.chars().all(|c| c.is_alphanumeric() || "/_-.".contains(c));
    let is_main = matches!(word.rsplit('/').next(), Some("main" | "master" | "HEAD" | ""));
    is_name && !word.starts_with('-') && !is_main && word.len() <= MAX_URL_BYTES
}

/// The number in a pull request's address, as the common forges write it.
fn number_in(url: &str) -> Option<u64> {
    ["/pull/", "/pulls/", "/merge_requests/", "/pull-requests/"].iter().find_map(|part| {
        url.split_once(part)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    })
}
