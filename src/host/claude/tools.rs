//! Claude Code's tools, turned into neutral actions.

use serde_json::{Map, Value};

use super::saved_output;
use crate::event::*;
use crate::host::Fields;
use crate::host::tools::{Stage, other, status, task_list, text_in};

/// Tools whose output is not stored, because it quotes files or is too long to be useful.
const TOOLS_WITH_DROPPED_OUTPUT: [&str; 4] =
    ["Grep", "NotebookRead", "ToolSearch", "ReadMcpResourceTool"];

/// Takes a tool call out of a PreToolUse, PostToolUse or PostToolUseFailure payload.
pub fn read(payload: &mut Fields, stage: Stage) -> ToolCall {
    let tool = payload.text_or_empty("tool_name");
    let mut input = payload.object("tool_input");
    let response = payload.take("tool_response");
    let mut error = payload.text("error");
    let interrupted = payload.flag("is_interrupt") || response["interrupted"] == true;
    let action = match tool.as_str() {
        "Bash" | "PowerShell" => command(input, response, stage, &mut error, interrupted),
        // A staged edit waits for someone's review, and has not changed the file.
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" if response["staged"] != true => {
            edit(input, response.into())
        }
        "Read" => Action::Read { path: input.text_or_empty("file_path") },
        "TaskCreate" => Action::Task(TaskChange {
            task_id: Fields::from(response).object("task").id("id"),
            subject: input.text("subject"),
            status: Some(TaskStatus::Pending),
        }),
        "TaskUpdate" if response["success"] != false => Action::Task(TaskChange {
            task_id: input.id("taskId"),
            subject: input.text("subject"),
            status: status(&mut input),
        }),
        "TodoWrite" => task_list(input, "todos", "content"),
        "TaskList" if response["tasks"].is_array() => {
            task_list(response.into(), "tasks", "subject")
        }
        "ExitPlanMode" | "exit_plan_mode" => {
            let plan = Fields::from(response).text("plan").or(input.text("plan"));
            Action::Plan { plan: plan.unwrap_or_default() }
        }
        "AskUserQuestion" => Action::Ask { answers: answers(input, response.into()) },
        "Agent" | "Task" => Action::Delegate(delegate(input, response, stage)),
        _ => match ended_task(&tool, &input, &response).filter(|_| stage == Stage::Succeeded) {
            Some(task_id) => {
                let code = response["exitCode"].as_i64().or(response["task"]["exitCode"].as_i64());
                let exit_code = code.and_then(|code| code.try_into().ok());
                Action::BackgroundEnded { task_id, exit_code }
            }
            None if TOOLS_WITH_DROPPED_OUTPUT.contains(&tool.as_str()) => {
                other(&tool, input, Value::Null)
            }
            None => other(&tool, input, response),
        },
    };
    ToolCall { tool, tool_use_id: payload.id("tool_use_id"), action, error, interrupted }
}

fn command(
    mut input: Fields,
    response: Value,
    stage: Stage,
    error: &mut Option<String>,
    interrupted: bool,
) -> Action {
    let mut command = Command {
        command: input.text_or_empty("command"),
        description: input.text("description"),
        ..Command::default()
    };
    match stage {
        Stage::Started => {}
        Stage::Succeeded => {
            let mut response = match response {
                Value::Object(fields) => Fields(fields),
                other => Fields(Map::from_iter([("stdout".into(), text_in(other).into())])),
            };
            command.background_id = response.id("backgroundTaskId");
            let finished = command.background_id.is_none() && !interrupted;
            // The client also calls some failures a success, such as a grep without a match.
            let is_zero = finished
                && ["returnCodeInterpretation", "exitMeaning"]
                    .iter()
                    .all(|name| response.text(name).is_none());
            command.exit_code = is_zero.then_some(0);
            let streams = ["stdout", "stderr"].map(|name| response.text_or_empty(name));
            let shown = streams.join("\n").trim_matches('\n').to_owned();
            command.hidden_failure = response.text("hiddenRunFailure");
            command.output_file = response.text("persistedOutputPath");
            let file = command.output_file.as_ref();
            let whole = file.and_then(|file| saved_output::complete(&shown, file.as_ref()));
            command.observe(whole.unwrap_or(shown), finished);
        }
        Stage::Failed => {
            if let Some((code, output)) = error.as_deref().and_then(exit_code) {
                command.exit_code = Some(code);
                command.observe(output.to_owned(), !interrupted);
                *error = None;
            } else if let Some(output) = error.clone().filter(|_| !interrupted) {
                // Clients before 2.0 report the output alone, with no exit code.
                command.observe(output, true);
                command.output.clear();
            }
        }
    }
    Action::Command(command)
}

