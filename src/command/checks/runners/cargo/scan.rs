//! Reads what rustc, the test harness and nextest print.

use crate::command::checks::report::{RunnerReport, count};
use crate::command::checks::runners::LINT;

/// Recorded as a passing name when a target had no tests, and none were filtered out.
const EMPTY_TARGET: &str = "-";

pub fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let (mut message, mut targets) = (None, 0);
    let (mut listing, mut linted, mut coded, mut nextest) = (false, false, false, false);
    let mut broken: Option<String> = None;
    for line in output.lines() {
        let trimmed = line.trim();
        match line.strip_prefix("    ").filter(|_| listing) {
            Some(name) if !name.starts_with(' ') => report.fail(name, ""),
            _ => listing = line == "failures:",
        }
        if let (Some(message), Some(place)) = (message.take(), trimmed.strip_prefix("--> ")) {
            report.error(&located(place, message), "");
        }
        if let Some(summary) = line.strip_prefix("test result: ") {
            report.summary(count(summary, "passed"), count(summary, "failed"));
            if summary.contains(" 0 passed") && summary.contains(" 0 filtered out") {
                report.pass(EMPTY_TARGET);
            }
        } else if let Some((name, result)) =
            line.strip_prefix("test ").and_then(|rest| rest.rsplit_once(" ... "))
        {
            match result {
                "ok" => report.pass(name),
                "FAILED" => report.fail(name.trim_end_matches(" - should panic"), ""),
                _ => {}
            }
        } else if let Some(name) = line.strip_suffix(" --- FAILED") {
            report.fail(name, "");
        } else if let Some(rest) = line
            .strip_prefix("error: ")
            .and_then(|rest| rest.split_once("test failed, to rerun pass "))
        {
            targets += 1;
            target_failed(&mut report, rest.1.trim_matches(['`', '\'']));
        } else if line.starts_with("error: ") && line.ends_with(" failed:") {
            // `--no-fail-fast` ends by counting the failed targets. A cut output may lack some.
            let missing = count(line, "target").saturating_sub(targets);
            report.failed = report.failed.saturating_add(missing);
            report.partial |= missing > 0;
        } else if let Some(rest) = line.strip_prefix("error: could not compile `") {
            report.built = Some(false);
            // An error that also breaks the plain build is not the tests' own.
            broken = broken.filter(|known| !known.contains("--")).or_else(|| Some(unit(rest)));
        } else if let Some((kind, text)) =
            line.strip_prefix("error").and_then(|rest| rest.split_once(": "))
        {
            coded |= kind.starts_with("[E");
            message = Some(text);
        } else if let Some((place, rest)) = line
            .split_once(": error")
            .filter(|(place, _)| place.contains(".rs:") && !place.contains(' '))
        {
            report.error(&located(place, rest.split_once(": ").map_or(rest, |(_, text)| text)), "");
        } else if trimmed.starts_with("Finished ") && trimmed.contains("target(s) in") {
            report.built.get_or_insert(true);
        } else if trimmed.starts_with("= ") {
            linted |= trimmed.contains("clippy") || trimmed.contains("-D warnings");
        } else {
            nextest |= nextest_line(&mut report, trimmed);
        }
    }
    // A test may itself print compiler errors. Real ones come before any test runs, or together
    // with "could not compile".
    if broken.is_none() && (report.summary_passed.is_some() || nextest) {
        (report.errors, report.built) = (Vec::new(), Some(true));
    }
    let suite = if linted && !coded { LINT.to_owned() } else { broken.unwrap_or_default() };
    report.errors.iter_mut().for_each(|(_, own)| own.clone_from(&suite));
    report
}

/// `src/lib.rs:6: message`, without the column.
fn located(place: &str, message: &str) -> String {
    format!("{}: {message}", place.rsplit_once(':').map_or(place, |(line, _)| line))
}

fn target_failed(report: &mut RunnerReport, options: &str) {
    // With no summary of its own, the target crashed or its results were cut off.
    if report.summary_passed != Some(false) {
        report.summary(0, 1);
        report.partial = true;
    }
    for (_, suite) in report.failures.iter_mut().filter(|(_, suite)| suite.is_empty()) {
        options.clone_into(suite);
    }
}

/// Turns the rest of a "could not compile" line into cargo options: `-p demo --test text`.
fn unit(rest: &str) -> String {
    let (package, rest) = rest.split_once('`').unwrap_or((rest, ""));
    let kind =
        rest.strip_prefix(" (").and_then(|rest| rest.split_once(')')).map_or("", |(kind, _)| kind);
    match kind.replace('"', "").split(' ').collect::<Vec<_>>()[..] {
        ["lib", "test"] => format!("-p {package} --lib"),
        [kind @ "bin", name, "test"] | [kind @ ("test" | "example" | "bench"), name, ..] => {
            format!("-p {package} --{kind} {name}")
        }
        _ => format!("-p {package}"),
    }
}

/// Reads a nextest result such as `FAIL [ 0.008s] (2/4) demo::text splits`, or its summary. Returns
/// false for any other line.
fn nextest_line(report: &mut RunnerReport, line: &str) -> bool {
    let Some((status, rest)) = line.split_once(" [") else { return false };
    let Some((_, rest)) = rest.split_once("s] ") else { return false };
    if status == "Summary" {
        let failed = count(rest, "failed").saturating_add(count(rest, "timed"));
        report.summary(count(rest, "passed"), failed);
        report.partial |= rest.split(' ').next().is_some_and(|run| run.contains('/'));
        return true;
    }
    let rest = rest
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(") "))
        .map_or(rest, |(_, rest)| rest);
    let Some((binary, name)) = rest.trim().split_once(' ') else { return false };
    let suite = match binary.split_once("::") {
        None => format!("-p {binary} --lib"),
        Some((package, target)) => match target.split_once('/') {
            Some((kind, name)) => format!("-p {package} --{kind} {name}"),
            None => format!("-p {package} --test {target}"),
        },
    };
    match status {
        "PASS" => report.pass(name.trim()),
        "FAIL" | "TIMEOUT" | "SIGSEGV" | "SIGABRT" => report.fail(name, &suite),
        _ => return false,
    }
    true
}
