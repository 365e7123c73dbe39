//! cargo's test, nextest, build, clippy and fmt.
//!
//! A failure's suite is written as cargo's own options for it: `-p demo --test text`.

mod scan;

use super::{OTHER, PathArguments, Runner, View};
use crate::command::checks::clears::Comparison;
use crate::command::checks::path;

pub const CARGO: Runner = Runner {
    name: "cargo",
    compiles: true,
    scan: scan::scan,
    paths: PathArguments::None,
    limits: "-p= --package= --exclude= --lib --bins --bin= --test= --doc --example= --skip= -E= --partition= --ignored",
    variants: "--features= -F= --all-features --no-default-features --ignored --include-ignored --target= -D=",
    valued: "--manifest-path= --color= -j= --jobs= --test-threads= --profile= -P= --format= \
        --message-format= --target-dir= --retries= --status-level= --max-fail= -W= -A=",
    matches: |chosen, filter, name, _| {
        if chosen.has("--exact") { name == filter } else { name.contains(filter) }
    },
    // cargo stops at a target that fails, so a tail that ends in an empty target has passed.
    passed: |report, view| {
        report.passed > 0 || matches!(view, View::Tail(_)) && !report.seen.is_empty()
    },
    is_cut: |view, _| matches!(view, View::Head(_)),
    ..OTHER
};
pub const CLIPPY: Runner = Runner { name: "clippy", parent: Some("cargo"), ..CARGO };
pub const FMT: Runner =
    Runner { name: "cargo fmt", parent: Some("cargo"), compiles: false, ..CARGO };

/// Like [`super::called`], for cargo's arguments.
pub fn called<'a>(args: &[&'a str]) -> Option<(&'static Runner, bool, Vec<&'a str>)> {
    let at = args.iter().position(|arg| !arg.starts_with(['-', '+']))?;
    let (runner, tests, rest) = match &args[at..] {
        ["test" | "t", rest @ ..] => (&CARGO, !rest.contains(&"--no-run"), rest),
        ["nextest", "run" | "r", rest @ ..] => {
            return Some((&CARGO, true, [rest, &[NEXTEST]].concat()));
        }
        ["build" | "b" | "check" | "c", rest @ ..] => (&CARGO, false, rest),
        ["clippy", rest @ ..] => (&CLIPPY, false, rest),
        ["fmt", rest @ ..] => (&FMT, false, rest),
        _ => return None,
    };
    Some((runner, tests, rest.to_vec()))
}

/// A made-up argument that marks a nextest run. Unlike cargo, nextest reports an early stop.
const NEXTEST: &str = "--nextest";

fn package(suite: &str) -> Option<&str> {
    suite.strip_prefix("-p ")?.split(' ').next()
}

/// The target part of a suite: `--test text` in `-p demo --test text`.
pub fn target(suite: &str) -> Option<&str> {
    suite.find("--").map(|at| &suite[at..])
}

/// Whether the failing test still runs under `limit`, an option of the later run.
pub fn admits(case: &Comparison, limit: &str) -> bool {
    let listed = |option: &str| case.now.limits.iter().any(|limit| limit == option);
    match limit.split_once(' ').unwrap_or((limit, "")) {
        _ if case.now.runner.toolchain() != "cargo" => false,
        ("-p", _) => same_package(case),
        ("--skip", part) => {
            case.earlier.build || !case.name.is_empty() && !case.name.contains(part)
        }
        ("--exclude", other) => package(case.suite).is_some_and(|own| own != other),
        ("--lib" | "--bins" | "--bin" | "--test" | "--doc" | "--example", _) => {
            match target(case.suite) {
                Some(own) => listed(own) || own.starts_with("--bin ") && listed("--bins"),
                None => case.earlier.build && !case.suite.is_empty(),
            }
        }
        _ => false,
    }
}

/// Whether the later run's `-p` options, if any, include the package that failed.
pub fn same_package(case: &Comparison) -> bool {
    let [now, then] = [&case.now, &case.then]
        .map(|run| run.limits.iter().filter_map(|limit| package(limit)).collect::<Vec<_>>());
    now.is_empty()
        || match package(case.suite) {
            Some(own) => now.contains(&own),
            None => {
                then.iter().all(|asked| now.contains(asked))
                    && (!then.is_empty() || case.later.seen.iter().any(|seen| seen == case.name))
            }
        }
}

/// Whether the later run started in the folder of the package that failed.
pub fn enters_package(case: &Comparison) -> bool {
    path::below(&case.now.folder, &case.then.folder).is_some()
        && package(case.suite) == Some(path::file_name(&case.now.folder))
}

/// False if the failure is a documentation test and the later run skips those. Only a plain `cargo
/// test` runs them.
pub fn runs_kind(case: &Comparison) -> bool {
    !case.name.contains("(line ")
        || ![NEXTEST, "--tests", "--all-targets"].iter().any(|option| case.now.has(option))
}

/// Whether the later run got as far as the failure's target: cargo stops after one that fails.
pub fn reached(case: &Comparison) -> bool {
    let later = case.later;
    let runs_every_target = case.now.has(NEXTEST) || case.now.has("--no-fail-fast");
    if later.runner != "cargo" || later.passed || runs_every_target {
        return true;
    }
    let stopped = later.suites.last().map_or("", String::as_str);
    let both_named = package(stopped).is_some() && package(case.suite).is_some();
    let order = |suite| {
        let own = target(suite)?;
        let kind = ["--lib", "--bin", "--test", "--bench", "--example", "--doc"]
            .iter()
            .position(|kind| own.starts_with(kind));
        Some((own == "--doc", package(suite).filter(|_| both_named), kind, own))
    };
    match (order(case.suite), order(stopped)) {
        (Some(own), Some(stopped)) => own <= stopped,
        _ => later.failures.iter().any(|name| case.earlier.failures.contains(name)),
    }
}
