//! Which tests a run was asked for, read from its command.

use super::program::{Program, listed};
use super::runners::{self, PathArguments, Runner};
use super::{path, steps};
use crate::command::shell::is_assignment;
use crate::event::CheckRun;

/// Tasks that are taken to run the whole suite.
pub const WHOLE_SUITE_TASKS: &str =
    "test tests check ci verify test:all test-all test:run test:ci test:coverage";
/// Folders that are taken to hold the whole suite.
const WHOLE_SUITE_FOLDERS: &str = "test tests spec";

/// The tests that a run's folder, paths and options select.
pub struct Selection {
    pub runner: &'static Runner,
    pub folder: String,
    /// It was started through a script that may enter other folders.
    pub may_change_folder: bool,
    /// Tests are built too.
    pub tests: bool,
    pub paths: Vec<String>,
    /// A test runs if its name matches one of these.
    pub filters: Vec<String>,
    /// Options that leave tests out, with their values.
    pub limits: Vec<String>,
    /// Options that bring other tests in, or change how they are built.
    pub variants: Vec<String>,
    /// Every word after the program.
    pub args: Vec<String>,
}

impl Selection {
    /// Reads the selection from a run's command, or from the package script behind it.
    pub fn of(run: &CheckRun) -> Option<Self> {
        let step = steps::of(&run.rerun).pop()?;
        let outer = step.program?;
        let mut folder = path::join(&step.folder, &outer.folder);
        let mut program = outer.clone();
        if let Some(inner) = run.script.as_deref().and_then(|script| steps::of(script).pop()) {
            folder = path::join(&folder, &inner.folder);
            program = inner.program?;
            program.args.extend(outer.args.into_iter().filter(|arg| arg.starts_with("MEMBER=")));
        }
        Some(Self::read(runners::named(&run.runner), folder, program, run.build))
    }

    fn read(runner: &'static Runner, folder: String, program: Program, build: bool) -> Self {
        let mut chosen = Self {
            runner,
            folder,
            may_change_folder: program.task.is_some() && !program.name.starts_with("npm "),
            tests: program.tests,
            paths: Vec::new(),
            filters: Vec::new(),
            limits: Vec::new(),
            variants: Vec::new(),
            args: Vec::new(),
        };
        if let Some(task) = program.task.filter(|task| !build && !listed(WHOLE_SUITE_TASKS, task)) {
            if task.contains("e2e") || task.contains("integration") {
                chosen.variants.push(task.clone());
            }
            chosen.limits.push(task);
        }
        let mut args = program.args.iter().map(String::as_str).filter(|arg| *arg != "--");
        while let Some(arg) = args.next() {
            match arg.split_once('=') {
                _ if is_assignment(arg) => chosen.limits.push(arg.to_owned()),
                Some((option, value)) if arg.starts_with('-') => {
                    chosen.option(option, || Some(value))
                }
                _ if arg.starts_with('-') => chosen.option(arg, || args.next()),
                _ if runner.paths == PathArguments::None => chosen.filters.push(arg.to_owned()),
                _ => chosen.paths.push(arg.to_owned()),
            }
        }
        chosen.args = program.args;
        chosen
    }

