//! `node --test`, in TAP or spec format. A test is named without its parents, as both formats
//! allow.

use super::{OTHER, PathArguments, Runner};
use crate::command::checks::report::{RunnerReport, lines};

pub const NODE: Runner = Runner {
    name: "node",
    scan,
    paths: PathArguments::Patterns,
    filters: "--test-name-pattern=",
    limits: "--test-only --test-skip-pattern= --test-shard=",
    valued: "--test-reporter= --test-reporter-destination= --test-concurrency= --test-timeout= \
        --import= --require= -r= --loader= --env-file=",
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let (mut passed, mut failed, mut file, mut listing) = (None, 0_usize, "", false);
    // A TAP failure, until its details show whether it is only a suite around others.
    let mut pending = None;
    for line in lines(output) {
        let total = line.strip_prefix("# ").or_else(|| line.strip_prefix("ℹ "));
        let total = total.and_then(|rest| rest.split_once(' '));
        match total.and_then(|(kind, number)| Some((kind, number.parse::<usize>().ok()?))) {
            Some(("pass", number)) => passed = Some(number),
            Some(("fail", number)) => {
                failed = number;
                report.summary(passed.take().unwrap_or(0), failed);
            }
            Some(("cancelled", number @ 1..)) if failed == 0 => report.summary(0, number),
            _ => {}
        }
        if let Some((_, name)) =
            line.strip_prefix("not ok ").and_then(|rest| rest.split_once(" - "))
        {
            pending = Some(name).filter(|name| !name.contains("# TODO"));
            file = "";
        } else if let Some(place) =
            line.strip_prefix("location: '").or_else(|| line.strip_prefix("test at "))
        {
            file = place.trim_start_matches("file://").split(':').next().unwrap_or_default();
        } else if let Some(kind) = line.strip_prefix("failureType: ") {
            if let Some(name) = pending.take().filter(|_| kind != "'subtestsFailed'") {
                report.fail(name, file);
            }
        } else if line == "✖ failing tests:" {
            listing = true;
        } else if let Some((name, _)) = line
            .strip_prefix("✖ ")
            .filter(|_| listing || !file.is_empty())
            .and_then(|rest| rest.rsplit_once(" ("))
        {
            report.fail(name, file);
        }
    }
    report
}
