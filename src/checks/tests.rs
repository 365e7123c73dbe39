//! Runs on what the real tools printed: see `tests/checks/capture.sh`.

use std::fmt::Write;
use std::path::Path;

use super::*;

const ROOT: &str = "/home/dev/project";
const TOOLS: &str = "cargo nextest go tsc pytest unittest jest vitest node mocha bun rspec mix";

struct Record {
    /// "STATE COMMAND"
    title: String,
    command: String,
    exit_code: i32,
    output: String,
}

fn records(tool: &str) -> Vec<Record> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/checks/{tool}.txt"));
    let text = format!("\n{}", std::fs::read_to_string(file).unwrap());
    let records = text.split("\n@@ ").skip(1).map(|record| {
        let (head, output) = record.split_once('\n').unwrap_or((record, ""));
        let [state, exit_code, command] = head.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{head}")
        };
        Record {
            title: format!("{state} {command}"),
            command: command.into(),
            exit_code: exit_code.parse().unwrap(),
            output: output.into(),
        }
    });
    records.collect()
}

fn record(tool: &str, title: &str) -> Record {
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
        open.retain(|(earlier, name)| !clears(&run, earlier, name.as_deref()));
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

/// Each line: a tool, its runs in order, and what is failing after them.
const HISTORIES: &str = r#"
cargo: red cargo test --no-fail-fast -> green cargo test subtracts = splits
cargo: red cargo test --no-fail-fast -> green cargo test --lib = splits
cargo: red cargo test --no-fail-fast -> green cargo test -q --test text = math::subtracts
cargo: red cargo test --no-fail-fast -> green cargo test -- --skip splits = splits
cargo: red cargo test --no-fail-fast -> red cargo test = math::subtracts, splits
cargo: red cargo test -> red cargo test --test text AS cargo test = splits
cargo: red cargo test -> red cargo test adds -> red cargo test nothing -> red cargo build = math::subtracts
cargo: red cargo test -> green cargo test 2>&1 | tail -4 =
cargo: red cargo test -> green cargo test 2>&1 | tail -4 AS cargo test other 2>&1 | tail -4 = math::subtracts
cargo: red cargo test 2>&1 | tail -4 -> green cargo test subtracts = ?
cargo: red make test -> green cargo test -q =
cargo: red cargo test -> green make test =
cargo: red cargo test -> green cargo test AS cd /home/dev/project && timeout 60 cargo test =
cargo: red cargo test -> green cargo test AS cd /tmp/other && cargo test = math::subtracts
cargo: red cargo test -> green cargo test AS git stash && cargo test; git stash pop = math::subtracts
cargo: red cargo test AS cargo test -p a -> green cargo test AS cargo test -p b = math::subtracts
cargo: red cargo test -q AS cargo test --features x -> green cargo test -q = math::subtracts
cargo: red cargo test -> broken cargo test -> green cargo check -q = math::subtracts
cargo: broken cargo build -> red cargo test = math::subtracts
cargo: broken cargo test 2>&1 | tail -3 -> green cargo clippy -- -D warnings =
cargo: broken cargo clippy --all-targets -- -D warnings -> green cargo clippy -- -D warnings =
cargo: broken cargo fmt --check -> green cargo test = ?
nextest: red cargo nextest run --no-fail-fast -> red cargo nextest run -j1 = math::subtracts, splits
nextest: red cargo nextest run --no-fail-fast -> green cargo nextest run subtracts = splits
go: red go test ./... -> green go test ./text = TestSubtracts
go: red go test ./... -> green cd calc && go test = TestSplits/two_words
go: red go test ./... -> green go test ./... -run TestSubtracts = TestSplits/two_words
go: red cd calc && go test -> red go test -run Adds ./... -> green go build ./... = TestSubtracts
go: broken go test ./... -> green go build ./... =
go: broken go vet ./... -> green go test ./text =
tsc: broken npm test -> green npx tsc --noEmit | head -20 =
tsc: broken npx tsc --noEmit --pretty -> green npm test =
pytest: red pytest -> green pytest tests/test_math.py::TestMath = tests/test_text.py::test_splits[a - b]
pytest: red pytest -> green pytest -k "splits or adds" = tests/test_math.py::TestMath::test_subtracts
pytest: red pytest -> green cd tests && pytest -q test_text.py = tests/test_math.py::TestMath::test_subtracts
pytest: red python -m pytest tests/test_text.py -> red pytest -x -> green pytest tests/test_math.py = tests/test_text.py::test_splits[a - b]
pytest: red python -m pytest tests/test_text.py -> red pytest -k nothing -> broken pytest = tests/test_text.py, tests/test_text.py::test_splits[a - b]
pytest: broken pytest -> green pytest tests/test_math.py = tests/test_text.py
pytest: red pytest -> green pytest AS uv run --with x pytest tests/ =
unittest: red python -m unittest -> green python -m unittest tests.test_math = tests.test_text.Text.test_splits
unittest: red python -m unittest -> green python -m unittest tests/test_text.py = tests.test_math.Math.test_subtracts
unittest: red python -m unittest -> red python -m unittest -f -> red python -m unittest -k nothing = tests.test_math.Math.test_subtracts, tests.test_text.Text.test_splits
unittest: broken python -m unittest -> green python -m unittest discover -s tests -t . -v =
jest: red npm test -> green npx jest -t subtracts = splits words
jest: red npx jest -> green npm test -- text = math › subtracts
jest: red npx jest -> red npx jest -i --bail -> red npx jest nothing = math › subtracts, splits words
jest: red npx jest -> broken npx jest = splits words, test/text.test.js
jest: red npx jest math AS cd web && npx jest -> green npm test = math › subtracts
jest: red npx jest math AS yarn test:e2e -> green npx jest 2>&1 | tail -5 AS yarn test = math › subtracts
vitest: red npm test -> green npx vitest run test/text.test.js = math > subtracts
vitest: red npx vitest run 2>&1 | tail -6 -> red npm test -> green npx vitest run -t subtracts = splits words
node: red npm test -> green node --test test/text.test.js = subtracts
mocha: red npm test -> green npx mocha -g subtracts = splits words
bun: red bun test -> green bun test text = math > subtracts
rspec: red rspec -> green rspec spec/text_spec.rb = math subtracts
mix: red mix test -> red mix test test/math_test.exs:3 -> green mix test test/text_test.exs = subtracts (MathTest)
"#;

#[test]
fn a_later_run_closes_only_what_it_ran() {
    let wrong = HISTORIES.trim().lines().filter_map(|line| {
        let (tool, rest) = line.split_once(": ").unwrap();
        let (history, expected) = rest.rsplit_once(" =").unwrap();
        let found = failing(history.split(" -> ").flat_map(|title| runs(tool, title)));
        (found != expected.trim()).then(|| format!("{line}\n   found: {found}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_whole_pass_closes_every_failure_of_its_tests() {
    for tool in TOOLS.split(' ') {
        let all = records(tool);
        let pass = all.iter().find(|record| record.title.starts_with("green")).unwrap();
        for record in all
            .iter()
            .filter(|record| !record.command.contains("clippy") && !record.command.contains("fmt"))
        {
            let history =
                [record, pass].map(|run| anchored(&run.command, &run.output, Some(run.exit_code)));
            assert_eq!(failing(history.concat()), "", "{}", record.title);
        }
    }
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
        "git commit -m 'cargo test'",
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
        ("npm run lint", "2 problems", None, ""),
        ("make test | tail -1", "boom", Some(0), ""),
        ("make test; echo done", "boom", Some(0), ""),
        ("make test || true", "boom", Some(0), ""),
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
fn a_cut_summary_closes_failures_only_if_no_test_went_missing() {
    let after = |summary| {
        failing(
            [runs("jest", "red npx jest"), read("npx jest 2>&1 | grep Tests:", summary, Some(0))]
                .concat(),
        )
    };
    assert_eq!(after("Tests:       4 passed, 4 total"), "");
    assert_eq!(after("Tests:       2 passed, 2 total"), "math › subtracts, splits words");
}

#[test]
fn a_task_closes_its_own_failures_and_its_parts() {
    let after = |failed: &str, passed: &str| {
        failing([read(failed, "", Some(1)), read(passed, "", Some(0))].concat())
    };
    assert_eq!(after("npm run lint:css", "npm run lint"), "");
    assert_eq!(after("npm run lint", "npm run lint:fix"), "");
    assert_eq!(after("eslint src/a.js", "npx eslint src"), "");
    assert_eq!(after("npm run lint", "npm run lint:css"), "?");
    assert_eq!(after("npm run lint", "npm run build"), "?");
    assert_eq!(after("eslint .", "eslint src/a.js"), "?");
    assert_eq!(after("make -C web test", "make test-unit"), "?");
}
