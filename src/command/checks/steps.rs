//! A command line as a row of pipelines: where each ran, and how much of its output was shown.

use super::path;
use super::program::Program;
use crate::command::shell::{self, Connector, Simple};

pub struct Step {
    /// The check that it runs, if it is one.
    pub program: Option<Program>,
    pub folder: String,
    /// As typed, without pipes and redirections.
    pub command: String,
    pub view: View,
    /// A pipe hides the exit code.
    pub piped: bool,
    /// It is never the reason that a line failed, or says so when it is.
    pub harmless: bool,
    pub then: Connector,
}

/// Which part of a command's output was let through.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Whole,
    Tail(usize),
    Head(usize),
    /// Chosen lines, as by `grep`.
    Filtered,
    Hidden,
}

impl Step {
    pub fn rerun(&self) -> String {
        with_cd(&self.folder, &self.command)
    }
}

pub fn with_cd(folder: &str, command: &str) -> String {
    match shlex::try_quote(folder) {
        _ if folder.is_empty() => command.to_owned(),
        Ok(quoted) if !folder.starts_with(['~', '$']) => format!("cd {quoted} && {command}"),
        _ => format!("cd {folder} && {command}"),
    }
}

/// The folder that a rerun command enters, and the rest of it.
pub fn split_cd(rerun: &str) -> (String, String) {
    of(rerun).pop().map_or_else(Default::default, |step| (step.folder, step.command))
}

pub fn of(line: &str) -> Vec<Step> {
    within(line, "", true)
}

fn within(line: &str, start: &str, enter_shells: bool) -> Vec<Step> {
    let commands = shell::parse(line);
    let mut steps = Vec::new();
    // The folder of the shell, and of each subshell that is open.
    let mut folders = vec![start.to_owned()];
    let (mut stashed, mut done) = (false, 0);
    for pipeline in commands.split_inclusive(|command| command.then != Connector::Pipe) {
        done += pipeline.len();
        let [first, filters @ ..] = pipeline else { continue };
        folders.resize(first.depth.min(8) + 1, folders.last().cloned().unwrap_or_default());
        let Some(folder) = folders.last_mut() else { continue };
        let words: Vec<&str> = first.words.iter().map(String::as_str).collect();
        let then = filters.last().unwrap_or(first).then;
        let view = match first.redirected {
            true => view_of_file(&commands[done..]),
            false => filters.iter().fold(View::Whole, narrowed),
        };
        match words[..] {
            ["cd", "-"] | ["popd"] => start.clone_into(folder),
            ["cd" | "pushd", target] => *folder = path::join(folder, target),
            // What runs meanwhile is not the code that is being worked on.
            ["git", "stash", ref rest @ ..] => {
                stashed =
                    !matches!(rest.first(), Some(&("pop" | "apply" | "list" | "show" | "drop")));
            }
            ["bash" | "sh" | "zsh", "-c" | "-lc" | "-ec", script] if enter_shells && !stashed => {
                let mut inner = within(script, folder, false);
                for step in inner.iter_mut().filter(|_| view != View::Whole) {
                    (step.view, step.piped) = (view, !filters.is_empty());
                }
                if let Some(last) = inner.last_mut() {
                    last.then = then;
                }
                steps.append(&mut inner);
                continue;
            }
            _ => {}
        }
        steps.push(Step {
            program: Program::of(&words).filter(|_| !stashed && then != Connector::Background),
            folder: folder.clone(),
            command: [&first.env[..], &first.typed[..]].concat().join(" "),
            view,
            piped: !filters.is_empty(),
            harmless: matches!(
                words[..],
                ["cd" | "echo" | "printf" | "export" | "set" | "sleep", ..]
            ),
            then,
        });
    }
    steps
}

/// Output that went to a file is shown by a later command that reads one.
fn view_of_file(later: &[Simple]) -> View {
    let reads =
        |command: &&Simple| matches!(name(command), "cat" | "tail" | "head" | "grep" | "rg");
    match later.iter().take(4).filter(reads).collect::<Vec<_>>()[..] {
        [] => View::Hidden,
        [reader] => narrowed(View::Whole, reader),
        _ => View::Filtered,
    }
}

fn name<'a>(command: &'a Simple) -> &'a str {
    command.words.first().map_or("", String::as_str)
}

fn narrowed(view: View, filter: &Simple) -> View {
    let count = |word: &String| word.trim_start_matches(['-', 'n']).parse().ok();
    let in_bytes = filter.words.iter().any(|word| word.starts_with("-c"));
    let lines = if in_bytes { 0 } else { filter.words.iter().find_map(count).unwrap_or(10) };
    match (name(filter), view) {
        ("cat" | "tee", _) | (_, View::Hidden) => view,
        ("wc", _) => View::Hidden,
        ("tail", View::Whole) => View::Tail(lines),
        ("head", View::Whole) => View::Head(lines),
        _ => View::Filtered,
    }
}
