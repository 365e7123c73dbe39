//! Tells from a command's words whether it runs tests, a build or a linter.

use super::path;
use super::runners::{self, Runner};
use crate::command::effects::is_scratch;
use crate::command::shell::is_assignment;

/// Programs that run the command which follows them.
const LAUNCHERS: &str =
    "env time nice timeout sudo command exec stdbuf xvfb-run npx bunx uvx cross-env dotenv rtk";
/// Programs that run a command somewhere else, after any number of options and names of their own.
const CONTAINERS: &str = "docker docker-compose podman podman-compose kubectl nix devbox direnv devcontainer ddev lando sail";
/// Programs that run the command which follows their `run` or `exec`.
const MANAGERS: &str =
    "uv poetry pdm pipenv hatch rye pixi conda bundle coverage mise pnpm yarn npm";
/// Options of launchers that take a value.
const LAUNCHER_OPTIONS: &str = "--with --extra --group --python --package --env-file -e -n -k -s";
/// Programs that run a project's named tasks.
const TASK_RUNNERS: &str = "npm pnpm yarn bun deno make just task mise rake turbo nx poe hatch pdm \
    composer gradle gradlew mvn mvnw dotnet swift zig mix bazel sbt flutter dart rails manage.py artisan";
const FOLDER_OPTIONS: &str = "-C --prefix --dir --cwd --directory";
/// Options that choose one member of a workspace.
const MEMBER_OPTIONS: &str = "--filter -F -w --workspace workspace -f -pl --projects -p -P";
const TEST_WORDS: &str = "test tests spec specs e2e unit pytest runtests";
const BUILD_WORDS: &str =
    "build compile assemble lint check checks typecheck types tsc vet clippy verify ci";
const LINT_WORDS: &str = "lint vet clippy";
const OTHER_WORDS: &str = "watch dev serve start install clean setup update list new";
/// Tools whose output is not read: only their exit code counts.
const OTHER_TESTERS: &str = "tox nox ctest phpunit pest ava playwright cypress gotestsum";
const LINTERS: &str = "eslint biome oxlint ruff mypy pyright flake8 pylint golangci-lint staticcheck \
    shellcheck rubocop stylelint phpstan swiftlint ktlint pre-commit";
const SCRIPT_EXTENSIONS: &str = "sh bash py js mjs ts rb ps1 bat cmd";

/// What kind of fault a check looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Test,
    Lint,
    Build,
    /// A task such as `check` or `ci`, which usually runs the others.
    All,
}

/// A command that runs tests, a build or a linter.
#[derive(Clone)]
pub struct Program {
    /// `None` for a wrapper such as `npm test`, whose output shows which runner it started, and for
    /// a tool that has no scanner.
    pub runner: Option<&'static Runner>,
    /// The name under which results are recorded if no runner is recognised: `eslint`, `npm lint`.
    pub name: String,
    /// A wrapper's task or script.
    pub task: Option<String>,
    /// It runs tests, rather than only building or linting.
    pub tests: bool,
    /// The folder given by an option such as `-C`, or empty.
    pub folder: String,
    pub args: Vec<String>,
}

/// Whether `word` is in a space-separated list.
pub fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

impl Program {
    /// Recognises a command by its words. `None` if it is not a check.
    pub fn of(words: &[&str]) -> Option<Self> {
        let (first, args) = launched(words).split_first()?;
        let name = path::file_name(first);
        let runs_nothing = "--help -h --version --list --listTests --collect-only --co --init --showConfig --dry-run";
        if args.iter().any(|arg| listed(runs_nothing, arg)) {
            return None;
        }
        if listed(CONTAINERS, name) {
            let verbs = "exec run develop shell";
            let after =
                args.iter().position(|arg| listed(verbs, arg)).filter(|_| !args.contains(&"-d"))?;
            let starts = (after + 1..args.len())
                .take(32)
                .filter(|&at| !listed(CONTAINERS, args[at]) && !listed(LAUNCHERS, args[at]));
            return starts.into_iter().find_map(|at| Self::of(&args[at..]));
        }
        if let Some((runner, tests, args)) = runners::called(name, args) {
            return Some(Self { runner: Some(runner), ..Self::new(runner.name, tests, &args) });
        }
        if listed(LINTERS, name) || listed(OTHER_TESTERS, name) {
            let (verb, rest) = match args {
                [verb @ ("check" | "format" | "run" | "test" | "lint"), rest @ ..] => (*verb, rest),
                _ if listed("playwright cypress pre-commit", name) => return None,
                _ => ("", args),
            };
            let name = if verb == "format" { format!("{name} format") } else { name.to_owned() };
            return Some(Self::new(&name, listed(OTHER_TESTERS, &name), rest));
        }
        if listed(TASK_RUNNERS, name) {
            return Self::task(name, args);
        }
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        // Without an extension, a program such as `./shop-test` may be anything that was built.
        let is_named_task = first.contains('/')
            && (listed(TEST_WORDS, stem)
                || listed(BUILD_WORDS, stem)
                || stem.starts_with("run")
                || first.contains("script"));
        let is_script = (listed(SCRIPT_EXTENSIONS, extension)
            || extension.is_empty() && is_named_task && !first.starts_with('/'))
            && !is_scratch(first);
        let tests = purpose(name).filter(|_| is_script)?;
        let task = if listed(TEST_WORDS, stem) || stem.starts_with("run") { "test" } else { first };
        Some(Self { task: Some(task.to_owned()), ..Self::new(name, tests, args) })
    }

