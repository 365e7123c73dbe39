//! The TypeScript compiler, plain and with `--pretty`. It prints nothing when all is well.

use super::{OTHER, PathArguments, Runner};
use crate::command::checks::report::{RunnerReport, lines};

pub const TSC: Runner = Runner {
    name: "tsc",
    compiles: true,
    scan,
    paths: PathArguments::Patterns,
    limits: "-p= --project=",
    variants: "-p= --project=",
    valued: "--target= --module= --moduleResolution= --outDir= --lib= --jsx=",
    ..OTHER
};

fn scan(output: &str) -> RunnerReport {
    let mut report = RunnerReport::default();
    // ts-jest prints the same lines for a suite that it could not load.
    if !output.contains("error TS") || output.contains("Test suite failed to run") {
        return report;
    }
    for (place, message) in lines(output).filter_map(|line| line.split_once("error TS")) {
        let place = place.trim_end_matches([' ', '-', ':', ')']);
        let mut parts = place.rsplitn(3, [',', '(', ':']);
        match (parts.nth(1), parts.next()) {
            (Some(line), Some(file)) => report.error(&format!("{file}:{line}: TS{message}"), ""),
            _ => report.error(&format!("TS{message}"), ""),
        }
    }
    report
}
