//! Guesses a session's work type. The changed files narrow it down, and cue words then choose.

use super::subjects::stems;
use crate::recap::WorkType::*;
use crate::recap::{Recap, WorkType};

/// Beginnings of words; one that ends in `.` is a whole word.
const CUES: [(WorkType, &str); 7] = [
    (
        Implementation,
        "implement add. adding feat. feature build. create support introduce write new.",
    ),
    (
        Troubleshooting,
        "fix. fixe fixing hotfix bug debug crash broke fail wrong regress flak repair leak hang. diagnos reproduc \
         troubleshoot fehler beheb corrig arregl исправ ошибк 修复 修正 버그",
    ),
    (
        Maintenance,
        "refactor renam clean tidy bump upgrad chore lint reformat deprecat simplif unused reorgani dedup \
         aufräum рефактор 重构",
    ),
    (Integration, "integrat webhook connect. wire. wiring oauth sdk. интеграц 集成"),
    (ArchitectureDesign, "architect design redesign adr. rfc. tradeoff архитектур 架构"),
    (Planning, "plan. planning roadmap prioriti priority backlog sprint milestone estimate todo."),
    (Creative, "story. poem novel. lyric fiction essay screenplay haiku slogan logo. illustrat"),
];

const PROSE_EXTENSIONS: &str = "md mdx markdown rst txt adoc org tex svg";
const CONFIG_EXTENSIONS: &str =
    "lock toml yml yaml ini cfg mod sum gitignore editorconfig dockerfile";

impl WorkType {
    pub fn of(recap: &Recap, used_tools: bool) -> Self {
        let said = super::statements(recap);
        // The host keeps plans and memories outside the project, and they are no work on it.
        let paths = recap.files.all.iter().map(|file| file.path.as_str());
        let paths = paths.filter(|path| !(path.starts_with('/') && path.contains("/.")));

        if let Some(found) = of_changes(&said, paths) {
            return found;
        }
        let has_failures = !recap.failures.open.is_empty() || !recap.failures.fixed.is_empty();
        if !recap.commands.commits.is_empty() {
            strongest(&said, &[Maintenance, Implementation, Troubleshooting, Integration])
        } else if recap.requests.plan.is_some() || recap.tasks.open().next().is_some() {
            strongest(&said, &[Planning, ArchitectureDesign])
        } else if has_failures {
            Troubleshooting
        } else if used_tools {
            strongest(&said, &[Exploration, Troubleshooting, ArchitectureDesign, Planning])
        } else {
            strongest(&said, &[Discussion, ArchitectureDesign, Planning, Creative])
        }
    }
}

/// The work type that the changed files suggest, or `None` if there are none.
pub fn of_changes<'a>(
    said: &[(&'a str, u32)],
    paths: impl Iterator<Item = &'a str>,
) -> Option<WorkType> {
    let paths: Vec<_> = paths.collect();
    let has_ending = |path: &str, endings: &str| {
        let ending = path.rsplit(['.', '/']).next().unwrap_or_default();
        endings.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
    };
    let is_manifest = |path: &str| {
        ["package.json", "package-lock.json", "requirements.txt"]
            .iter()
            .any(|name| path.ends_with(name))
    };
    let prose = paths
        .iter()
        .filter(|path| has_ending(path, PROSE_EXTENSIONS) && !is_manifest(path))
        .count();
    let config = paths
        .iter()
        .filter(|path| has_ending(path, CONFIG_EXTENSIONS) || is_manifest(path))
        .count();
    Some(if paths.is_empty() {
        return None;
    } else if prose * 4 > paths.len() * 3 {
        let named: Vec<_> =
            said.iter().copied().chain(paths.iter().map(|path| (*path, 3))).collect();
        strongest(&named, &[Documentation, ArchitectureDesign, Planning, Creative])
    } else if prose + config == paths.len() {
        strongest(said, &[Maintenance, Troubleshooting, Integration])
    } else {
        strongest(said, &[Implementation, Troubleshooting, Maintenance, Integration])
    })
}

/// The type whose cues have the most weight in `said`, if that is at least a sixth of the total.
/// Otherwise the first of `types`.
fn strongest(said: &[(&str, u32)], types: &[WorkType]) -> WorkType {
    let said: Vec<_> = said.iter().map(|(text, weight)| (stems(text), *weight)).collect();
    let total: u32 = said.iter().map(|(_, weight)| weight).sum();
    let score = |wanted: WorkType| -> u32 {
        let cues = CUES.iter().find(|(own, _)| *own == wanted).map_or("", |(_, cues)| cues);
        let cues: Vec<_> = cues.split_whitespace().collect();
        let is_cue = |word: &String| {
            cues.iter().any(|cue| match cue.strip_suffix('.') {
                Some(whole) => word == whole,
                None => word.starts_with(cue) || (!cue.is_ascii() && word.contains(cue)),
            })
        };
        said.iter().filter(|(words, _)| words.iter().any(is_cue)).map(|(_, weight)| weight).sum()
    };
    let usual = types.first().copied().unwrap_or_default();
    let scored = types.iter().rev().map(|&each| (score(each), each));
    let best = scored
        .filter(|(score, _)| *score > 0 && score * 6 >= total)
        .max_by_key(|(score, _)| *score);
    best.map_or(usual, |(_, each)| each)
}
