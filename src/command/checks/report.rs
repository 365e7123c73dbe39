//! The results that one runner's scanner found in an output, and helpers for scanners.

use crate::util::text;

const MAX_FAILURES: usize = 50;
const MAX_ERRORS: usize = 5;
const MAX_SEEN: usize = 40;
const MAX_NAME: usize = 200;

#[derive(Clone, Default)]
pub struct RunnerReport {
    /// Failing tests, each with its file, package or target where that is shown.
    pub failures: Vec<(String, String)>,
    /// Build errors, each with its file, package or target where that is shown.
    pub errors: Vec<(String, String)>,
    /// Tests, files or packages that were seen to pass.
    pub seen: Vec<String>,
    pub passed: usize,
    pub failed: usize,
    /// Whether the last closing summary was a pass; `None` without one.
    pub summary_passed: Option<bool>,
    /// `None` if nothing shows whether it compiled.
    pub built: Option<bool>,
    /// Some selected tests did not run, or their failures are not listed.
    pub partial: bool,
}

impl RunnerReport {
    /// Records a failing test. If the list is full, the report becomes partial.
    pub fn fail(&mut self, name: &str, suite: &str) {
        self.partial |= !add(&mut self.failures, MAX_FAILURES, name, suite);
    }

    /// Records a build error.
    pub fn error(&mut self, message: &str, suite: &str) {
        self.built = Some(false);
        add(&mut self.errors, MAX_ERRORS, message, suite);
    }

    /// Records a test, file or package that passed.
    pub fn pass(&mut self, name: &str) {
        if self.seen.len() < MAX_SEEN && name.len() <= MAX_NAME {
            self.seen.push(name.to_owned());
        }
    }

    /// Adds the counts of a closing summary line. An output can have several.
    pub fn summary(&mut self, passed: usize, failed: usize) {
        self.passed = self.passed.saturating_add(passed);
        self.failed = self.failed.saturating_add(failed);
        self.summary_passed = Some(failed == 0);
    }

    pub fn has_failing_tests(&self) -> bool {
        self.failed > 0 || !self.failures.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_failing_tests() && self.summary_passed.is_none() && self.built.is_none()
    }
}

/// Adds an entry once; false if there is no room for it.
fn add(list: &mut Vec<(String, String)>, limit: usize, name: &str, suite: &str) -> bool {
    let name = text::one_line(name, MAX_NAME);
    if name.is_empty() || list.iter().any(|(known, _)| *known == name) {
        return true;
    }
    let room = list.len() < limit;
    if room {
        list.push((name, text::one_line(suite, MAX_NAME)));
    }
    room
}

/// The number before a word in a summary such as "2 failed, 1 passed". A plural counts too.
pub fn count(summary: &str, word: &str) -> usize {
    let words = || summary.split([' ', ',', ';']).filter(|word| !word.is_empty());
    let mut pairs = words().zip(words().skip(1));
    let found = pairs.find_map(|(number, next)| {
        (next.strip_suffix('s').unwrap_or(next) == word || next == word)
            .then(|| number.parse().ok())?
    });
    found.unwrap_or(0)
}

/// What follows the number in "12) name".
pub fn numbered(line: &str) -> Option<&str> {
    let (number, rest) = line.split_once(") ")?;
    number.parse::<u32>().is_ok().then_some(rest)
}

/// Whether a line begins with a number and then one of these words.
pub fn starts_with_count(line: &str, words: &str) -> bool {
    let mut parts = line.split([' ', ',']);
    parts.next().is_some_and(|number| number.parse::<u32>().is_ok())
        && parts.next().is_some_and(|word| super::program::listed(words, word))
}

/// The output's lines, trimmed, and without the labels that turbo and pnpm put before them.
pub fn lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().map(|line| {
        let unlabelled = match line.split_once(' ') {
            Some((label, rest)) if label.ends_with(":test:") => rest,
            Some((label, rest)) if label.contains('/') => {
                rest.strip_prefix("test: ").unwrap_or(line)
            }
            _ => line,
        };
        unlabelled.trim()
    })
}
