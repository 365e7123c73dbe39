//! Whether a later run replaces an earlier failure, judged by the two commands alone.
//!
//! This holds for every tool, but proves less than [`clears`](super::clears): the failure is no
//! longer worth telling, though no output showed that very test to pass.

use super::program::{Program, Purpose, listed};
use super::selection::Selection;
use super::{gates, path, runners, steps};
use crate::event::CheckRun;

/// Task runners that look for their tasks in the folders above, and run them there.
const ROOTED: &str = "mise just task rake";
/// The endings of tasks that check more than the plain one, as in `lint:full`.
const THOROUGH: &str = "all ci full strict";
/// Options that change what is printed or cached, but not what is checked.
const COSMETIC: &str = "-- -v -vv -q --verbose --quiet --silent -count=1 --no-color --fix --write";

/// Whether `later` makes a failure of `earlier` out of date. `failure` is its name, if it has one.
pub fn replaces(later: &CheckRun, earlier: &CheckRun, failure: Option<&str>) -> bool {
    if earlier.runner == gates::CI {
        let number =
            |run: &CheckRun| run.rerun.split([' ', '/']).find_map(|word| word.parse::<u32>().ok());
        let is_same = number(later).zip(number(earlier)).is_none_or(|(now, then)| now == then);
        return later.runner == gates::CI
            && is_same
            && later.seen.iter().any(|name| Some(&**name) == failure);
    }
    let is_repeat = commands(later).any(|now| commands(earlier).any(|then| now.repeats(&then)));
    if !later.passed {
        // The newer failure of a command stands for the older, unless only the older names tests.
        let has_scanner = !runners::named(&earlier.runner).name.is_empty();
        return is_repeat
            && (earlier.build || failure.is_none() || !has_scanner && !later.failures.is_empty());
    }
    // One step can compile well and then fail its tests.
    if later.build && !earlier.build {
        return false;
    }
    is_repeat && (!later.partial || failure.is_none() || earlier.build) || is_wider(later, earlier)
}

/// A check's command, without its launchers.
struct Invocation {
    folder: String,
    program: Program,
}

/// The command that was typed, and the one that its task ran if that is known.
fn commands(run: &CheckRun) -> impl Iterator<Item = Invocation> {
    let read = |line: &str, from: &str| {
        let step = steps::of(line).pop()?;
        let program = step.program?;
        let folder = path::join(&path::join(from, &step.folder), &program.folder);
        Some(Invocation { folder, program })
    };
    let typed = read(&run.rerun, "");
    let script = typed.as_ref().and_then(|typed| read(run.script.as_ref()?, &typed.folder));
    typed.into_iter().chain(script)
}

impl Invocation {
    fn args(&self) -> impl Iterator<Item = &String> {
        self.program.args.iter().filter(|arg| !listed(COSMETIC, arg))
    }

    fn shares_folder(&self, other: &Self) -> bool {
        let is_nested = path::below(&self.folder, &other.folder).is_some()
            || path::below(&other.folder, &self.folder).is_some();
        self.folder == other.folder || is_nested && listed(ROOTED, self.program.tool())
    }

    fn repeats(&self, earlier: &Self) -> bool {
        (&self.program.name, self.program.tests) == (&earlier.program.name, earlier.program.tests)
            && self.shares_folder(earlier)
            && self.args().eq(earlier.args())
    }
}

/// Whether `later` is a project's whole task of the kind that failed, such as `make lint` after one
/// linter failed on one file.
fn is_wider(later: &CheckRun, earlier: &CheckRun) -> bool {
    let (Some(now), Some(then)) = (commands(later).next(), commands(earlier).next()) else {
        return false;
    };
    let Some(task) = now.program.task.as_deref().map(|task| task.trim_end_matches(":fix")) else {
        return false;
    };
    let own_task = then.program.task.as_deref().unwrap_or_default();
    // `lint` covers `lint:css` and `lint -- a.js`. `test` seldom covers `test:e2e`.
    let is_part = own_task
        .strip_prefix(task)
        .is_some_and(|rest| rest.is_empty() || earlier.build && rest.starts_with(':'));
    let (tool, failed_tool) = (runners::named(&later.runner), runners::named(&earlier.runner));
    let may_be_same_tool = tool.name.is_empty()
        || failed_tool.name.is_empty()
        || tool.toolchain() == failed_tool.toolchain();
    let is_usual = Selection::of(earlier).is_some_and(|chosen| chosen.variants.is_empty());
    let purpose = now.program.purpose();
    // Tests show that the code compiles, but not that a linter is content.
    let is_lint = earlier.suites.iter().any(|suite| suite == runners::LINT);
    let is_of_kind = purpose == then.program.purpose()
        || purpose == Purpose::All
        || failed_tool.compiles && earlier.build && !is_lint && !tool.name.is_empty();
    let is_whole =
        !task.contains([':', '-', '_']) || listed(super::selection::WHOLE_SUITE_TASKS, task);
    let is_thorough =
        |task: &str| task.rsplit([':', '-', '_']).next().is_some_and(|end| listed(THOROUGH, end));
    now.args().next().is_none()
        && now.shares_folder(&then)
        && !later.partial
        && (is_thorough(task) || !is_thorough(own_task))
        && may_be_same_tool
        && (is_part || is_whole && is_of_kind && (is_usual || is_thorough(task)))
}
