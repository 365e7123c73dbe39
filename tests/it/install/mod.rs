//! Getting hookctl onto a machine, and off it again.

mod doctor;
mod entries;
mod extras;
mod files;
mod plugin;
mod script;
mod upgrade;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{BINARY, Ran, Sandbox, feed, write};

pub const EVERYTHING: [&str; 4] = ["install", "--allow-notes", "--mcp", "--statusline"];

pub fn settings(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".claude/settings.json")
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

pub fn json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// The commands that a settings file registers for an event.
pub fn commands(path: impl AsRef<Path>, event: &str) -> Vec<String> {
    let settings = json(path);
    let groups = settings["hooks"][event].as_array().into_iter().flatten();
    let handlers = groups.flat_map(|group| group["hooks"].as_array().unwrap());
    handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
}

/// The binary at another path. `cp` makes it, as a file that this process has open for writing
/// could leak into another test's child and be refused as busy.
pub fn binary_at(sandbox: &Sandbox, path: &str) -> PathBuf {
    let path = sandbox.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    feed(sandbox.program("cp").arg(BINARY).arg(&path), b"").ok();
    path
}

/// A shell script in the sandbox's `bin`, which is returned. Written by a child, as above.
pub fn stand_in(sandbox: &Sandbox, name: &str, script: &str) -> PathBuf {
    let bin = sandbox.root.join("bin");
    fs::create_dir_all(&bin).unwrap();
    feed(sandbox.program("tee").arg(bin.join(name)), format!("#!/bin/sh\n{script}\n").as_bytes())
        .ok();
    set_mode(&bin.join(name), 0o755);
    bin
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// Runs a hook command as a host with an empty PATH would.
pub fn fire(sandbox: &Sandbox, command: &str, prompt: &str) -> Ran {
    let payload = sandbox.payload("s1", "UserPromptSubmit", serde_json::json!({"prompt": prompt}));
    let mut shell = sandbox.program("/bin/sh");
    feed(shell.env("PATH", "").args(["-c", command]), payload.to_string().as_bytes())
}

pub fn with_settings(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    write(settings(&sandbox), text);
    sandbox
}

/// Every file and folder in the sandbox, with the files' checksums.
pub fn tree(sandbox: &Sandbox) -> String {
    sandbox.sh("cd ..; find . | sort; find . -type f -exec cksum {} + | sort")
}