/// Splits an error of the form "Exit code N" into the code and the output that follows.
fn exit_code(error: &str) -> Option<(i32, &str)> {
    let rest = error.strip_prefix("Error: ").unwrap_or(error).strip_prefix("Exit code ")?;
    let (code, output) = rest.split_once('\n').unwrap_or((rest, ""));
    Some((code.trim().parse().ok()?, output))
}

fn edit(mut input: Fields, mut response: Fields) -> Action {
    let path = input.text("file_path").or(input.text("notebook_path")).unwrap_or_default();
    let (before, after) = match input.text("content") {
        Some(content) => (response.text("originalFile"), Some(content)),
        None => (input.text("old_string"), input.text("new_string")),
    };
    let hunks = response.objects("structuredPatch").unwrap_or_default();
    let is_new = response.text("type").as_deref() == Some("create");
    let file = FileChange {
        path,
        change: if is_new { Change::Created } else { Change::Modified },
        before: before.as_deref().map(digest),
        after: after.as_deref().map(digest),
        lines: hunks.into_iter().filter_map(changed_lines).collect(),
    };
    Action::Edit { files: vec![file] }
}

/// A hunk's lines in the new file, without the context around them.
fn changed_lines(mut hunk: Fields) -> Option<(u32, u32)> {
    let mut number = u32::try_from(hunk.take("newStart").as_u64()?).ok()?;
    let mut range = None;
    for line in hunk.take("lines").as_array()?.iter().filter_map(Value::as_str) {
        if line.starts_with(['+', '-']) {
            range = Some((range.map_or(number, |(first, _)| first), number));
        }
        number = number.saturating_add((!line.starts_with(['-', '\\'])).into());
    }
    range
}

fn answers(mut input: Fields, mut response: Fields) -> Vec<Answer> {
    let mut given = response.object("answers").0;
    if given.is_empty() {
        given = input.object("answers").0;
    }
    let mut answers: Vec<_> = given
        .into_iter()
        .map(|(question, answer)| Answer { question, answer: text_in(answer) })
        .collect();
    let mut add = |question: String, typed: Option<String>| {
        let Some(typed) = typed.filter(|typed| !typed.trim().is_empty()) else { return };
        match answers.iter_mut().find(|known| known.question == question) {
            Some(known) if known.answer.contains(&typed) => {}
            Some(known) => known.answer = format!("{}; {typed}", known.answer),
            None => answers.push(Answer { question, answer: typed }),
        }
    };
    // The user can add notes to a choice, or type a reply in place of all choices.
    for (question, annotation) in response.object("annotations").0 {
        add(question, Fields::from(annotation).text("notes"));
    }
    let asked = input.objects("questions").unwrap_or_default();
    let asked: Vec<_> = asked.into_iter().filter_map(|mut each| each.text("question")).collect();
    add(asked.join(" "), response.text("response"));
    answers
}

fn delegate(mut input: Fields, response: Value, stage: Stage) -> Delegate {
    let background = input.flag("run_in_background") || response["status"] == "async_launched";
    let field = |name: &str| response[name].as_str().map(str::to_owned);
    let (subagent_id, worktree, branch) =
        (field("agentId"), field("worktreePath"), field("worktreeBranch"));
    let result = (stage == Stage::Succeeded && !background).then(|| text_in(response));
    Delegate {
        subagent_type: input.text("subagent_type").unwrap_or_else(|| "general-purpose".into()),
        task_description: input.text_or_empty("description"),
        instructions: input.text_or_empty("prompt"),
        subagent_id,
        background,
        text: long_report(result.as_deref()),
        result,
        worktree,
        branch,
    }
}

/// The background task that this call stopped, or saw to be over.
fn ended_task(tool: &str, input: &Fields, response: &Value) -> Option<String> {
    let has_ended = match tool {
        "TaskStop" | "KillShell" | "KillBash" => true,
        "TaskOutput" | "BashOutput" => {
            let status = response["status"].as_str().or(response["task"]["status"].as_str())?;
            matches!(status, "completed" | "failed" | "killed")
        }
        _ => false,
    };
    let id =
        ["task_id", "shell_id", "bash_id"].iter().find_map(|name| input.0.get(*name)?.as_str());
    id.filter(|_| has_ended).map(str::to_owned)
}
