//! The tools whose output is read: a file each, with its options and its scanner.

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

pub struct Runner {
    pub name: &'static str,
    /// The runner whose scanner reads this one's output: `cargo` for `clippy`.
    pub toolchain: &'static str,
    /// When it gets through, the code compiles.
    pub compiles: bool,
    pub scan: fn(&str) -> RunnerReport,
    pub paths: PathArguments,
    /// Options, by what they do to the [`Selection`]. One that takes a value ends in `=`.
    pub filters: &'static str,
    pub limits: &'static str,
    pub variants: &'static str,
    pub valued: &'static str,
    /// Whether a filter matches a test's name, given its suite.
    pub matches: fn(&Selection, &str, &str, &str) -> bool,
    /// Whether a report without failures shows tests passing.
    pub passed: fn(&RunnerReport, View) -> bool,
    /// Whether a view may hide results although it shows a summary, given that those shown passed.
    pub is_cut: fn(View, bool) -> bool,
}

/// What a runner makes of arguments that are no options.
#[derive(Clone, Copy, PartialEq)]
pub enum PathArguments {
    Files,
    /// Any part of a file's path.
    Patterns,
    /// Python's dotted names.
    Modules,
    /// Go's: `./...` is a tree, any other path one package.
    Packages,
    /// They filter by name.
    None,
}

/// A tool whose output is not read, and the defaults of those that are.
const OTHER: Runner = Runner {
    name: "",
    toolchain: "",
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
