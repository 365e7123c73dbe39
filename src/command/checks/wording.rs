//! The words that most tools share: for a pass, for a failure, and for a wrong command. They serve
//! every tool, with or without a scanner of its own. All phrases here are in lower case.

use super::program::listed;
use super::steps::View;
use super::verdict::Check;

/// A verdict stands this close to the end of an output.
const CLOSING_LINES: usize = 12;
/// Words that overrule a runner's count of passes stand closer still.
const LAST_LINES: usize = 4;
const MAX_NAMES: usize = 5;
/// How task runners and build tools say that what they ran has failed.
const FAILURE_PHRASES: &str = "] error 1|] error 2|task failed|elifecycle|err_pnpm_recursive|\
    error: recipe `|\" exited with code |command failed with|failed to run task|lifecycle script|\
    build failed|build failure|failed!|failures!|test failed *";
const SUCCESS_PHRASES: &str = "build success|build succeeded|passed!|checks passed|no issues|\
    no fixes applied|built in|compiled successfully|success:|ok (";
/// What a summary counts, as in "2 failed" or "Errors: 0".
const FAILURE_NOUNS: &str =
    "failed failing failure failures error errors issue issues offense offenses";
const SUCCESS_NOUNS: &str = "passed passing";
/// An output with one of these, and without a verdict, is not taken for a pass.
const ERROR_PHRASES: &str =
    "error|fail|not found|no such|cannot|err!|***|✖|diff in|go: |timed out|killed|terminated";
/// Task runners that always end by saying so when a task fails.
const ANNOUNCERS: &str = "make just mise task pnpm yarn bun";
/// The command itself was wrong, or its tool is missing.
const USAGE_PHRASES: &str = "command not found|missing script|script not found|no rule to make|\
    unrecognized subcommand|unrecognized argument|unrecognized option|unexpected argument|\
    unknown option|unknown flag|unknown command|no such command|no such option|not defined: -|\
    command you are looking for|could not determine executable|does not contain recipe|no task |\
    not found in root project|unknown lifecycle phase|docker daemon|no such service|\
    \" is not running|no test target|did not match any|matched no packages|no go files|\
    does not contain main module|directory not found|is not in std|could not find `cargo.toml`|\
    could not read package.json|no makefile found|not importable|cd: |cd:1: ";
/// These mean a wrong command only if what is missing is one of the command's own words.
const MISSING_PHRASES: &str =
    "no module named|not found|no such file|has no attribute|can't open file";

/// What the end of an output says.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Failed,
    Passed,
    Unsaid,
}

