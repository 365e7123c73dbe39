//! Vitest. A test's suite is its file; a file that cannot be loaded fails under its own name.

use super::{OTHER, PathArguments, Runner};
use crate::command::checks::report::{RunnerReport, count, lines};

pub const VITEST: Runner = Runner {
    name: "vitest",
    scan,
    paths: PathArguments::Patterns,
    filters: "-t= --testNamePattern=",
    limits: "--changed --project= --shard= --exclude= --dir= -c= --config=",
    variants: "-c= --config=",
    valued: "--reporter= --pool= --environment= --testTimeout= --maxWorkers= --bail= --retry= --mode=",
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let (mut unloaded, mut failed_files) = (0, 0);
    for line in lines(output) {
        if let Some(entry) = line.strip_prefix("FAIL  ") {
            let head = entry.split(['>', '[']).next().unwrap_or(entry);
            // A project's label may stand before the file.
            let file = head.split_whitespace().next_back().unwrap_or_default();
            match entry.split_once(" > ") {
                Some((head, name)) => report.fail(name, head.rsplit(' ').next().unwrap_or(head)),
                None if entry.ends_with(" ]") => {
                    unloaded += 1;
                    report.fail(file, file);
                }
                None => {}
            }
        } else if let Some((file, _)) = line
            .strip_prefix("✓ ")
            .and_then(|rest| rest.split_once(" ("))
            .filter(|(_, rest)| rest.contains(" test"))
        {
            report.pass(file.trim());
        } else if let Some(summary) = line.strip_prefix("Test Files ") {
            failed_files = count(summary, "failed");
        } else if let Some(summary) = line.strip_prefix("Tests  ") {
            let [passed, failed, skipped, todo] =
                ["passed", "failed", "skipped", "todo"].map(|word| count(summary, word));
            let total = summary
                .rsplit_once('(')
                .and_then(|(_, total)| total.trim_end_matches(')').parse().ok());
            // After `--bail`, the counts fall short of the total.
            report.partial |= total
                > Some([passed, failed, skipped, todo].into_iter().fold(0, usize::saturating_add));
            report.summary(passed, failed.saturating_add(unloaded).max(failed_files));
        } else if line.starts_with("No test files found") {
            report.summary(0, 0);
        }
    }
    // Only the "Test Files" line counts files that could not be loaded.
    report.partial |= !output.contains("Test Files ");
    report
}
