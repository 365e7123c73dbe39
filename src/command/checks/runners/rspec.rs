//! RSpec. An example's suite is its file.

use super::{OTHER, Runner};
use crate::command::checks::report::{RunnerReport, count, lines, starts_with_count};

pub const RSPEC: Runner = Runner {
    name: "rspec",
    scan,
    filters: "-e= --example=",
    limits: "-t= --tag= --fail-fast -P= --pattern=",
    valued: "-f= --format= --seed= --order= -r= --require=",
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    for line in lines(output) {
        if starts_with_count(line, "example examples") && line.contains(" failure") {
            let passed = count(line, "example").saturating_sub(count(line, "pending"));
            report.partial |= line.contains("outside of examples");
            report.summary(passed, count(line, "failure").saturating_add(count(line, "error")));
        } else if let Some((place, name)) =
            line.strip_prefix("rspec ").and_then(|rest| rest.split_once(" # "))
        {
            report
                .fail(name, place.trim_matches('\'').split([':', '[']).next().unwrap_or_default());
        }
    }
    report
}
