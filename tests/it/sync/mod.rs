//! `sync`, between sandboxes that stand for machines, through a bare repository.

mod faults;
mod privacy;
mod sharing;

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::sandbox::*;

/// A project to clone, and an empty repository to sync through.
struct Hub {
    sandbox: Sandbox,
    url: String,
}

impl Hub {
    fn new() -> Self {
        let sandbox = Sandbox::with_repository();
        sandbox.sh("git init -q --bare ../memory.git");
        Self { url: sandbox.root.join("memory.git").display().to_string(), sandbox }
    }

    /// A machine with a clone of the project, at a path of its own.
    fn machine(&self, name: &str) -> Sandbox {
        let machine = Sandbox::new();
        machine.sh(&format!("git clone -q {} .", self.sandbox.project.display()));
        write(machine.data.join("machine"), name);
        machine
    }

    fn try_join(&self, machine: &Sandbox, more: &[&str]) -> Ran {
        machine.run(&[&["sync", "--remote", &self.url], more].concat())
    }

    /// A sync that names this remote, and must go without a warning.
    #[track_caller]
    fn join(&self, machine: &Sandbox) -> String {
        calm(self.try_join(machine, &[]))
    }

    fn git(&self, words: &str) -> String {
        self.sandbox.sh(&format!("git -C {} {words}", self.url))
    }

    /// Runs a script in a checkout of the branch, and pushes what it changed.
    fn edit(&self, script: &str) -> String {
        self.sandbox.sh(&format!(
            "cd ..; rm -rf edit; git clone -q -b hookctl-sync memory.git edit; cd edit; {script}
             git add -A; git diff --cached --quiet || {{ git commit -qm Edit; git push -q; }}"
        ))
    }

    /// Every line of every plain segment.
    fn lines(&self) -> String {
        let mut lines = String::new();
        for path in self.edit("git ls-files '*.gz'").lines() {
            let file = fs::File::open(self.sandbox.root.join("edit").join(path)).unwrap();
            flate2::read::GzDecoder::new(file).read_to_string(&mut lines).unwrap();
        }
        lines
    }

    /// Gives the remote a hook that sees each push before it is accepted.
    fn on_push(&self, body: &str) -> PathBuf {
        let path = Path::new(&self.url).join("hooks/pre-receive");
        script(&path, &format!("cat >/dev/null\n{body}"));
        path
    }
}

fn script(path: &Path, body: &str) {
    write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
fn calm(ran: Ran) -> String {
    assert_eq!(ran.stderr, "");
    ran.ok()
}

#[track_caller]
fn sync(machine: &Sandbox) -> String {
    calm(machine.run(&["sync"]))
}

/// The whole log, without the numbers that are each machine's own.
fn log(machine: &Sandbox) -> Vec<String> {
    let mut lines = machine.json_lines(&["export", "events", "--all"]);
    lines.iter_mut().for_each(|line| line["seq"] = 0.into());
    let mut lines: Vec<_> = lines.iter().map(ToString::to_string).collect();
    lines.sort();
    lines
}

fn listing(machine: &Sandbox) -> String {
    machine.out(&["events", "--all", "--json", "--limit", "0"])
}

fn cycle(machine: &Sandbox) -> u64 {
    machine.json_lines(&["project", "--json"])[0]["cycle"].as_u64().unwrap()
}
