//! The briefing as data, for `brief --json`. These field names are public.

use serde::Serialize;

use super::flow::Flow;
use crate::briefing::sections::warnings;
use crate::briefing::{Situation, Tier};
use crate::event::{NoteKind, TaskStatus};
use crate::recap::{KeptNote, Recap};
use crate::util::{Time, text};

/// More uncommitted files than this are worth a warning.
const MANY_FILES: usize = 5;
const NEARLY_COMPLETE: u8 = 75;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Synthesis {
    quality_tier: Tier,
    work_performed: WorkPerformed,
    discoveries: Discoveries,
    sprint_context: Option<SprintContext>,
    flow_state: Flow,
    resume_point: ResumePoint,
    warnings: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct WorkPerformed {
    completed: Vec<String>,
    in_progress: Vec<String>,
    blocked: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Discoveries {
    decisions: Vec<LogEntryJson>,
    insights: Vec<LogEntryJson>,
    gotchas: Vec<String>,
}

#[derive(Debug, Serialize)]
struct LogEntryJson {
    timestamp: Time,
    category: &'static str,
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    /// High for what somebody chose to note, medium for what was observed.
    impact: &'static str,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct SprintContext {
    goal: String,
    progress: u8,
    tasks_completed: Vec<String>,
    tasks_remaining: Vec<String>,
    estimated_completion: &'static str,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct ResumePoint {
    summary: String,
    next_action: String,
    suggested_command: String,
    context_files: Vec<String>,
}

impl Synthesis {
    pub fn of(situation: &Situation) -> Self {
        let work_performed = work_performed(situation);
        let sprint_context = situation.workspace.sprint.clone().map(|sprint| SprintContext {
            estimated_completion: if sprint.progress > NEARLY_COMPLETE {
                "Nearly complete"
            } else {
                "In progress"
            },
            goal: sprint.goal,
            progress: sprint.progress,
            tasks_completed: sprint.completed,
            tasks_remaining: sprint.remaining,
        });
        Self {
            quality_tier: situation.tier(),
            discoveries: discoveries(situation),
            sprint_context,
            flow_state: Flow::of(situation),
            resume_point: resume_point(situation, &work_performed),
            warnings: all_warnings(situation, &work_performed),
            work_performed,
        }
    }
}

fn texts(notes: Vec<&KeptNote>) -> Vec<String> {
    notes.into_iter().map(|kept| kept.note.text.clone()).collect()
}

fn work_performed(situation: &Situation) -> WorkPerformed {
    let (completed, in_progress) =
        match (situation.tier(), situation.recap(), &situation.workspace.handoff) {
            (Tier::Rich, Some(recap), _) => {
                (completed(recap), recap.tasks.open().map(|task| task.subject.clone()).collect())
            }
            (Tier::Rich, None, _) => Default::default(),
            (Tier::Medium, _, Some(handoff)) => {
                (handoff.completed.clone(), handoff.in_progress.clone())
            }
            _ => (
                situation.log().iter().map(|commit| commit.subject.clone()).collect(),
                situation.status().map(|status| status.uncommitted.clone()).unwrap_or_default(),
            ),
        };
    WorkPerformed {
        completed,
        in_progress,
        blocked: texts(situation.open_notes(NoteKind::Blocker)),
    }
}

/// Achievements and fixes, oldest first.
fn completed(recap: &Recap) -> Vec<String> {
    let tasks = recap.tasks.completed().map(|task| (task.mark, task.subject.clone()));
    let commits = recap.commands.commits.iter().map(|commit| (commit.mark, commit.subject.clone()));
    let fixes = recap.failures.fixed.iter().map(|fix| (fix.mark, format!("Fixed {}", fix.text)));
    let mut all: Vec<_> = tasks.chain(commits).chain(fixes).collect();
    all.sort();
    all.into_iter().map(|(_, text)| text).collect()
}

fn discoveries(situation: &Situation) -> Discoveries {
    let noted = |kind, category| -> Vec<LogEntryJson> {
        let entry = |kept: &KeptNote| LogEntryJson {
            timestamp: kept.mark.time,
            category,
            description: kept.note.text.clone(),
            files: kept.note.files.clone(),
            impact: "high",
        };
        situation.open_notes(kind).into_iter().map(entry).collect()
    };
    let observed = |timestamp, category, description| LogEntryJson {
        timestamp,
        category,
        description,
        files: Vec::new(),
        impact: "medium",
    };
    let mut decisions = noted(NoteKind::Decision, "decision");
    let mut insights = noted(NoteKind::Insight, "insight");
    let is_gotcha = |text: &String| {
        ["gotcha", "watch out", "careful"].iter().any(|cue| text.to_lowercase().contains(cue))
    };
    let mut gotchas = texts(situation.open_notes(NoteKind::Gotcha));
    gotchas.extend(insights.iter().map(|entry| entry.description.clone()).filter(is_gotcha));
    insights.extend(noted(NoteKind::Pattern, "insight"));
    if let Some(recap) = situation.recap() {
        let answers = recap.requests.answers.iter();
        decisions.extend(answers.map(|(mark, each)| {
            observed(mark.time, "decision", format!("{} {}", each.question, each.answer))
        }));
        for cause in &recap.findings.causes {
            insights.push(observed(cause.mark.time, "insight", cause.text.clone()));
        }
        gotchas.extend(recap.findings.dead_ends.iter().filter_map(|end| end.quote.clone()));
    }
    Discoveries { decisions, insights, gotchas }
}

fn resume_point(situation: &Situation, work: &WorkPerformed) -> ResumePoint {
    let uncommitted = situation.status().map(|status| status.uncommitted.clone());
    let mut point = ResumePoint {
        summary: "Nothing is recorded here yet.".into(),
        next_action: "Choose new work".into(),
        suggested_command: if situation.git.is_some() { "git status" } else { "hookctl events" }
            .into(),
        context_files: uncommitted.unwrap_or_default(),
    };
    match (situation.tier(), &situation.workspace.handoff) {
        (Tier::Rich, _) => {
            point.context_files = situation.files_in_hand().into_iter().map(Into::into).collect();
            resume_from_log(situation, &mut point);
        }
        (Tier::Medium, Some(handoff)) => {
            point.summary =
                work.in_progress.first().or(work.completed.last()).unwrap_or(&handoff.file).clone();
            point.next_action = handoff.next.first().cloned().unwrap_or(point.next_action);
        }
        (Tier::Basic, _) => {
            point.summary =
                format!("Last commit: {}", work.completed.first().map_or("", String::as_str));
            point.suggested_command = "git log -5 --oneline".into();
        }
        _ => {}
    }
    point
}

fn resume_from_log(situation: &Situation, point: &mut ResumePoint) {
    let recap = situation.recap();
    let task = |status| {
        let tasks = &recap?.tasks;
        let found = tasks.open().find(|task| task.status == status && !tasks.is_stale(task));
        found.map(|task| task.subject.clone())
    };
    let handed_off = situation
        .handoff()
        .map(|kept| kept.handoff.message.clone().unwrap_or(kept.handoff.summary.clone()));
    let asked = || Some(text::one_line(&recap?.requests.latest_request()?.text, 200));
    let noted = || situation.project.notes.last().map(|kept| kept.note.text.clone());
    let summary = handed_off.or_else(|| task(TaskStatus::InProgress)).or_else(asked).or_else(noted);
    point.summary = summary.unwrap_or_else(|| "Work without a recorded request".into());
    let failed =
        recap.and_then(|recap| recap.failures.failing().next_back().or(recap.failures.open.last()));
    let is_unanswered =
        situation.handoff().is_none() && recap.is_some_and(|recap| !recap.is_answered());
    let actions = [
        failed.map(|failed| {
            let verb = if failed.is_current { "Fix" } else { "Check again:" };
            format!("{verb} {}", failed.names.first().unwrap_or(&failed.run.rerun))
        }),
        task(TaskStatus::InProgress).map(|subject| format!("Carry on: {subject}")),
        texts(situation.open_notes(NoteKind::Next)).pop(),
        task(TaskStatus::Pending).map(|subject| format!("Start: {subject}")),
        is_unanswered.then(|| "Pick up the latest request".into()),
    ];
    if let Some(action) = actions.into_iter().flatten().next() {
        point.next_action = action;
    }
    if let Some(failed) = failed {
        point.suggested_command = failed.run.rerun.clone();
    }
}

fn all_warnings(situation: &Situation, work: &WorkPerformed) -> Vec<String> {
    let mut all: Vec<String> =
        warnings::of(situation).into_iter().map(|(warning, _)| warning).collect();
    all.extend(work.blocked.iter().map(|blocker| format!("Blocked: {blocker}")));
    let failing = situation.recap().into_iter().flat_map(|recap| &recap.failures.open);
    all.extend(failing.map(|failed| {
        let state = if failed.is_current { "Failing" } else { "Last seen failing" };
        format!("{state}: `{}` {}", failed.run.rerun, failed.names.join(", ")).trim_end().to_owned()
    }));
    let uncommitted = situation.status().map_or(0, |status| status.uncommitted.len());
    if uncommitted > MANY_FILES {
        all.push(format!("{uncommitted} uncommitted files"));
    }
    all
}
