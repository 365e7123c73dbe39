//! Python's unittest, and Django's runner. A test's name is its dotted path.

use super::{OTHER, PathArguments, Runner, is_match};
use crate::command::checks::report::{RunnerReport, count, lines};

pub const UNITTEST: Runner = Runner {
    name: "unittest",
    scan,
    paths: PathArguments::Modules,
    filters: "-k=",
    limits: "-p= --pattern= -f --failfast --tag= --exclude-tag=",
    valued: "-s= -t= --settings= --parallel= --verbosity=",
    matches: |_, filter, name, _| is_match(filter, name),
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let mut ran = None;
    for line in lines(output) {
        let heading = line.strip_prefix("FAIL: ").or_else(|| line.strip_prefix("ERROR: "));
        let verbose = || line.strip_suffix(" ... FAIL").or_else(|| line.strip_suffix(" ... ERROR"));
        if let Some(name) = heading.or_else(verbose).and_then(name) {
            // A module that cannot be imported, or a class that cannot be set up, hides its tests.
            report.partial |= line.contains("_FailedTest") || line.contains(": setUp");
            report.fail(&name, &name);
        } else if let Some(name) = line.strip_suffix(" ... ok").and_then(name) {
            report.pass(&name);
        } else if line.starts_with("Ran ") && line.contains(" in ") {
            ran = Some(count(line, "test"));
        } else if line.starts_with("FAILED (") && line.contains('=') {
            report.summary(0, total(line, &["failures", "errors", "unexpected successes"]));
        } else if let Some(ran) =
            ran.take_if(|_| line == "OK" || line.starts_with("OK (") || line == "NO TESTS RAN")
        {
            report.summary(ran.saturating_sub(total(line, &["skipped"])), 0);
        }
    }
    // Each failing subtest is counted, under its test's one name.
    let headings =
        lines(output).filter(|line| line.starts_with("FAIL: ") || line.starts_with("ERROR: "));
    if report.failed > 0 && !report.failures.is_empty() && headings.count() == report.failed {
        report.failed = report.failures.len();
    }
    report
}

/// From `test_a (tests.A.test_a)`, or `test_a (tests.A)` before Python 3.11.
fn name(heading: &str) -> Option<String> {
    let (method, rest) = heading.split_once(" (")?;
    let (path, _) = rest.split_once(')')?;
    Some(match path {
        _ if method.contains(' ') || path.contains(' ') || path.is_empty() => return None,
        _ if path.contains("_FailedTest") => method.to_owned(),
        _ if path.ends_with(&format!(".{method}")) || method.starts_with("setUp") => {
            path.to_owned()
        }
        _ => format!("{path}.{method}"),
    })
}

/// The sum of these counts in `FAILED (failures=1, errors=2)`.
fn total(line: &str, kinds: &[&str]) -> usize {
    let counts = line.split(['(', ',', ')']).filter_map(|part| part.trim().split_once('='));
    let counts = counts.filter(|(kind, _)| kinds.contains(kind));
    counts.filter_map(|(_, number)| number.parse().ok()).fold(0, usize::saturating_add)
}