    /// Classifies one option. `value` is called only if the option takes a value.
    fn option<'a>(&mut self, option: &str, value: impl FnOnce() -> Option<&'a str>) {
        let runner = self.runner;
        let find = |list: &'static str| {
            list.split(' ').find(|entry| entry.trim_end_matches('=') == option)
        };
        let lists = [runner.filters, runner.limits, runner.variants, runner.valued];
        let valued = lists.into_iter().filter_map(find).any(|entry| entry.ends_with('='));
        let value = if valued { value().unwrap_or_default() } else { "" };
        if matches!(value, "." | "tsconfig.json" | "./tsconfig.json") {
            return;
        }
        let whole = format!("{option} {value}").trim_end().replace("--package ", "-p ");
        if option == "--manifest-path" {
            self.folder = path::join(&self.folder, &format!("{value}/.."));
        } else if runner.name == "unittest" && option == "-s" {
            self.paths.push(value.to_owned());
        }
        if find(runner.filters).is_some() {
            self.filters.push(value.to_owned());
        }
        if find(runner.limits).is_some() {
            self.limits.push(whole.clone());
        }
        if find(runner.variants).is_some() {
            self.variants.push(whole);
        }
    }

    pub fn has(&self, option: &str) -> bool {
        self.args.iter().any(|arg| arg == option)
    }

    /// Whether it selects less than the whole suite.
    pub fn is_narrow(&self) -> bool {
        !(self.filters.is_empty() && self.limits.is_empty() && self.takes_every_path())
    }

    /// Whether both its name filters and its paths select this test.
    pub fn selects(&self, name: &str, suite: &str) -> bool {
        self.matches(name, suite) && self.includes(&self.folder, name, suite)
    }

    /// Whether its name filters select this test.
    pub fn matches(&self, name: &str, suite: &str) -> bool {
        self.filters.is_empty()
            || self.filters.iter().any(|filter| (self.runner.matches)(self, filter, name, suite))
    }

    fn takes_every_path(&self) -> bool {
        match self.runner.paths {
            PathArguments::Packages => {
                self.paths.iter().any(|path| path == "./...")
                    || self.may_change_folder && self.paths.is_empty()
            }
            _ => self.paths.is_empty() || self.paths.iter().any(|path| path == "." || path == "./"),
        }
    }

    /// Whether its paths cover a test. `suite` is relative to `folder`.
    pub fn includes(&self, folder: &str, name: &str, suite: &str) -> bool {
        let file = path::join(folder, suite);
        let covers = |given: &String| {
            let (given, inner) = given.split_once("::").unwrap_or((given, ""));
            let within = path::below(&file, &path::join(&self.folder, given)).is_some();
            match self.runner.paths {
                PathArguments::Files => {
                    let rest = name.split_once("::").and_then(|(_, test)| test.strip_prefix(inner));
                    within
                        && (inner.is_empty()
                            || rest.is_some_and(|rest| {
                                rest.is_empty() || rest.starts_with([':', '['])
                            }))
                }
                PathArguments::Patterns => {
                    within || runners::is_match(given.trim_start_matches("./"), &file)
                }
                PathArguments::Modules => {
                    let module = given
                        .trim_start_matches("./")
                        .trim_end_matches(".py")
                        .trim_end_matches('/');
                    format!(".{name}.").contains(&format!(".{}.", module.replace('/', ".")))
                }
                PathArguments::Packages => {
                    let tree =
                        given.strip_suffix("/...").map(|tree| path::join(&self.folder, tree));
                    tree.is_some_and(|tree| format!("/{suite}/").contains(&format!("/{tree}/")))
                }
                PathArguments::None => true,
            }
        };
        self.takes_every_path() || !suite.is_empty() && self.paths.iter().any(covers)
    }

    /// Whether its paths cover all of `other`'s. With `or_by_convention`, a folder such as `tests`
    /// counts as the whole suite.
    pub fn includes_all(&self, other: &Self, or_by_convention: bool) -> bool {
        let resolved = |of: &Self| -> Vec<String> {
            let join = |given: &String| path::join(&of.folder, &given.replace("::", "/"));
            if of.paths.is_empty() {
                vec![of.folder.clone()]
            } else {
                of.paths.iter().map(join).collect()
            }
        };
        let within = |inner: &String, outer: &String| match self.runner.paths {
            PathArguments::Packages if !outer.ends_with("...") => inner == outer,
            PathArguments::Modules => {
                path::below(&inner.replace('.', "/"), &outer.replace('.', "/")).is_some()
            }
            _ => path::below(inner, outer.trim_end_matches("...").trim_end_matches('/')).is_some(),
        };
        let holds_whole_suite =
            |given: &String| listed(WHOLE_SUITE_FOLDERS, &path::join("", given));
        let own = resolved(self);
        self.takes_every_path()
            || resolved(other).iter().all(|inner| own.iter().any(|outer| within(inner, outer)))
            || or_by_convention
                && self.folder == other.folder
                && other.paths.is_empty()
                && self.paths.iter().any(holds_whole_suite)
    }
}
