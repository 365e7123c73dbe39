//! Some models call tools from a script in JavaScript. Where the rollout does not list the commands
//! that a script ran, they are read from its text.

/// The commands that a script spells out, a line each, and the folder of the first.
pub fn commands(script: &str) -> Option<(String, Option<String>)> {
    let calls: Vec<_> = script.split("tools.exec_command(").skip(1).collect();
    let lines: Vec<_> = calls.iter().filter_map(|call| property(call, "cmd")).collect();
    (!lines.is_empty()).then(|| (lines.join("\n"), property(calls[0], "workdir")))
}

/// The first property of this name whose value is a string in double quotes.
fn property(call: &str, name: &str) -> Option<String> {
    call.match_indices(name).find_map(|(at, _)| {
        let value = call[at + name.len()..].trim_start_matches('"').strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_literal_commands_are_read() {
        let script = r#"await tools.exec_command({ cmd: "echo \"a\"", workdir: "/p" });
            await tools.exec_command({"cmd":"ls"}); await tools.exec_command({ cmd: made })"#;
        assert_eq!(commands(script), Some(("echo \"a\"\nls".into(), Some("/p".into()))));
        assert_eq!(commands("text(1)"), None);
    }
}
