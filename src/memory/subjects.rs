//! The things with an exact name that one session dealt with: tests, pull requests, tickets and
//! branches.

use serde::{Deserialize, Serialize};

use super::push_bounded;
use crate::command::checks;
use crate::event::{CheckRun, Command};
use crate::language::words;
use crate::recap::EventRef;
use crate::util::text;

/// Prefixes of standards and models, which look like a ticket's.
const NOT_TICKETS: [&str; 12] =
    ["UTF", "SHA", "ISO", "AES", "RSA", "RFC", "GPT", "CRC", "HTTP", "TLS", "IEEE", "PEP"];
/// With more failures than this, one cause broke them all and no single name is of interest.
const MAX_FAILURES: usize = 5;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Subjects {
    pub settled: Vec<Subject>,
    /// Named in the turn that is under way.
    named: Vec<String>,
    failing: Vec<FailingTest>,
    has_turn_edited: bool,
}

/// A name, and what last happened to it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Subject {
    pub name: String,
    pub what: What,
    pub mark: EventRef,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum What {
    /// A test passed again after these files were edited.
    Fixed(Vec<String>),
    /// The start of the agent's closing message, in a turn about a pull request or a ticket.
    Answered(String),
    /// The same, in the last turn that edited files on a branch.
    WorkedOn(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct FailingTest {
    run: CheckRun,
    edited: Vec<String>,
}

impl Subjects {
    pub fn note_prompt(&mut self, typed: &str) {
        self.named.extend(references(typed));
        self.named.truncate(MAX_FAILURES);
    }

    pub fn note_edit(&mut self, path: &str) {
        self.has_turn_edited = true;
        for test in self.failing.iter_mut().filter(|test| test.edited.len() <= MAX_FAILURES) {
            if !test.edited.iter().any(|known| known == path) {
                test.edited.push(path.to_owned());
            }
        }
    }

    pub fn note_command(&mut self, command: &Command, mark: EventRef) {
        if command.command.contains("pr create") && command.exit_code == Some(0) {
            self.note_prompt(&command.output);
        }
        for run in &command.checks {
            for mut test in std::mem::take(&mut self.failing) {
                let earlier = test.run.clone();
                let passes = |name: &mut String| checks::clears(run, &earlier, Some(name));
                for name in test.run.failures.extract_if(.., passes) {
                    // After many edits, none can be called the fix. Nor can rewriting the test.
                    let is_source =
                        |path: &String| !path.contains("test") && !path.contains("spec.");
                    if test.edited.len() <= 3 && test.edited.iter().any(is_source) {
                        self.settle(name, What::Fixed(test.edited.clone()), mark);
                    }
                }
                test.run.failures.retain(|name| !run.failures.contains(name));
                if test.run.failures.len() == earlier.failures.len() {
                    self.failing.push(test);
                }
            }
            if !run.build && (1..=MAX_FAILURES).contains(&run.failures.len()) {
                let run = CheckRun { seen: Vec::new(), ..run.clone() };
                push_bounded(&mut self.failing, FailingTest { run, edited: Vec::new() }, 3);
            }
        }
    }

    pub fn note_turn_end(&mut self, message: &str, branch: Option<&str>, mark: EventRef) {
        let (named, has_edited) =
            (std::mem::take(&mut self.named), std::mem::take(&mut self.has_turn_edited));
        let branch = branch.filter(|name| has_edited && is_distinctive(name));
        if named.is_empty() && branch.is_none() {
            return;
        }
        let Some(gist) = gist(message) else { return };
        named.into_iter().for_each(|name| self.settle(name, What::Answered(gist.clone()), mark));
        if let Some(branch) = branch {
            self.settle(branch.to_owned(), What::WorkedOn(gist), mark);
        }
    }

    fn settle(&mut self, name: String, what: What, mark: EventRef) {
        self.settled.retain(|known| known.name != name);
        push_bounded(&mut self.settled, Subject { name, what, mark }, 12);
    }
}

/// The first sentences of a message that say something, unlike "Done." or a heading.
fn gist(message: &str) -> Option<String> {
    let message = text::head(message, 1000);
    let spans = words::split(message).into_iter().filter(|span| !span.is_pasted);
    let sentences = spans.map(|span| &message[span.range]).filter(|text| !text.starts_with('|'));
    let telling = sentences.skip_while(|text| text.starts_with('#') || text.chars().count() < 25);
    let first: Vec<_> = telling.take(3).collect();
    let is_lead_in = |text: &&str| text.trim_end_matches('*').ends_with(':');
    (!first.iter().all(is_lead_in)).then(|| text::one_line(&first.join(" "), 160))
}

/// Whether a name cannot be taken for a plain word.
fn is_distinctive(name: &str) -> bool {
    let has_inner_capital =
        name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase);
    name.len() >= 8 && (name.contains(['/', '-', '_']) || has_inner_capital)
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| c.is_whitespace() || "\"'`()[]<>,;!?*".contains(c);
    text.split(is_break)
        .map(|token| token.trim_end_matches(['.', ':']))
        .filter(|token| !token.is_empty())
}

/// The pull requests and tickets in a text, each in one spelling.
fn references(text: &str) -> Vec<String> {
    let is_number =
        |text: &str| (1..8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    let (mut found, mut before) = (Vec::new(), "");
    for token in tokens(text) {
        let follows = |word: &str| before.eq_ignore_ascii_case(word);
        let in_url = |path| token.split_once(path)?.1.split(['/', '#']).next();
        let bare = token.trim_start_matches('#');
        let pull = in_url("/pull/").or(in_url("/merge_requests/")).or(token.strip_prefix("PR#"));
        // "PR 1" is mostly the first of several that are planned.
        let is_numbered = bare != token || bare.len() > 1;
        let is_pull =
            (follows("pr") || follows("mr") || follows("request") && bare != token) && is_numbered;
        let pull = pull.or(is_pull.then_some(bare));
        // "Issue 2" is mostly an item of a list that the agent made.
        let issue = in_url("/issues/")
            .or((follows("issue") && bare != token && bare.len() > 1).then_some(bare));
        let ticket = token.split('/').find(|part| {
            part.split_once('-').is_some_and(|(team, number)| {
                (2..=10).contains(&team.len())
                    && team.bytes().all(|byte| byte.is_ascii_uppercase())
                    && is_number(number)
                    && !NOT_TICKETS.contains(&team)
            })
        });
        found.extend(pull.filter(|number| is_number(number)).map(|number| format!("PR {number}")));
        found.extend(
            issue.filter(|number| is_number(number)).map(|number| format!("issue {number}")),
        );
        found.extend(ticket.map(str::to_owned));
        before = token;
    }
    found
}

/// Everything in a prompt that could be the name of a subject.
pub fn names_in(typed: &str) -> Vec<String> {
    let mut names = references(typed);
    // Further on, such a name is mostly part of some pasted output.
    let distinctive = tokens(text::head(typed.lines().next().unwrap_or_default(), 160))
        .filter(|token| is_distinctive(token));
    names.extend(distinctive.map(|token| token.trim_start_matches("origin/").to_owned()));
    names
}
