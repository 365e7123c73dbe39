//! Runs on what the real tools printed: see `tests/checks/capture.sh`.

mod any_tool;
mod histories;

use std::fmt::Write;
use std::path::Path;

use super::*;

const ROOT: &str = "/home/dev/project";
const TOOLS: &str = "cargo nextest go tsc pytest unittest jest vitest node mocha bun rspec mix";

struct CapturedRun {
    /// "STATE COMMAND"
    title: String,
    command: String,
    exit_code: i32,
    output: String,
}

fn records(tool: &str) -> Vec<CapturedRun> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/checks/{tool}.txt"));
    let text = format!("\n{}", std::fs::read_to_string(file).unwrap());
    let records = text.split("\n@@ ").skip(1).map(|record| {
        let (head, output) = record.split_once('\n').unwrap_or((record, ""));
        let [state, exit_code, command] = head.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{head}")
        };
        CapturedRun {
            title: format!("{state} {command}"),
            command: command.into(),
            exit_code: exit_code.parse().unwrap(),
            output: output.into(),
        }
    });
    records.collect()
}

fn record(tool: &str, title: &str) -> CapturedRun {
    records(tool).into_iter().find(|record| record.title == title).expect(title)
}

fn anchored(command: &str, output: &str, exit_code: Option<i32>) -> Vec<CheckRun> {
    let mut runs = read(command, output, exit_code);
    runs.iter_mut().for_each(|run| anchor(run, ROOT, ""));
    runs
}

/// A recorded run, as "STATE COMMAND", or with " AS other command" after that.
fn runs(tool: &str, title: &str) -> Vec<CheckRun> {
    let (title, command) = title.split_once(" AS ").map_or((title, None), |(a, b)| (a, Some(b)));
    let record = record(tool, title);
    anchored(command.unwrap_or(&record.command), &record.output, Some(record.exit_code))
}

/// What is failing after these runs; "?" is a failure without a name.
fn failing(runs: impl IntoIterator<Item = CheckRun>) -> String {
    let mut open: Vec<(CheckRun, Option<String>)> = Vec::new();
    for run in runs {
        open.retain(|(earlier, name)| {
            !clears(&run, earlier, name.as_deref()) && !replaces(&run, earlier, name.as_deref())
        });
        let unnamed = !run.passed && (run.failures.is_empty() || run.failed > run.failures.len());
        for name in run.failures.iter().cloned().map(Some).chain(unnamed.then_some(None)) {
            open.retain(|(earlier, known)| earlier.runner != run.runner || *known != name);
            open.push((run.clone(), name));
        }
    }
    let mut names: Vec<_> = open.into_iter().map(|(_, name)| name.unwrap_or("?".into())).collect();
    names.sort();
    names.join(", ")
}

fn describe(runs: &[CheckRun]) -> String {
    let describe = |run: &CheckRun| {
        let kind = if run.build { " build" } else { "" };
        let result = if run.passed { "passed" } else { "FAILED" };
        let partial = if run.partial { " (partial)" } else { "" };
        let names =
            run.failures.iter().zip(&run.suites).map(|(name, suite)| format!(" [{name} @{suite}]"));
        format!("{}{kind} {result}{partial}{}", run.runner, names.collect::<String>())
    };
    runs.iter().map(describe).collect::<Vec<_>>().join("; ")
}

#[test]
fn real_outputs_are_read() {
    let mut all = String::new();
    for record in TOOLS.split(' ').flat_map(records) {
        let runs = anchored(&record.command, &record.output, Some(record.exit_code));
        writeln!(all, "{}", format!("{} => {}", record.title, describe(&runs)).trim_end()).unwrap();
    }
    insta::assert_snapshot!(all);
}

#[test]
fn wrappers_are_known_by_their_output() {
    let output = record("pytest", "red pytest -q").output;
    for command in [
        "make test",
        "just test",
        "mise run test",
        "./scripts/test.sh",
        "bash run_tests.sh",
        "pnpm test",
        "tox",
        "CI=1 timeout 5m poetry run python -m pytest",
        "cd 'my api' && .venv/bin/pytest",
        "docker compose exec -T web pytest",
        "docker-compose -f compose.test.yml run --rm -e A=1 test pytest",
        "podman run -v ./tests:/tests image python -m pytest",
        "kubectl exec api-0 -- pytest",
        "rtk pytest",
    ] {
        let runs = read(&format!("{command} 2>&1 | tail -50"), &output, None);
        let found: Vec<_> =
            runs.iter().map(|run| (&*run.runner, &*run.rerun, run.failed)).collect();
        assert_eq!(found, [("pytest", command, 2)]);
    }
}

