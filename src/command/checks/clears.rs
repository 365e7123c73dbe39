//! Whether a later run shows that an earlier failure is gone.

use super::path;
use super::runners::{self, PathArguments, cargo};
use super::selection::Selection;
use super::steps::split_cd;
use crate::event::CheckRun;

/// `failure` is one of `earlier.failures`, or `None` for those that the run did not name.
pub fn clears(later: &CheckRun, earlier: &CheckRun, failure: Option<&str>) -> bool {
    let name = failure.unwrap_or_default();
    let position = earlier.failures.iter().position(|known| known == name);
    let suite = position.and_then(|at| earlier.suites.get(at)).map_or("", String::as_str);
    let (tool, earlier_tool) = (runners::named(&later.runner), runners::named(&earlier.runner));
    if later.runner != earlier.runner && !(tool.compiles && tool.toolchain == earlier.runner) {
        // A wrapper fails in one tool, and another time gets past it or prints nothing we know.
        let got_further =
            earlier.build && !later.build || earlier_tool.name.is_empty() && !later.passed;
        let all_well = later.passed && (tool.name.is_empty() || earlier_tool.name.is_empty());
        // `lint` takes in `lint:css`, and does what `lint:fix` does.
        let task = later.runner.trim_end_matches(":fix");
        let wider = later.passed
            && earlier.build
            && earlier
                .runner
                .strip_prefix(task)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'));
        if !(got_further || all_well || wider) {
            return false;
        }
        let (now, then) = (split_cd(&later.rerun), split_cd(&earlier.rerun));
        return now == then || wider && now.0 == then.0;
    }
    let still_fails = later.failures.iter().any(|known| known == name || known == suite);
    if (later.build || still_fails) && !earlier.build {
        return false;
    }
    let (Some(now), Some(then)) = (Selection::of(later), Selection::of(earlier)) else {
        return false;
    };
    let case = Case { later, earlier, now, then, name, suite };
    case.same_project()
        && case.same_variant()
        && if earlier.build { case.rebuilt() } else { case.retested() }
}

pub struct Case<'a> {
    pub later: &'a CheckRun,
    pub earlier: &'a CheckRun,
    pub now: Selection,
    pub then: Selection,
    /// Empty where it is not known, as `suite` may be.
    pub name: &'a str,
    pub suite: &'a str,
}

impl Case<'_> {
    fn same_project(&self) -> bool {
        let (now, then) = (&self.now, &self.then);
        let file = path::join(&then.folder, self.suite);
        // JavaScript packages inside one another have suites of their own.
        let descends = now.roams
            || !matches!(now.runner.paths, PathArguments::Patterns) && !now.runner.name.is_empty();
        let named =
            now.runner.paths == PathArguments::Files || now.runner.paths == PathArguments::Patterns;
        now.folder == then.folder
            || descends && path::below(&then.folder, &now.folder).is_some()
            || named
                && !self.suite.is_empty()
                && path::below(&file, &now.folder).is_some()
                && path::below(&now.folder, &then.folder).is_some()
            || self.saw_package() && path::below(&now.folder, &then.folder).is_some()
            || cargo::enters_package(self)
    }

    fn saw_package(&self) -> bool {
        self.now.runner.paths == PathArguments::Packages
            && self.later.seen.iter().any(|seen| seen == self.suite)
    }

    fn same_variant(&self) -> bool {
        let implied = |variant: &str| {
            self.now.has("--all-features")
                && (variant.starts_with("--features") || variant.starts_with("-F"))
                || self.now.has("--include-ignored") && variant == "--ignored"
        };
        self.saw_test()
            || self
                .then
                .variants
                .iter()
                .all(|variant| self.now.variants.contains(variant) || implied(variant))
    }

    fn saw_test(&self) -> bool {
        self.later.seen.iter().any(|seen| seen == self.name) && !self.saw_package()
    }

    fn within_limits(&self) -> bool {
        let kept = |limit: &String| self.then.limits.contains(limit) || cargo::admits(self, limit);
        self.now.limits.iter().all(kept)
    }

    fn within_paths(&self) -> bool {
        let located = !self.suite.is_empty() && self.now.runner.paths != PathArguments::Modules;
        self.now.includes(&self.then.folder, self.name, self.suite)
            || self.now.includes_all(&self.then, !located)
    }

    /// A later build replaces an earlier one's errors, whose lines move, even if it fails too.
    fn rebuilt(&self) -> bool {
        let needs_tests = self.suite.ends_with("_test.go") || cargo::target(self.suite).is_some();
        let builds_tests = self.now.tests
            || self.now.runner.name == "go vet"
            || ["--tests", "--all-targets", "--no-run"].iter().any(|option| self.now.has(option));
        let folder = path::join(&self.then.folder, &format!("{}/..", self.suite));
        let in_package = self.suite.ends_with(".go")
            && (self.now.paths.is_empty() && self.now.folder == folder
                || self
                    .now
                    .paths
                    .iter()
                    .any(|given| path::join(&self.now.folder, given) == folder));
        (builds_tests || !needs_tests)
            && self.within_limits()
            && (in_package || self.within_paths())
    }

    fn retested(&self) -> bool {
        let (now, then, later) = (&self.now, &self.then, self.later);
        if self.saw_test() && cargo::same_package(self) {
            return true;
        }
        let same_filter = !then.filters.is_empty()
            && then.filters.iter().all(|filter| now.filters.contains(filter));
        // A file that could not be loaded has no test's name to match.
        let unloaded = !self.name.is_empty()
            && self.name == self.suite
            && now.runner.paths != PathArguments::Modules;
        let filtered_in = now.filters.is_empty()
            || same_filter
            || unloaded
            || !self.name.is_empty() && now.matches(self.name, self.suite);
        if !filtered_in {
            return false;
        }
        if later.seen.iter().any(|seen| seen == self.suite)
            && now.limits.iter().all(|limit| !limit.starts_with('-'))
        {
            return true;
        }
        // A summary that lacks its line on files still shows when no test went missing.
        let all_there = later.passed
            && now.runner.paths == PathArguments::Patterns
            && (1..=later.total).contains(&self.earlier.total);
        // Failures without names give way to any newer failure of the same tests.
        let replaced = self.name.is_empty() && !later.passed;
        let conclusive = all_there || replaced || !later.partial && cargo::reached(self);
        conclusive && self.within_limits() && self.within_paths() && cargo::runs_kind(self)
    }
}
