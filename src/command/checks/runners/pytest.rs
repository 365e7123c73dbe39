//! pytest. A test's name is its node id, and its suite the file.

use super::{OTHER, Runner};
use crate::command::checks::report::{RunnerReport, count, lines, starts_with_count};

pub const PYTEST: Runner = Runner {
    name: "pytest",
    scan,
    filters: "-k=",
    limits: "-m= --deselect= --ignore= --ignore-glob=",
    valued: "-n= -p= -c= -o= -W= -r= --tb= --maxfail= --timeout= --color= --cov= --cov-report= \
        --durations= --rootdir= --junitxml= --log-level= --dist=",
    matches: |_, filter, name, _| {
        let name = name.to_lowercase();
        let holds = |term: &str| match term.trim().strip_prefix("not ") {
            Some(word) => !name.contains(word.trim()),
            None => name.contains(term.trim()),
        };
        !filter.contains('(')
            && filter.to_lowercase().split(" or ").any(|all| all.split(" and ").all(holds))
    },
    ..OTHER
};

/// The words that can follow the first number of the closing summary.
const OUTCOMES: &str = "passed failed error errors skipped deselected xfailed warning warnings";

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let mut headings = RunnerReport::default();
    let mut only_dots = None;
    for line in lines(output) {
        let bare = line.trim_matches(['=', ' ']);
        // xdist puts `[gw0] [ 50%]` first.
        let entry = line
            .split_once("%] ")
            .filter(|_| line.starts_with("[gw"))
            .map_or(line, |(_, rest)| rest);
        if starts_with_count(bare, OUTCOMES) && is_timed(bare)
            || bare.starts_with("no tests ran in ")
        {
            let failed = count(bare, "failed").saturating_add(count(bare, "error"));
            report.summary(count(bare, "passed"), failed);
        } else if let Some(rest) =
            entry.strip_prefix("FAILED ").or_else(|| entry.strip_prefix("ERROR "))
        {
            fail(&mut report, node_id(rest));
        } else if let Some((id, _)) =
            line.split_once(" FAILED").filter(|(id, _)| id.contains(".py::"))
        {
            fail(&mut report, id);
        } else if let Some((id, _)) =
            line.split_once(" PASSED").filter(|(id, _)| id.contains(".py::"))
        {
            report.pass(id);
        } else if line.starts_with("!!!") {
            report.partial = true;
        } else if line.starts_with("___") && line.contains("_ ") && !line.contains("coverage") {
            headings.fail(line.trim_matches('_'), "");
        } else if let Some(marks) = line.strip_suffix("[100%]") {
            only_dots =
                Some(marks.contains('.') && marks.trim().chars().all(|mark| ".sx".contains(mark)));
        }
    }
    if report.failures.is_empty() && report.failed > 0 {
        report.failures = headings.failures;
    } else if report.is_empty() && only_dots == Some(true) && !output.contains(['F', 'E']) {
        // With `-qq`, a passing run prints only dots.
        report.summary(1, 0);
    }
    report
}

/// "… in 0.03s", or "… in 61.20s (0:01:01)".
fn is_timed(summary: &str) -> bool {
    let time = summary.rsplit_once(" in ").and_then(|(_, time)| time.split(' ').next());
    time.is_some_and(|time| time.trim_end_matches('s').parse::<f64>().is_ok())
}

/// Strips the message after " - ". That separator may also occur inside a test's parameters.
fn node_id(entry: &str) -> &str {
    let plain = entry.split(" - ").next().unwrap_or(entry);
    match entry.find("] - ") {
        _ if !plain.contains('[') => plain,
        Some(end) => &entry[..=end],
        None => entry,
    }
}

fn fail(report: &mut RunnerReport, id: &str) {
    let file = id.split("::").next().unwrap_or(id);
    if file.ends_with(".py") && !file.contains(' ') {
        report.fail(id, file);
    }
}
