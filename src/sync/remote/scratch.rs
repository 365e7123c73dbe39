//! A temporary bare repository for one round of a sync. It is deleted afterwards, so that no clone
//! keeps text that `forget` erased. Only git's plumbing commands are used, so the user's identity,
//! signing, filters and line endings have no effect.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::Address;
use crate::config::Paths;
use crate::util::{Care, Error, IoContext, Result, files, text};

/// Overrides of git's config. The rest of the user's config still applies, such as credentials,
/// proxies and URL rewrites.
const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.sharedRepository=0600",
    "core.fsmonitor=false",
    // Segments are already compressed, and deltas between them would save nothing.
    "core.compression=0",
    "pack.compression=0",
    "pack.window=0",
    "fetch.unpackLimit=1",
    "fastimport.unpackLimit=0",
    // The check would fail on the earlier segments, which are absent on purpose.
    "fetch.fsckObjects=false",
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
    "push.gpgSign=false",
    "push.negotiate=false",
    "push.pushOption=",
    "push.recurseSubmodules=no",
];

/// Variables that would point git at another repository. They may be set when hookctl is run from a
/// git hook or alias.
const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
];

/// The file that holds what the remote said to `ls-remote`.
const GREETING: &str = "greeting";

pub struct Scratch {
    folder: TempDir,
    pub remote: Address,
}

impl Scratch {
    /// Creates the repository, and deletes any that a killed sync left. The caller must hold the
    /// sync lock.
    pub fn new(paths: &Paths, remote: &Address) -> Result<Self> {
        let parent = paths.cache().join("sync");
        if let Err(error) = files::remove_folder(&parent) {
            // The killed sync's git may still be at work in it.
            tracing::warn!("{error}");
        }
        files::create_private_dir(&parent).cannot("create", &parent)?;
        let folder = tempfile::tempdir_in(&parent).cannot("write to", &parent)?;
        let scratch = Self { folder, remote: remote.clone() };
        scratch.run(&["init", "--quiet", "--bare", "--template=", "--shared=0600"])?;
        Ok(scratch)
    }

    /// Makes the repository, while it is empty, use the hash that the remote named to `ls-remote`.
    /// An empty remote has no other way to show it.
    pub fn adopt_remote_hash(&self) -> Result<()> {
        let greeting = fs::read(self.folder.path().join(GREETING)).unwrap_or_default();
        if String::from_utf8_lossy(&greeting).contains("object-format=sha256") {
            self.run(&["config", "core.repositoryFormatVersion", "1"])?;
            self.run(&["config", "extensions.objectFormat", "sha256"])?;
        }
        Ok(())
    }

    /// Writes a file in the repository's folder and returns its path.
    pub fn write(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        files::replace(&path, content, Care::Own).cannot("write", &path)?;
        Ok(path)
    }

    /// Runs git and returns its stdout.
    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        self.finish(self.start(args, Stdio::null())?)
    }

    /// The commit that a reference names.
    pub fn resolve(&self, reference: &str) -> Result<String> {
        let commit = self.run(&["rev-parse", "--verify", reference])?;
        Ok(String::from_utf8_lossy(&commit).trim().to_owned())
    }

    /// Starts git with a file as its stdin.
    pub fn start_on(&self, args: &[&str], input: &Path) -> Result<Child> {
        self.start(args, File::open(input).cannot("read", input)?.into())
    }

    /// Starts git. Run only one at a time, because they all write their stderr to the same file.
    pub fn start(&self, args: &[&str], input: Stdio) -> Result<Child> {
        let log = self.folder.path().join("stderr");
        let stderr = files::private_file().truncate(true).open(&log).cannot("create", &log)?;
        let mut git = Command::new("git");
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args);
        for variable in REPOSITORY_VARIABLES {
            git.env_remove(variable);
        }
        git.env("GIT_DIR", self.folder.path()).env("GIT_DEFAULT_HASH", "sha1");
        git.env("GIT_DEFAULT_REF_FORMAT", "files");
        if args.first() == Some(&"ls-remote") {
            git.env("GIT_TRACE_PACKET", self.folder.path().join(GREETING));
        }
        if !io::stdin().is_terminal() {
            // In a scheduled run, nobody can type a password or interrupt a dead connection.
            git.env("GIT_TERMINAL_PROMPT", "0");
            git.envs([("GIT_HTTP_LOW_SPEED_LIMIT", "1"), ("GIT_HTTP_LOW_SPEED_TIME", "120")]);
        }
        git.stdin(input).stdout(Stdio::piped()).stderr(stderr).spawn().map_err(|cause| {
            Error::new(format!("cannot run git: {cause}")).hint("install git, or put it on PATH")
        })
    }

    /// Waits for git and returns its stdout.
    pub fn finish(&self, git: Child) -> Result<Vec<u8>> {
        let output = git.wait_with_output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.git_error("")) }
    }

    /// An error made of `more` and the last git's stderr, with credentials removed.
    pub fn git_error(&self, more: &str) -> Error {
        let said = fs::read(self.folder.path().join("stderr")).unwrap_or_default();
        let said = self.remote.scrub(&format!("{more} {}", String::from_utf8_lossy(&said)));
        match text::one_line(&said, 600) {
            said if said.is_empty() => Error::new("git failed without a word"),
            said => Error::new(format!("git says: {said}")),
        }
    }
}
