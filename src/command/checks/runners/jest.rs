//! Jest. A test's suite is its file; a file that cannot be loaded fails under its own name.

use super::{OTHER, PathArguments, Runner};
use crate::command::checks::report::{RunnerReport, count, lines};

pub const JEST: Runner = Runner {
    name: "jest",
    scan,
    paths: PathArguments::Patterns,
    filters: "-t= --testNamePattern=",
    limits: "-o --onlyChanged --changedSince= --findRelatedTests --shard= --selectProjects= \
        --testPathIgnorePatterns= -c= --config=",
    variants: "-c= --config=",
    valued: "--maxWorkers= -w= --testTimeout= --env= --reporters= --watchAll=",
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let (mut file, mut unloaded, mut failed_files) = ("", Vec::new(), 0);
    let summed = output.contains("\nTests: ");
    for line in lines(output) {
        if let Some(path) = line.strip_prefix("FAIL ").and_then(path) {
            file = path;
        } else if let Some(path) = line.strip_prefix("PASS ").and_then(path) {
            report.pass(path);
            file = "";
        } else if line == "● Test suite failed to run" {
            report.partial |= file.is_empty();
            report.fail(file, file);
            if unloaded.len() < 50 && !unloaded.contains(&file) {
                unloaded.push(file);
            }
        } else if let Some(name) = line.strip_prefix("● ") {
            let notice = name == "Console" || name.ends_with(':') || name.contains("Warning");
            if !notice && (!file.is_empty() || name.contains(" › ") || summed) {
                report.fail(name, file);
            }
        } else if let Some(summary) = line.strip_prefix("Test Suites: ") {
            failed_files = count(summary, "failed");
            report.partial |= summary.contains(" of ") && !summary.contains("skipped");
        } else if let Some(summary) =
            line.strip_prefix("Tests: ").filter(|rest| rest.ends_with(" total"))
        {
            let failed = count(summary, "failed").saturating_add(unloaded.len());
            report.summary(count(summary, "passed"), failed.max(failed_files));
        } else if line.starts_with("No tests found") {
            report.summary(0, 0);
        } else if line.starts_with("Jest has detected the following") {
            // Open handles are listed with the same bullet.
            break;
        }
    }
    if report.summary_passed == Some(true) && report.failed == 0 {
        report.failures.clear();
    }
    // Only the "Test Suites" line counts files that could not be loaded.
    report.partial |= !output.contains("Test Suites: ");
    report
}

/// The file in `FAIL [project] file (5.1 s)`.
fn path(rest: &str) -> Option<&str> {
    rest.split(" (").next()?.rsplit(' ').next().filter(|path| path.contains('.'))
}
