//! go test, build and vet. A test's suite is its package, and an error's is its file.

use super::{LINT, OTHER, PathArguments, Runner, View, is_match};
use crate::command::checks::report::RunnerReport;

pub const GO: Runner = Runner {
    name: "go",
    compiles: true,
    scan,
    paths: PathArguments::Packages,
    filters: "-run=",
    limits: "-short -skip= -failfast",
    variants: "-tags= -race",
    valued: "-count= -timeout= -o= -p= -parallel= -coverprofile= -covermode= -coverpkg= -ldflags= -bench=",
    matches: |_, filter, name, _| {
        let mut levels = name.split('/');
        filter
            .split('/')
            .all(|part| levels.next().is_some_and(|level| is_match(&part.replace(' ', "_"), level)))
    },
    // There is no count of failures, only a last line that says FAIL.
    is_cut: |view, passed| !(view == View::Whole || passed && matches!(view, View::Tail(_))),
    ..OTHER
};
pub const VET: Runner = Runner { name: "go vet", parent: Some("go"), ..GO };

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let (mut in_package, mut failed) = (false, false);
    for line in output.lines() {
        if let Some(rest) = line.trim_start().strip_prefix("--- FAIL: ") {
            let name = rest.split(' ').next().unwrap_or(rest);
            // Keep the failing subtest and drop its parent, which is less specific.
            report.failures.retain(|(parent, _)| {
                !name.strip_prefix(parent).is_some_and(|rest| rest.starts_with('/'))
            });
            report.fail(name, "");
        } else if let Some((package, rest)) =
            line.strip_prefix("ok  \t").and_then(|rest| rest.split_once('\t'))
        {
            let ran = !rest.contains("[no tests to run]");
            report.summary(usize::from(ran), 0);
            if ran {
                report.pass(package);
            }
        } else if line.starts_with("FAIL\t") && line.ends_with(" failed]") {
            (report.built, report.partial) = (Some(false), true);
        } else if let Some((package, _)) =
            line.strip_prefix("FAIL\t").and_then(|rest| rest.split_once('\t'))
        {
            let mut named = false;
            for (_, suite) in report.failures.iter_mut().filter(|(_, suite)| suite.is_empty()) {
                package.clone_into(suite);
                named = true;
            }
            report.summary(0, usize::from(!named));
            report.partial |= !named;
        } else if line.starts_with("panic: ") {
            report.partial = true;
        } else if let Some((file, error)) = error(line) {
            // vet's own findings come under no heading, or under `# [package]`.
            report.error(&error, if in_package || line.starts_with("vet: ") { file } else { LINT });
        }
        if line.starts_with("# ") {
            in_package = !line.starts_with("# [");
        }
        failed |= line == "FAIL";
    }
    // Tests can log lines that look like compiler errors. Drop them unless a build failed.
    if report.summary_passed.is_some() && !output.contains(" failed]") {
        (report.errors, report.built) = (Vec::new(), None);
    }
    if failed
        && report.summary_passed.is_some()
        && report.built.is_none()
        && !report.has_failing_tests()
    {
        report.summary(0, 1);
    }
    report
}

/// `text/text.go:2:13: message`: the file, and the line without its column.
fn error(line: &str) -> Option<(&str, String)> {
    let (place, message) = line.strip_prefix("vet: ").unwrap_or(line).split_once(": ")?;
    let (place, _) = place.rsplit_once(':')?;
    let (file, _) = place.rsplit_once(':')?;
    (file.ends_with(".go") && !file.contains([' ', '\t']))
        .then(|| (file, format!("{place}: {message}")))
}
