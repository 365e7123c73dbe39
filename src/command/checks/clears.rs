//! Whether a later run shows that an earlier failure is gone.

use super::path;
use super::runners::{self, PathArguments, cargo};
use super::selection::Selection;
use crate::event::CheckRun;

/// Whether `later` shows that a failure of `earlier` is gone. `failure` is one of
/// `earlier.failures`, or `None` for the failures that the run did not name.
pub fn clears(later: &CheckRun, earlier: &CheckRun, failure: Option<&str>) -> bool {
    let name = failure.unwrap_or_default();
    let position = earlier.failures.iter().position(|known| known == name);
    let suite = position.and_then(|at| earlier.suites.get(at)).map_or("", String::as_str);
    let tool = runners::named(&later.runner);
    if later.runner != earlier.runner && !(tool.compiles && tool.toolchain() == earlier.runner) {
        return false;
    }
    let still_fails = later.failures.iter().any(|known| known == name || known == suite);
    if (later.build || still_fails) && !earlier.build {
        return false;
    }
    let (Some(now), Some(then)) = (Selection::of(later), Selection::of(earlier)) else {
        return false;
    };
    let case = Comparison { later, earlier, now, then, name, suite };
    case.same_project()
        && case.same_variant()
        && if earlier.build { case.rebuilt() } else { case.retested() }
}

/// One failure of an earlier run, and a later run that may clear it.
pub struct Comparison<'a> {
    pub later: &'a CheckRun,
    pub earlier: &'a CheckRun,
    /// What the later run selected.
    pub now: Selection,
    /// What the earlier run selected.
    pub then: Selection,
    /// The failure's name. Empty if unknown.
    pub name: &'a str,
    /// The failure's file, package or target. Empty if unknown.
    pub suite: &'a str,
}

impl Comparison<'_> {
    /// Whether the later run started in a folder from which it can reach the failure.
    fn same_project(&self) -> bool {
        let (now, then) = (&self.now, &self.then);
        let file = path::join(&then.folder, self.suite);
        // Nested JavaScript packages have separate suites, so a run does not cover them.
        let descends = now.may_change_folder
            || !matches!(now.runner.paths, PathArguments::Patterns) && !now.runner.name.is_empty();
        let named = matches!(now.runner.paths, PathArguments::Files | PathArguments::Patterns);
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

    /// Whether the later run kept the earlier one's build options, such as cargo features.
    fn same_variant(&self) -> bool {
        let implied = |variant: &str| {
            self.now.has("--all-features")
                && (variant.starts_with("--features") || variant.starts_with("-F"))
                || self.now.has("--include-ignored") && variant == "--ignored"
        };
        let kept = |variant: &String| self.now.variants.contains(variant) || implied(variant);
        // A task's name only hints at its options, so a run with options of its own may match it.
        let may_match_task = self.saw_package()
            && !self.now.variants.is_empty()
            && self.then.variants.iter().all(|variant| !variant.starts_with('-'));
        self.saw_test() || may_match_task || self.then.variants.iter().all(kept)
    }

    fn saw_test(&self) -> bool {
        self.later.seen.iter().any(|seen| seen == self.name) && !self.saw_package()
    }

    /// Whether no option of the later run leaves the failing test out.
    fn within_limits(&self) -> bool {
        let kept = |limit: &String| self.then.limits.contains(limit) || cargo::admits(self, limit);
        self.now.limits.iter().all(kept)
    }

    fn within_paths(&self) -> bool {
        let located = !self.suite.is_empty() && self.now.runner.paths != PathArguments::Modules;
        self.now.includes(&self.then.folder, self.name, self.suite)
            || self.now.includes_all(&self.then, !located)
    }

    /// Whether the later run built the code that had failed to build. It then replaces the earlier
    /// errors even if it fails too, because their line numbers may have changed.
    fn rebuilt(&self) -> bool {
        let needs_tests = self.suite.ends_with("_test.go") || cargo::target(self.suite).is_some();
        let builds_tests = self.now.tests
            || self.now.runner.name == "go vet"
            || ["--tests", "--all-targets", "--no-run"].iter().any(|option| self.now.has(option));
        let folder = path::join(&self.then.folder, &format!("{}/..", self.suite));
        let is_package = |given: &String| path::join(&self.now.folder, given) == folder;
        let in_package = self.suite.ends_with(".go")
            && (self.now.paths.is_empty() && self.now.folder == folder
                || self.now.paths.iter().any(is_package));
        (builds_tests || !needs_tests)
            && self.within_limits()
            && (in_package || self.within_paths())
    }

    /// Whether the later run must have run the failing test again.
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
        // The output may lack the line that counts files. A pass with at least as many tests as
        // before still shows that none went missing.
        let all_there = later.passed
            && now.runner.paths == PathArguments::Patterns
            && (1..=later.total).contains(&self.earlier.total);
        // Unnamed failures are replaced by any newer failure of the same selection.
        let replaced = self.name.is_empty() && !later.passed;
        let conclusive = all_there || replaced || !later.partial && cargo::reached(self);
        conclusive && self.within_limits() && self.within_paths() && cargo::runs_kind(self)
    }
}
