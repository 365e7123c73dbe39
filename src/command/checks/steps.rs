//! Splits a command line into steps, one for each pipeline. A step knows the folder in which it ran
//! and how much of its output was shown.

use super::path;
use super::program::{Program, listed};
use crate::command::shell::{self, Connector, Simple};

/// One pipeline, described by its first command.
pub struct Step {
    /// The check that it runs, if it is one.
    pub program: Option<Program>,
    pub folder: String,
    /// As typed, without pipes and redirections.
    pub command: String,
    /// The program and its arguments, with quotes taken off.
    pub words: Vec<String>,
    /// Its output goes to a file.
    pub redirected: bool,
    /// The line throws some standard error away.
    pub may_hide_errors: bool,
    pub view: View,
    /// A pipe hides the exit code.
    pub piped: bool,
    /// It is a command like `echo` or `cd`, which does not fail without saying so.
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
    /// A command that runs this step again from where the line started.
    pub fn rerun(&self) -> String {
        with_cd(&self.folder, &self.command)
    }
}

/// Puts `cd FOLDER &&` before a command, unless the folder is empty.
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

/// The steps of a command line, including those inside `bash -c '…'`.
pub fn of(line: &str) -> Vec<Step> {
    within(line, "", true)
}

fn within(line: &str, start: &str, enter_shells: bool) -> Vec<Step> {
    let commands = shell::parse(line);
    let may_hide_errors = line.contains("2>/dev/null") || line.contains("2> /dev/null");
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
        let view = if first.redirected {
            view_of_file(&commands[done..])
        } else {
            filters.iter().fold(View::Whole, narrowed)
        };
        match words[..] {
            ["cd", "-"] | ["popd"] => start.clone_into(folder),
            ["cd" | "pushd", target] => *folder = path::join(folder, target),
            // Until the stash is restored, checks run on other code than the work in progress.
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
            words: first.words.clone(),
            redirected: first.redirected,
            may_hide_errors,
            view,
            piped: !filters.is_empty(),
            harmless: listed("cd echo printf export set sleep", name(first)),
            then,
        });
    }
    steps
}

/// How much of a redirected output is shown by the commands that follow, such as `tail log`.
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

/// What remains visible after `view` is piped through `filter`.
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
