//! What holds for tools that have no scanner of their own.

use super::*;

#[test]
fn behind_a_pipe_the_closing_words_decide() {
    for (command, red, name, green) in [
        (
            "./gradlew :app:testDebugUnitTest",
            "PondTest > fills() FAILED\nBUILD FAILED in 2s",
            "PondTest > fills()",
            "BUILD SUCCESSFUL in 2s",
        ),
        (
            "mvn -pl core verify",
            "[ERROR]   PondTest.fills:12 expected 1\n[ERROR] Tests run: 4, Failures: 1, Errors: 0",
            "PondTest.fills",
            "[INFO] Tests run: 4, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS",
        ),
        (
            "dotnet test",
            "  Failed Pond.Fills [3 ms]\nFailed!  - Failed:     1, Passed:     3",
            "Pond.Fills",
            "Passed!  - Failed:     0, Passed:     4",
        ),
        (
            "npx playwright test",
            "  1 failed\n    pond.spec.js:2:7 › fills ──\n  3 passed (1s)",
            "pond.spec.js:2:7 › fills",
            "  4 passed (1s)",
        ),
        (
            "ruff check .",
            "pond.py:1:8: F401 unused\nFound 1 error.",
            "pond.py:1:8: F401 unused",
            "All checks passed!",
        ),
        (
            "npx eslint .",
            "✖ 2 problems (2 errors, 0 warnings)",
            "?",
            "✖ 1 problem (0 errors, 1 warning)",
        ),
        ("php artisan test", "Tests:    1 failed, 3 passed", "?", "Tests:    4 passed"),
        ("just lint", "error: Recipe `lint` failed on line 2", "?", "looked at 9 files"),
    ] {
        let piped = |output| read(&format!("{command} 2>&1 | tail -20"), output, Some(0));
        assert_eq!(failing(piped(red)), name, "{command}");
        assert_eq!(failing([piped(red), piped(green)].concat()), "", "{command}");
    }
}

#[test]
fn a_wrong_command_neither_fails_nor_passes() {
    for (command, output) in [
        ("make tets-unit", "make: *** No rule to make target 'tets-unit'.  Stop."),
        ("npm run lint", "npm error Missing script: \"lint\""),
        ("pytest --fast", "pytest: error: unrecognized arguments: --fast"),
        ("pytest tests/pond.py", "ERROR: file or directory not found: tests/pond.py"),
        ("python -m pytest", "/usr/bin/python: No module named pytest"),
        ("cargo test --test pnd", "error: no test target named `pnd`"),
        ("docker compose exec web pytest", "service \"web\" is not running"),
        (
            "python -m unittest tests.test_pnd",
            "ERROR: test_pnd (unittest.loader._FailedTest.test_pnd)\n\
             ModuleNotFoundError: No module named 'tests.test_pnd'\n\nRan 1 test in 0.0s\n\nFAILED (errors=1)",
        ),
    ] {
        assert_eq!(read(command, output, Some(1)), [], "{command}");
        assert_eq!(read(&format!("{command} 2>&1 | tail"), output, Some(0)), [], "{command}");
    }
}

#[test]
fn the_exit_code_and_the_hosts_flag_outrank_the_output() {
    let nested = "FAILED tests/inner.py::test_a - boom\n1 failed in 0.1s\n3 passed in 0.4s";
    assert_eq!(describe(&read("pytest -s", nested, Some(0))), "pytest passed");
    let flagged = Ending { code: Some(0), hides_failure: true };
    assert_eq!(failing(read("pytest | head -1", "collecting", flagged)), "?");
}

#[test]
fn a_projects_task_replaces_failures_of_its_own_kind_and_folder() {
    for (failed, passed, left) in [
        ("golangci-lint run ./pond", "make lint", ""),
        ("pytest tests/test_pond.py", "just test", ""),
        ("mypy .", "make check", ""),
        ("cd pond && mise run lint", "mise run lint", ""),
        ("make lint:strict", "make lint", "?"),
        ("pytest", "make lint", "?"),
        ("pytest", "make test ARGS=-kfills", "?"),
        ("make test-e2e", "make test", "?"),
        ("cd api && npm test", "cd web && npm test", "?"),
    ] {
        let runs = [read(failed, "", Some(1)), read(passed, "", Some(0))].concat();
        assert_eq!(failing(runs), left, "{failed}, then {passed}");
    }
}

#[test]
fn only_a_hooks_refusal_makes_a_commit_a_check() {
    let refused = |output| !read("git add . && git commit -m 'Fill'", output, Some(1)).is_empty();
    assert!(refused("husky - pre-commit script failed (code 1)"));
    assert!(!refused("nothing to commit, working tree clean"));
    assert!(!refused("fatal: not a git repository"));
}
