//! `bun test`. A test's suite is its file.

use super::{OTHER, PathArguments, Runner};
use crate::command::checks::report::{RunnerReport, count, lines, starts_with_count};

pub const BUN: Runner = Runner {
    name: "bun",
    scan,
    paths: PathArguments::Patterns,
    filters: "-t= --test-name-pattern=",
    limits: "--only --bail",
    valued: "--timeout= --preload=",
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let (mut file, mut passed) = ("", None);
    let mut counted = false;
    for line in lines(output) {
        if let Some(name) = line.strip_prefix("(fail) ") {
            report.fail(name.rsplit_once(" [").map_or(name, |(name, _)| name), file);
        } else if let Some(path) =
            line.strip_suffix(':').filter(|path| path.contains('.') && !path.contains(' '))
        {
            file = path;
        } else if line.ends_with(" pass") && starts_with_count(line, "pass") {
            (passed, counted) = (Some(count(line, "pass")), true);
        } else if line.ends_with(" fail") && starts_with_count(line, "fail") {
            report.summary(passed.take().unwrap_or(0), count(line, "fail"));
        } else if line.starts_with("Ran ") && line.contains(" across ") && !counted {
            // A short `tail` shows only this line.
            report.passed = count(line, "test");
        }
    }
    report
}
