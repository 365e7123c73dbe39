//! Where each host keeps its settings.

use std::env;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::file::{SettingsFile, with_suffix};
use crate::config::{Paths, home};
use crate::git::Checkout;
use crate::host::Host;
use crate::util::{Error, ErrorKind, Result};

const BACKUP_SUFFIX: &str = ".hookctl-backup";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum SettingsScope {
    /// You, in every project
    User,
    /// Everyone in this project, through a file that is committed
    Project,
    /// You, in this project
    Local,
}

/// A host and a scope, which together choose a settings file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct InstallTarget {
    pub host: Host,
    pub scope: SettingsScope,
}

/// The place for our MCP server: a file, and the keys down to the entry.
pub struct McpSlot {
    pub file: SettingsFile,
    project: Option<String>,
}

/// A host's scopes, each overriding those before it.
pub fn targets(host: Host) -> impl Iterator<Item = InstallTarget> {
    let scopes = [SettingsScope::User, SettingsScope::Project, SettingsScope::Local].into_iter();
    let targets = scopes.map(move |scope| InstallTarget { host, scope });
    targets.filter(|target| target.settings().is_ok())
}

/// The folder that holds the project's settings: the nearest one within the worktree that has
/// settings for this host, or else the worktree's root. Outside git, the current folder.
fn settings_root(host: Host) -> Result<PathBuf> {
    let here = env::current_dir()?;
    let home = home().ok().and_then(|home| home.canonicalize().ok());
    // A home folder that is a repository of dotfiles is no project.
    let top = Checkout::discover(&here).map(|checkout| checkout.root);
    let top = top.as_deref().filter(|top| Some(*top) != home.as_deref()).unwrap_or(&here);
    let mut inside = here.ancestors().take_while(|folder| folder.starts_with(top));
    Ok(inside.find(|folder| folder.join(host.spec().folder_name).is_dir()).unwrap_or(top).into())
}

impl InstallTarget {
    /// The file that holds the hooks.
    pub fn settings(self) -> Result<SettingsFile> {
        let spec = self.host.spec();
        let name = match self.scope {
            SettingsScope::Local => spec.local_settings_file.ok_or_else(|| {
                Error::of(ErrorKind::Usage, format!("{} has no local scope", self.host))
                    .hint("use --scope user or --scope project")
            })?,
            _ => spec.settings_file,
        };
        if self.scope == SettingsScope::User {
            return Ok(personal((spec.user_folder)()?.join(name)));
        }
        let folder = settings_root(self.host)?.join(spec.folder_name);
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.scope == SettingsScope::Project
            && (spec.user_folder)().is_ok_and(|own| real(&own) == real(&folder))
        {
            return Err(Error::new(format!(
                "{} holds your own settings, not a project's",
                folder.display()
            ))
            .hint("run this in the project's folder"));
        }
        in_project(folder.join(name), self.scope == SettingsScope::Project)
    }

    /// Where to register the MCP server. Claude Code keeps servers in a different file from its
    /// settings. `None` for Codex, whose list of servers we do not edit.
    pub fn mcp_slot(self) -> Result<Option<McpSlot>> {
        let Some(mcp_file) = self.host.spec().mcp_file else { return Ok(None) };
        let state = || mcp_file().map(personal);
        let (file, project) = match self.scope {
            SettingsScope::User => (state()?, None),
            SettingsScope::Project => {
                (in_project(settings_root(self.host)?.join(".mcp.json"), true)?, None)
            }
            SettingsScope::Local => {
                let here = env::current_dir()?;
                let checkout = Checkout::discover(&here);
                let project = checkout.as_ref().map_or(here.as_path(), Checkout::main_worktree);
                (state()?, Some(project.display().to_string()))
            }
        };
        Ok(Some(McpSlot { file, project }))
    }

    /// The arguments that a hook entry passes to hookctl.
    pub fn hook_args(self) -> String {
        format!("hook{}", self.host_flag())
    }

    fn host_flag(self) -> String {
        let host = self.host;
        if host == Host::default() { String::new() } else { format!(" --host {}", host.name()) }
    }

    /// `hookctl VERB`, with the flags that choose this target.
    pub fn command_line(self, verb: &str) -> String {
        let host = self.host_flag();
        let scope = match self.scope {
            SettingsScope::User => "",
            SettingsScope::Project => " --scope project",
            SettingsScope::Local => " --scope local",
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

/// A settings file inside a project. Its backup goes to the data folder, where it cannot be
/// committed by accident.
fn in_project(path: PathBuf, shared: bool) -> Result<SettingsFile> {
    let name = path.file_name().unwrap_or_default().display();
    let name = format!("{:016x}-{name}", xxh3_64(path.as_os_str().as_encoded_bytes()));
    Ok(SettingsFile { backup: Paths::from_env()?.data.join("backups").join(name), path, shared })
}
