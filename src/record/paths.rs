//! Paths inside a place are stored relative to it, so that they hold in every clone.

use std::path::{Component, Path, PathBuf};

use serde_json::json;

use crate::command::checks;
use crate::event::{Action, Body, Command};
use crate::host::is_hosts_own;

/// Makes the paths in a tool call relative to `root`, the top folder of its place.
pub fn make_relative(body: &mut Body, root: &str) {
    let root = Path::new(root);
    let shorten = |path: &mut String| *path = relative(Path::new(path), root);
    match body.tool_call_mut().map(|call| &mut call.action) {
        Some(Action::Edit { files }) => files.iter_mut().for_each(|file| shorten(&mut file.path)),
        Some(Action::Read { path }) => shorten(path),
        Some(Action::Command(command)) => anchor_command(command, root),
        _ => {}
    }
}

/// Turns an edit of the host's own plan or memory file into a call of no special kind. The paths
/// must have been made relative.
pub fn set_aside_hosts_files(body: &mut Body) {
    if let Some(call) = body.tool_call_mut()
        && let Action::Edit { files } = &call.action
        && let [file] = files.as_slice()
        && is_hosts_own(&file.path)
    {
        call.action =
            Action::Other { input: json!({"file_path": file.path}), output: String::new() };
    }
}

fn relative(path: &Path, root: &Path) -> String {
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    plain.strip_prefix(root).unwrap_or(&plain).to_string_lossy().into_owned()
}

/// Makes each check's `rerun` work from the top of the place.
fn anchor_command(command: &mut Command, root: &Path) {
    let cwd = PathBuf::from(command.folder.take().unwrap_or_default());
    for check in &mut command.checks {
        checks::anchor(check, &root.to_string_lossy(), &cwd.to_string_lossy());
    }
    if command.commit.is_some()
        && command.commits_in_scratch_folder(&root.to_string_lossy(), &cwd.to_string_lossy())
    {
        command.commit = None;
    }
    command.folder = Some(relative(&cwd, root)).filter(|folder| !folder.is_empty());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::CheckRun;

    #[test]
    fn a_rerun_works_from_the_top() {
        for (folder, rerun, rooted) in [
            ("/p", "go test", "go test"),
            ("/p", "cd /p && go test", "go test"),
            ("/p/api", "go test", "cd api && go test"),
            ("/p/api", "cd ./api && go test", "cd api && go test"),
            ("/p/api", "cd v2 && go test", "cd api/v2 && go test"),
            ("/p", "cd .. && go test", "go test"),
        ] {
            let checks = vec![CheckRun { rerun: rerun.into(), ..CheckRun::default() }];
            let mut command = Command { folder: Some(folder.into()), checks, ..Command::default() };
            anchor_command(&mut command, Path::new("/p"));
            assert_eq!(command.checks[0].rerun, rooted);
        }
    }
}
