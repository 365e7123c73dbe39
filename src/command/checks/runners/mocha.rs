//! Mocha, which names no files.

use super::{OTHER, PathArguments, Runner, View};
use crate::command::checks::report::{RunnerReport, count, lines, numbered, starts_with_count};

pub const MOCHA: Runner = Runner {
    name: "mocha",
    scan,
    paths: PathArguments::Patterns,
    filters: "-g= --grep= -f= --fgrep=",
    limits: "-i --invert -b --bail --ignore= --exclude=",
    valued: "-r= --require= -R= --reporter= -t= --timeout= --config=",
    // Failures are counted on a line of their own, after the passes.
    is_cut: |view, _| matches!(view, View::Head(_) | View::Filtered),
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    // A failure's title runs over several lines, up to a colon.
    let mut title: Vec<&str> = Vec::new();
    for line in lines(output) {
        if starts_with_count(line, "passing") && line.ends_with(')') {
            report.summary(count(line, "passing"), 0);
        } else if starts_with_count(line, "failing") && line.ends_with("failing") {
            report.summary(0, count(line, "failing"));
        } else if let Some(first) = numbered(line).filter(|_| report.failed > 0) {
            title = vec![first];
        } else if (1..10).contains(&title.len()) {
            title.push(line);
        }
        if title.last().is_some_and(|last| last.ends_with(':')) {
            report.fail(std::mem::take(&mut title).join(" ").trim_end_matches(':'), "");
        }
    }
    report
}
