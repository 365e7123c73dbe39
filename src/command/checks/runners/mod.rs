//! The tools whose output is parsed. Each has a file with its options and its scanner.

mod bun;
pub mod cargo;
mod go;
mod jest;
mod mix;
mod mocha;
mod node;
mod pytest;
mod rspec;
mod tsc;
mod unittest;
mod vitest;

use super::report::RunnerReport;
use super::selection::Selection;
use super::steps::View;

/// The suite of an error that only a linter gives.
pub const LINT: &str = "lint";

/// How to read one tool's arguments and output.
pub struct Runner {
    pub name: &'static str,
    /// Set if another runner's scanner reads this one's output: `cargo` for `clippy`.
    pub parent: Option<&'static str>,
    /// A successful run proves that the code compiles.
    pub compiles: bool,
    pub scan: fn(&str) -> RunnerReport,
    pub paths: PathArguments,
    /// Options that select tests by name. This list and the next three are separated by spaces, and
    /// an option that takes a value ends in `=`.
    pub filters: &'static str,
    /// Options that leave tests out.
    pub limits: &'static str,
    /// Options that add tests or change how they are built.
    pub variants: &'static str,
    /// Other options that take a value, listed so that the value is not taken for a path.
    pub valued: &'static str,
    /// Whether a filter matches a test's name, given its suite.
    pub matches: fn(&Selection, &str, &str, &str) -> bool,
    /// Whether a report without failures shows tests passing.
    pub passed: fn(&RunnerReport, View) -> bool,
    /// Whether this view may hide results even though it shows a summary. The flag says whether the
    /// visible results passed.
    pub is_cut: fn(View, bool) -> bool,
}

impl Runner {
    /// The name of the runner whose scanner reads this one's output. Usually its own.
    pub fn toolchain(&self) -> &'static str {
        self.parent.unwrap_or(self.name)
    }
}

/// How a runner interprets its positional arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum PathArguments {
    Files,
    /// Any part of a file's path.
    Patterns,
    /// Python's dotted names.
    Modules,
    /// Go's: `./...` is a tree, any other path one package.
    Packages,
    /// They are not paths, but filters on test names.
    None,
}

/// Stands for any tool without a scanner, and supplies the defaults for the other runners.
const OTHER: Runner = Runner {
    name: "",
    parent: None,
    compiles: false,
    scan: |_| RunnerReport::default(),
    paths: PathArguments::Files,
    filters: "",
    limits: "-e= -k= -g= --grep= --filter= --tests= --select= -Dtest= -R=",
    variants: "",
    valued: "--ext= --max-warnings= --format= -j=",
    matches: |_, filter, name, _| is_match(filter, &name.replace(" › ", " ").replace(" > ", " ")),
    passed: |report, _| report.passed > 0,
    is_cut: |_, _| false,
};

pub const ALL: &[&Runner] = &[
    &cargo::CARGO,
    &cargo::CLIPPY,
    &cargo::FMT,
    &go::GO,
    &go::VET,
    &tsc::TSC,
    &pytest::PYTEST,
    &unittest::UNITTEST,
    &jest::JEST,
    &vitest::VITEST,
    &node::NODE,
    &mocha::MOCHA,
    &bun::BUN,
    &rspec::RSPEC,
    &mix::MIX,
];

/// The runner with this name. An unknown name gives a runner whose name is empty.
pub fn named(name: &str) -> &'static Runner {
    ALL.iter().copied().find(|runner| runner.name == name).unwrap_or(&OTHER)
}

/// The runner that a command calls, whether it runs tests, and its arguments without the verb.
pub fn called<'a>(
    program: &str,
    args: &[&'a str],
) -> Option<(&'static Runner, bool, Vec<&'a str>)> {
    let (name, tests, args) = match (program, args) {
        ("cargo", _) => return cargo::called(args),
        ("go", ["test", rest @ ..]) => ("go", true, rest),
        ("go", ["build", rest @ ..]) => ("go", false, rest),
        ("go", ["vet", rest @ ..]) => ("go vet", false, rest),
        ("tsc" | "vue-tsc" | "tsgo", _) => ("tsc", false, args),
        ("unittest", ["discover", rest @ ..]) | ("vitest", ["run", rest @ ..]) => {
            (program, true, rest)
        }
        ("bun" | "mix", ["test", rest @ ..]) => (program, true, rest),
        ("node" | "tsx", _) if args.contains(&"--test") => ("node", true, args),
        ("pytest" | "unittest" | "jest" | "vitest" | "mocha" | "rspec", _) => (program, true, args),
        _ => return None,
    };
    Some((named(name), tests, args.to_vec()))
}

/// Matches the regular expressions that people filter tests with: `a|b`, `^a.*b$`, `(a|b)`.
/// Any other is taken literally, and so selects nothing.
pub fn is_match(pattern: &str, text: &str) -> bool {
    let (start, end) = (pattern.starts_with("^("), pattern.ends_with(")$"));
    let grouped = pattern.trim_start_matches('^').strip_prefix('(');
    let grouped = grouped.and_then(|inner| inner.trim_end_matches('$').strip_suffix(')'));
    grouped.unwrap_or(pattern).split('|').any(|choice| {
        let (start, end) = (start || choice.starts_with('^'), end || choice.ends_with('$'));
        let choice = choice
            .trim_start_matches('^')
            .trim_end_matches('$')
            .replace(".*", "*")
            .replace('\\', "");
        let parts: Vec<&str> = choice.split('*').collect();
        let in_order = parts.iter().try_fold(text, |rest, part| Some(rest.split_once(part)?.1));
        in_order.is_some()
            && (!start || parts.first().is_some_and(|first| text.starts_with(first)))
            && (!end || parts.last().is_some_and(|last| text.ends_with(last)))
    })
}