fn has_any(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

fn closing(output: &str) -> impl Iterator<Item = String> {
    let lines = output.lines().rev().filter(|line| !line.trim().is_empty());
    lines.take(CLOSING_LINES).map(str::to_lowercase)
}

/// The last verdict in an output.
pub fn verdict(output: &str) -> Verdict {
    last_verdict(closing(output))
}

/// Whether the very last lines report a failure.
pub fn ends_failing(output: &str) -> bool {
    last_verdict(closing(output).take(LAST_LINES)) == Verdict::Failed
}

fn last_verdict(lines: impl Iterator<Item = String>) -> Verdict {
    let mut found = Verdict::Unsaid;
    for line in lines.filter(|line| !is_diagnostic(line.trim_start())) {
        let (failures, passes) = (counted(&line, FAILURE_NOUNS), counted(&line, SUCCESS_NOUNS));
        if has_any(&line, FAILURE_PHRASES) || failures > Some(0) {
            return Verdict::Failed;
        } else if has_any(&line, SUCCESS_PHRASES) || passes > Some(0) || failures == Some(0) {
            found = Verdict::Passed;
        } else if found == Verdict::Passed
            && !line.contains(" › ")
            && counted(&line, "skipped flaky").is_none()
        {
            // A summary may take several lines. What stands above it is the tests' own output.
            break;
        }
    }
    found
}

/// The highest count of these things in a summary line. `None` for any other line: a summary is
/// mostly numbers and what they count, unlike a test's name or a logged sentence.
fn counted(line: &str, nouns: &str) -> Option<usize> {
    let words: Vec<_> =
        line.split([' ', '\t', ',', ';', '(', ')', '|']).filter(|word| !word.is_empty()).collect();
    let number = |word: &str| word.trim_end_matches('.').parse::<usize>().ok();
    let first_number = words.iter().position(|word| number(word).is_some())?;
    let is_summary = first_number <= 3 && !line.trim_start().starts_with(['✓', '✔', '√']);
    let counts_follow = words[..first_number].last().is_some_and(|word| word.ends_with(':'))
        && words.get(first_number + 1).is_none_or(|word| word.ends_with(':'));
    let counts = words.windows(2).filter_map(|pair| {
        let (count, noun) = if counts_follow { (pair[1], pair[0]) } else { (pair[0], pair[1]) };
        number(count).filter(|_| listed(nouns, noun.trim_end_matches([':', '.'])))
    });
    counts.max().filter(|_| is_summary)
}

/// Whether a task runner says that this step's task is the one that failed.
pub fn blames(output: &str, check: &Check) -> bool {
    let Some(task) = check.program.task.as_deref() else { return false };
    let is_task = |word: &str| {
        word.strip_prefix(task).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    };
    // The task runner writes to stderr, which a host may put before or after the rest.
    let mut failures = output.lines().filter(|line| has_any(&line.to_lowercase(), FAILURE_PHRASES));
    failures.any(|line| line.split([' ', '[', ']', '"', '`']).any(is_task))
}

/// Whether a check passed, given that nothing says that it failed.
pub fn ended_well(output: &str, verdict: Verdict, check: &Check) -> bool {
    if !matches!(check.view, View::Whole | View::Tail(_)) {
        return false;
    }
    let is_echo = |line: &&str| line.starts_with("> ") || line.starts_with("$ ");
    let said = output.lines().filter(|line| !is_echo(line)).collect::<Vec<_>>().join("\n");
    let name = &*check.program.name;
    let is_silent = said.trim().is_empty() || matches!(name, "tsc" | "go" | "go vet");
    let would_say = check.program.task.is_some() && listed(ANNOUNCERS, check.program.tool())
        || is_silent && check.view == View::Whole && !check.program.tests;
    verdict == Verdict::Passed
        || would_say
            && !check.step.may_hide_errors
            && check.view != View::Tail(1)
            && !has_any(&said.to_lowercase(), ERROR_PHRASES)
}

/// Whether the command was wrong, so that it checked nothing: it neither failed nor passed.
pub fn never_started(output: &str, check: &Check) -> bool {
    if check.runs.iter().any(|run| run.passed || run.total > run.failed || run.failed > 1) {
        return false;
    }
    let command = check.step.command.to_lowercase();
    let is_own = |word: Option<&str>| {
        let word = word.unwrap_or_default().trim_matches(['\'', '"', '`', ':']);
        let names = |own: &str| {
            own == word
                || own.contains('.') && own.split('.').any(|part| part == word)
                || word.contains('.') && own.starts_with(word)
                || word.ends_with(&format!("/{own}"))
        };
        !word.is_empty() && command.split(' ').any(names)
    };
    let lacks_own_word = |line: &str| {
        MISSING_PHRASES.split('|').filter_map(|phrase| line.split_once(phrase)).any(
            |(before, after)| {
                is_own(before.split_whitespace().next_back())
                    || is_own(after.trim_start_matches(':').split_whitespace().next())
            },
        )
    };
    let names_failures = check.runs.iter().any(|run| !run.failures.is_empty());
    closing(output).any(|line| {
        let is_usage = has_any(&line, USAGE_PHRASES) || line.starts_with("usage:");
        is_usage && !names_failures && !is_diagnostic(&line) || lacks_own_word(&line)
    })
}

/// Whether a line has the form `file.ext:12…: message` or `file.ext(12,3): message`.
fn is_diagnostic(line: &str) -> bool {
    let Some((place, _)) = line.split_once(' ') else { return false };
    place.split_once([':', '(']).is_some_and(|(file, rest)| {
        file.contains('.')
            && file.ends_with(char::is_alphabetic)
            && rest.starts_with(|first: char| first.is_ascii_digit())
    })
}

/// The failing test that a line names, in the forms of Gradle, Maven, dotnet and Playwright.
fn failing_test(line: &str) -> Option<&str> {
    let gradle = || line.strip_suffix(" FAILED").filter(|name| name.contains(" > "));
    let maven = || line.strip_prefix("[ERROR]   ")?.split([':', ' ']).next();
    let dotnet = || Some(line.strip_prefix("Failed ")?.split_once(" [")?.0);
    let playwright = || {
        let (number, name) = line.split_once(") ").unwrap_or(("0", line));
        let has_project = name.starts_with('[') && name.contains("] › ");
        let is_failure = has_project || is_diagnostic(name) && name.contains(" › ");
        (number.parse::<u32>().is_ok() && is_failure).then(|| name.trim_end_matches(['─', ' ']))
    };
    gradle().or_else(maven).or_else(dotnet).or_else(playwright).filter(|name| !name.is_empty())
}

/// The first failing tests, or the first findings of a compiler or linter.
pub fn names(output: &str, tests: bool) -> Vec<String> {
    let mut names = Vec::new();
    for line in output.lines().map(str::trim) {
        let name = if tests { failing_test(line) } else { is_diagnostic(line).then_some(line) };
        let name = name.map(|name| crate::util::text::one_line(name, 200));
        names.extend(name.filter(|name| !names.contains(name)));
        if names.len() == MAX_NAMES {
            break;
        }
    }
    names
}
