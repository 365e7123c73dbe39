//! The plugin's hook commands, as the host runs them.

use super::*;
use crate::sandbox::{assert_has, fixture, parse_lines};

#[test]
fn without_the_binary_it_says_so_once_and_blocks_nothing() {
    let sandbox = Sandbox::new();
    let root = sandbox.root.join("it's \"my\" plugin");
    write(root.join("hooks/missing.sh"), read(fixture("../hooks/missing.sh")));
    let list = fixture("../hooks/hooks.json");
    let mut said = Vec::new();
    for _session in 0..2 {
        for event in json(&list)["hooks"].as_object().unwrap().keys() {
            let mut shell = sandbox.program("/bin/sh");
            shell.args(["-c", &commands(&list, event)[0]]).env("PATH", "");
            shell.env("CLAUDE_PLUGIN_ROOT", &root).env("CLAUDE_PLUGIN_DATA", &sandbox.data);
            let ran = feed(&mut shell, b"{}");
            assert_eq!(ran.stderr, "");
            said.extend(parse_lines(&ran.ok()));
        }
    }
    let [message] = said.try_into().unwrap();
    assert_has(
        message["systemMessage"].as_str().unwrap(),
        &["cargo install", root.to_str().unwrap()],
    );
}
