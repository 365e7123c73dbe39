//! Elixir's `mix test`. A test's suite is its file.

use super::{OTHER, Runner};
use crate::command::checks::report::{RunnerReport, count, lines, numbered, starts_with_count};

pub const MIX: Runner = Runner {
    name: "mix",
    scan,
    limits: "--only= --exclude= --stale --max-failures=",
    variants: "--include=",
    valued: "--seed= --timeout= --max-cases=",
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    let mut name = None;
    for line in lines(output) {
        if let (Some(name), Some((file, _))) = (name.take(), line.split_once(".exs:")) {
            report.fail(name, &format!("{file}.exs"));
        }
        if starts_with_count(line, "test tests doctest doctests property properties")
            && line.contains(" failure")
        {
            let sum = |words: &[&str]| {
                words.iter().map(|word| count(line, word)).fold(0, usize::saturating_add)
            };
            let ran = sum(&["test", "doctest"]).saturating_sub(sum(&["excluded", "skipped"]));
            report.summary(ran, sum(&["failure", "invalid"]));
        } else if let Some(title) = numbered(line) {
            name = Some(title.strip_prefix("test ").unwrap_or(title));
        }
    }
    report
}