#[test]
fn text_about_a_run_is_no_run() {
    let output = record("cargo", "red cargo test").output;
    for command in [
        "cat test.log",
        "grep -r 'cargo test' .",
        "echo cargo test",
        "git log",
        "test -f x",
        "npm ci",
        "cargo run",
        "cat > test.sh <<'END'\ncargo test\nEND",
        "git tag -m 'cargo test'",
        "cargo test --help",
        "cargo test > log 2>&1 &",
    ] {
        assert_eq!(read(command, &output, Some(1)), [], "{command}");
    }
}

#[test]
fn an_exit_code_counts_only_where_it_is_the_checks_own() {
    for (command, output, exit_code, expected) in [
        ("npm run lint", "2 problems", Some(1), "npm lint build FAILED (partial)"),
        ("cd web && make test", "boom", Some(2), "make test FAILED (partial)"),
        ("ruff check . && mypy", "", Some(0), "ruff build passed; mypy build passed"),
        ("npm run build 2>&1 | tail -1", "built in 2s", Some(0), "npm build build passed"),
        ("npm run lint", "linting", None, ""),
        ("npm test | tail -1", "boom", Some(0), ""),
        ("npm test; echo done", "boom", Some(0), ""),
        ("npm test || true", "boom", Some(0), ""),
        (
            "cargo test && cargo clippy",
            "test result: FAILED. 0 passed; 1 failed",
            Some(101),
            "cargo FAILED (partial)",
        ),
        (
            "cargo test | tail -1; cargo clippy 2>&1 | tail -1",
            "test result: ok. 1 passed\nerror: could not compile `a`",
            Some(0),
            "cargo passed; clippy build FAILED",
        ),
        (
            "make lint 2>&1 | tail -1",
            "make: *** [Makefile:2: lint] Error 1",
            Some(0),
            "make lint build FAILED (partial)",
        ),
        (
            "yarn types 2>&1 | tail",
            "$ tsc --noEmit",
            Some(0),
            "tsc build passed; yarn types build passed",
        ),
        ("make test 2>/dev/null | tail", "boom", Some(0), ""),
        ("tsc | tail; ./report", "3 errors", Some(0), ""),
        ("git pull && make test", "boom", Some(1), ""),
        ("pytest", "pytest: command not found", Some(127), ""),
        (
            "cargo test > log 2>&1; tail -1 log",
            "test result: ok. 1 passed; 0 failed",
            Some(0),
            "cargo passed",
        ),
        (
            "bash -lc 'tsc && pytest'",
            "1 failed in 0.1s",
            Some(1),
            "tsc build passed; pytest FAILED (partial)",
        ),
        (
            "pytest; git checkout .; pytest",
            "1 failed in 0.1s\n1 passed in 0.1s",
            Some(0),
            "pytest passed; pytest passed",
        ),
    ] {
        assert_eq!(describe(&read(command, output, exit_code)), expected, "{command}");
    }
}

#[test]
fn an_output_cut_anywhere_never_turns_a_failure_into_a_pass() {
    for record in TOOLS.split(' ').flat_map(records).filter(|record| record.exit_code != 0) {
        let lines: Vec<&str> = record.output.lines().collect();
        for kept in (1..lines.len()).filter(|kept| *kept < 12 || kept % 7 == 0) {
            for (filter, part) in [("head", &lines[..kept]), ("tail", &lines[lines.len() - kept..])]
            {
                let command = format!("{} 2>&1 | {filter} -{kept}", record.command);
                let runs = read(&command, &part.join("\n"), Some(0));
                let passed = runs.iter().any(|run| {
                    run.passed && !run.partial && (!run.build || record.title.starts_with("broken"))
                });
                assert!(!passed, "{} {command}: {runs:?}", record.title);
            }
        }
    }
}

#[test]
fn shuffled_lines_and_words_never_panic() {
    let all: Vec<CapturedRun> = TOOLS.split(' ').flat_map(records).collect();
    let lines: Vec<&str> = all.iter().flat_map(|record| record.output.lines()).collect();
    let mut seed = 7_usize;
    let mut pick = |count: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        (seed >> 16) % count
    };
    let mut earlier = CheckRun::default();
    for _ in 0..1500 {
        let link = [" && ", "; ", " | ", " || ", " '", " (é "][pick(6)];
        let command = [&all[pick(all.len())].command, link, &all[pick(all.len())].command].concat();
        let line = |_| {
            let start = lines[pick(lines.len())].chars().take(pick(200));
            start.chain(lines[pick(lines.len())].chars().skip(pick(200))).chain(['\n'])
        };
        let output: String = (0..30).flat_map(line).collect();
        for run in anchored(&command, &output, [None, Some(0), Some(1)][pick(3)]) {
            assert!(!run.passed || run.failures.is_empty());
            clears(&run, &earlier, earlier.failures.first().map(String::as_str));
            replaces(&run, &earlier, None);
            earlier = run;
        }
    }
}