    /// The program that was called: `npm` for `npm lint`.
    pub fn tool(&self) -> &str {
        self.name.split(' ').next().unwrap_or_default()
    }

    pub fn purpose(&self) -> Purpose {
        let name = self.task.as_deref().unwrap_or(&self.name);
        match name {
            _ if self.tests => Purpose::Test,
            "check" | "checks" | "ci" | "verify" => Purpose::All,
            _ if has_word(name, LINT_WORDS) || listed(LINTERS, self.tool()) => Purpose::Lint,
            _ => Purpose::Build,
        }
    }

    fn new(name: &str, tests: bool, args: &[&str]) -> Self {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        Self { runner: None, name: name.to_owned(), task: None, tests, folder: String::new(), args }
    }

    fn task(name: &str, mut args: &[&str]) -> Option<Self> {
        let (mut folder, mut member) = ("", Vec::new());
        let task = loop {
            args = match args {
                [option, value, rest @ ..] if listed(FOLDER_OPTIONS, option) => {
                    folder = value;
                    rest
                }
                [option, value, rest @ ..] if listed(MEMBER_OPTIONS, option) => {
                    member.push(format!("MEMBER={value}"));
                    rest
                }
                [word, rest @ ..]
                    if word.starts_with('-') || listed("run run-script task clean", word) =>
                {
                    if name == "make" && *word == "clean" && rest.is_empty() {
                        return None;
                    }
                    rest
                }
                [] if name == "make" => break "build",
                [] => return None,
                [task, rest @ ..] => {
                    args = rest;
                    break *task;
                }
            };
        };
        // `yarn jest`, `pnpm tsc`.
        let direct = Self::of(&[&[task], args].concat())
            .filter(|_| listed("pnpm yarn bun", name) && !listed(TASK_RUNNERS, task));
        let mut program = match direct {
            Some(program) => program,
            None if name == "npm" && task == "ci" => return None,
            None => {
                let task = if task == "t" { "test" } else { task };
                // Maven's later phases run the tests on their way.
                let is_phase = name.starts_with("mvn") && listed("package verify install", task);
                let tests = is_phase || purpose(task)?;
                let program = Self::new(&format!("{name} {task}"), tests, args);
                Self { task: Some(task.to_owned()), ..program }
            }
        };
        program.folder = folder.to_owned();
        program.args.append(&mut member);
        Some(program)
    }
}

/// Whether a task of this name runs tests or only builds; `None` if it does neither.
fn purpose(name: &str) -> Option<bool> {
    let has = |list| has_word(name, list);
    (!has(OTHER_WORDS) && (has(TEST_WORDS) || has(BUILD_WORDS))).then(|| has(TEST_WORDS))
}

/// Whether a name such as `test:unit` or `lintDebug` has one of the listed words.
fn has_word(name: &str, list: &str) -> bool {
    let spaced = name
        .chars()
        .flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase()));
    spaced.collect::<String>().split([' ', ':', '-', '_', '.']).any(|word| listed(list, word))
}

/// Like [`launched`], for owned words.
pub fn without_launchers(words: &[String]) -> &[String] {
    let borrowed: Vec<&str> = words.iter().map(String::as_str).collect();
    &words[words.len() - launched(&borrowed).len()..]
}

/// The command without leading launchers such as `timeout 60 uv run python -m`.
fn launched<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    loop {
        let Some((first, rest)) = words.split_first() else { return words };
        let name = path::file_name(first);
        let interpreter = name.starts_with("python") || listed("bash sh node tsx ruby php", name);
        words = match rest {
            ["test" | "err" | "proxy" | "summary", rest @ ..] if name == "rtk" => rest,
            _ if listed(LAUNCHERS, name) => after_options(rest),
            ["exec" | "dlx", rest @ ..] if listed(MANAGERS, name) => after_options(rest),
            ["run", rest @ ..] if listed(MANAGERS, name) && !listed(TASK_RUNNERS, name) => {
                after_options(rest)
            }
            _ if interpreter
                && !rest.iter().any(|word| listed("--test -c -e --check -n", word)) =>
            {
                after_options(rest)
            }
            _ if name.starts_with("python") && rest.first() == Some(&"-m") => after_options(rest),
            _ => return words,
        };
    }
}

fn after_options<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    loop {
        words = match words {
            [option, _, rest @ ..] if listed(LAUNCHER_OPTIONS, option) => rest,
            [word, rest @ ..]
                if word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                    || is_assignment(word) =>
            {
                rest
            }
            _ => return words,
        };
    }
}
