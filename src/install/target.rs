//! Where each host keeps its settings.

use std::env;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::file::{SettingsFile, with_suffix};
use crate::config::{Paths, env_text, home};
use crate::error::{Error, ErrorKind, Result};
use crate::git::Checkout;
use crate::host::Host;
use crate::host::claude;

const BACKUP_SUFFIX: &str = ".hookctl-backup";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// You, in every project
    User,
    /// Everyone in this project, through a file that is committed
    Project,
    /// You, in this project
    Local,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub client: Host,
    pub scope: Scope,
}

/// The place for our MCP server: a file, and the keys down to the entry.
pub struct McpSlot {
    pub file: SettingsFile,
    project: Option<String>,
}

impl Host {
    /// Its scopes, each overriding those before it.
    pub fn targets(self) -> impl Iterator<Item = Target> {
        let scopes = [Scope::User, Scope::Project, Scope::Local].into_iter();
        let targets = scopes.map(move |scope| Target { client: self, scope });
        targets.filter(|target| target.settings().is_ok())
    }

    fn folder_name(self) -> &'static str {
        match self {
            Self::Claude => ".claude",
            Self::Codex => ".codex",
        }
    }

    /// The user's own folder for this host.
    pub fn folder(self) -> Result<PathBuf> {
        match (self, env_text("CODEX_HOME")) {
            (Self::Claude, _) => claude::config_folder(),
            (Self::Codex, Some(moved)) => Ok(moved.into()),
            (Self::Codex, None) => Ok(home()?.join(self.folder_name())),
        }
    }

    /// The nearest folder up to the worktree's top that has settings for this host; else that top;
    /// outside git, the current folder.
    fn settings_root(self) -> Result<PathBuf> {
        let here = env::current_dir()?;
        let home = home().ok().and_then(|home| home.canonicalize().ok());
        // A home folder that is a repository of dotfiles is no project.
        let top = Checkout::discover(&here).map(|checkout| checkout.root);
        let top = top.as_deref().filter(|top| Some(*top) != home.as_deref()).unwrap_or(&here);
        let mut inside = here.ancestors().take_while(|folder| folder.starts_with(top));
        Ok(inside.find(|folder| folder.join(self.folder_name()).is_dir()).unwrap_or(top).into())
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Claude { "Claude Code" } else { "Codex" })
    }
}

impl Target {
    /// The file that holds the hooks.
    pub fn settings(self) -> Result<SettingsFile> {
        let name = match (self.client, self.scope) {
            (Host::Claude, Scope::Local) => "settings.local.json",
            (Host::Claude, _) => "settings.json",
            (Host::Codex, Scope::Local) => {
                return Err(Error::of(ErrorKind::Usage, "Codex has no local scope")
                    .hint("use --scope user or --scope project"));
            }
            (Host::Codex, _) => "hooks.json",
        };
        if self.scope == Scope::User {
            return Ok(personal(self.client.folder()?.join(name)));
        }
        let folder = self.client.settings_root()?.join(self.client.folder_name());
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.scope == Scope::Project
            && self.client.folder().is_ok_and(|own| real(&own) == real(&folder))
        {
            return Err(Error::new(format!(
                "{} holds your own settings, not a project's",
                folder.display()
            ))
            .hint("run this in the project's folder"));
        }
        in_project(folder.join(name), self.scope == Scope::Project)
    }

    /// Claude Code does not read MCP servers from its settings files. Codex has no slot that we edit.
    pub fn mcp_slot(self) -> Result<Option<McpSlot>> {
        let state = || claude::state_file().map(personal);
        let (file, project) = match (self.client, self.scope) {
            (Host::Codex, _) => return Ok(None),
            (_, Scope::User) => (state()?, None),
            (_, Scope::Project) => {
                (in_project(self.client.settings_root()?.join(".mcp.json"), true)?, None)
            }
            (_, Scope::Local) => {
                let here = env::current_dir()?;
                let checkout = Checkout::discover(&here);
                let project = checkout.as_ref().map_or(here.as_path(), Checkout::main_worktree);
                (state()?, Some(project.display().to_string()))
            }
        };
        Ok(Some(McpSlot { file, project }))
    }

    pub fn hook_args(self) -> &'static str {
        if self.client == Host::Codex { "hook --host codex" } else { "hook" }
    }

    /// `hookctl VERB`, with the flags that choose this target.
    pub fn command_line(self, verb: &str) -> String {
        let host = if self.client == Host::Codex { " --host codex" } else { "" };
        let scope = match self.scope {
            Scope::User => "",
            Scope::Project => " --scope project",
            Scope::Local => " --scope local",
        };
        format!("hookctl {verb}{host}{scope}")
    }
}

impl McpSlot {
    pub fn keys(&self) -> Vec<&str> {
        let project = self.project.iter().flat_map(|folder| ["projects", folder]);
        project.chain(["mcpServers", "hookctl"]).collect()
    }
}

fn personal(path: PathBuf) -> SettingsFile {
    SettingsFile { backup: with_suffix(&path, BACKUP_SUFFIX), path, shared: false }
}

/// Its backup goes to the data folder, where it cannot be committed by accident.
fn in_project(path: PathBuf, shared: bool) -> Result<SettingsFile> {
    let name = path.file_name().unwrap_or_default().display();
    let name = format!("{:016x}-{name}", xxh3_64(path.as_os_str().as_bytes()));
    Ok(SettingsFile { backup: Paths::from_env()?.data.join("backups").join(name), path, shared })
}
