//! What is failing after a row of runs.

use super::*;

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
