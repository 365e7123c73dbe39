//! Files like `.env` hold secrets of any shape. Their names are kept, but never their contents.

use memchr::memmem;

use super::Rule;
use super::paths::{tokens, words};
use crate::command::shell;
use crate::event::Command;

/// The files that are hidden besides `.env`, `.env.*` and `*.env`.
const NAMES: [&str; 8] = [
    ".envrc",
    ".dev.vars",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    ".aws/credentials",
];
/// Words that mark a template, such as `.env.example`, which is meant to be shared.
const TEMPLATES: [&str; 5] = ["example", "sample", "template", "dist", "defaults"];
/// Objects with an `env` property: `process.env` is code, not a file.
const OBJECTS: [&str; 9] = ["process", "meta", "Deno", "Bun", "self", "this", "ctx", "c", "Rails"];
/// Programs whose arguments name such a file but do not include its contents.
const HANDLERS: &str = "source . cat head tail wc ls stat cp mv ln rm touch chmod test [ [[ git";

const WITHHELD: &str = "[WITHHELD]";

pub struct EnvFiles;

impl Rule for EnvFiles {
    fn is_about(&self, text: &str) -> bool {
        self.may_show_in(text) && tokens(text).any(|token| self.hides_file(token))
            || text.contains(".aws") && words(text).iter().any(|path| self.hides_file(path))
    }

    /// A line that may spell out the file's contents keeps only its programs and the file's name.
    fn trim_command(&self, command: &mut Command) {
        let named = |text: &str| tokens(text).filter(|token| self.hides_file(token)).count();
        let commands = shell::parse(&command.command);
        let handled = commands.iter().map(|simple| {
            let program = simple.words.first().map_or("", String::as_str);
            let is_handler = HANDLERS.split(' ').any(|handler| handler == program);
            let loads = simple.words.iter().any(|word| word.starts_with("--env-file"));
            // In `cat .env | grep VALUE`, a later command of the pipe may quote the contents.
            let is_harmless = loads || is_handler && simple.then != shell::Connector::Pipe;
            if is_harmless { named(&simple.typed.join(" ")) } else { 0 }
        });
        let writes = commands.iter().any(|simple| simple.redirected);
        if !writes && handled.sum::<usize>() >= named(&command.command) {
            return;
        }
        let programs = commands.iter().filter_map(|simple| simple.words.first());
        let mut kept: Vec<_> = programs.map(String::as_str).collect();
        kept.dedup();
        kept.extend(tokens(&command.command).find(|token| self.hides_file(token)));
        // Do not trim a line a second time.
        if !command.command.ends_with(WITHHELD) {
            command.command = format!("{} {WITHHELD}", kept.join(" … "));
        }
    }

    fn may_show_in(&self, text: &str) -> bool {
        NAMES
            .iter()
            .chain(&[".env"])
            .any(|name| memmem::find(text.as_bytes(), name.as_bytes()).is_some())
    }

    fn hides_file(&self, path: &str) -> bool {
        let path = path.trim_end_matches(['*', '?']);
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_listed =
            |listed: &&str| *listed == name || listed.contains('/') && path.ends_with(listed);
        match (name.strip_prefix(".env"), name.strip_suffix(".env")) {
            _ if NAMES.iter().any(is_listed) => true,
            _ if name.split(['.', '-', '_']).any(|part| TEMPLATES.contains(&part)) => false,
            (Some(rest), _) => rest.is_empty() || rest.starts_with(['.', '-', '_']),
            (_, Some(stem)) => !OBJECTS.contains(&stem.rsplit('.').next().unwrap_or(stem)),
            _ => false,
        }
    }
}
