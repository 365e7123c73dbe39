//! What Codex told the model about a command: a few lines of status, then the output.

use serde_json::Value;

use crate::host::tools::text_in;

#[derive(Debug, PartialEq)]
pub enum Status {
    /// It has ended. A script does not give its commands' exit codes.
    Ended(Option<i64>),
    /// It outlasted the wait, and can be polled by this number.
    Running(String),
    /// It was refused or interrupted, and the text says why.
    NotRun,
}

/// Splits an answer into its status and the command's own output.
pub fn read(answer: Value) -> (Status, String) {
    let text = text_in(answer);
    if let Some(wrapped) = wrapped(&text) {
        return wrapped;
    }
    let Some((header, output)) = text.split_once("\nOutput:\n") else {
        return (Status::NotRun, text);
    };
    // The header may begin with the command line, so its last lines count.
    let status = header.lines().rev().find_map(|line| {
        let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
        if let Some(code) = after(&["Process exited with code ", "Exit code: "]) {
            return Some(Status::Ended(code.trim().parse().ok()));
        }
        let running = after(&["Process running with session ID ", "Script running with cell ID "]);
        let running = running.map(|number| Status::Running(number.trim().into()));
        running.or((line == "Script completed").then_some(Status::Ended(None)))
    });
    match status {
        // A script may print a command's whole result.
        Some(Status::Ended(None)) => wrapped(output)
            .filter(|(it, _)| matches!(it, Status::Ended(_)))
            .unwrap_or((Status::Ended(None), output.into())),
        Some(status) => (status, output.into()),
        None => (Status::NotRun, text),
    }
}

/// Reads a result that is a JSON object with an `output`.
fn wrapped(text: &str) -> Option<(Status, String)> {
    let result: Value = serde_json::from_str(text).ok()?;
    let code = result["metadata"]["exit_code"].as_i64().or(result["exit_code"].as_i64());
    Some((Status::Ended(code), result["output"].as_str()?.into()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_form_of_answer_gives_its_status() {
        let ended = |code| (Status::Ended(code), "no\n".to_owned());
        for (answer, expected) in [
            (
                json!("Wall time: 1 seconds\nProcess exited with code 3\nOutput:\nno\n"),
                ended(Some(3)),
            ),
            (json!("Exit code: 0\nWall time: 1 seconds\nOutput:\nno\n"), ended(Some(0))),
            (json!(r#"{"output":"no\n","metadata":{"exit_code":2}}"#), ended(Some(2))),
            (json!("Script completed\nOutput:\nno\n"), ended(None)),
            (
                json!("Script completed\nOutput:\n{\"exit_code\":1,\"output\":\"no\\n\"}"),
                ended(Some(1)),
            ),
            (
                json!("Process running with session ID 7\nOutput:\nExit code: 0"),
                (Status::Running("7".into()), "Exit code: 0".into()),
            ),
            (json!("aborted by user"), (Status::NotRun, "aborted by user".into())),
        ] {
            assert_eq!(read(answer), expected);
        }
    }
}
