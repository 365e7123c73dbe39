//! Our branch of the remote: reading the files that are new on it, and adding some.
//!
//! No clone is kept between syncs, only an "outline": a pack of the last commit and its trees,
//! which hold file names but no content. That is enough for git to fetch and push just what is new.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::Stdio;

use super::scratch::Scratch;
use super::{Address, segment};
use crate::config::Paths;
use crate::util::{Care, Error, IoContext, Result, files};

pub const BRANCH: &str = "hookctl-sync";
const EMPTY_TREE_SHA1: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_TREE_SHA256: &str = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";
const KNOWN: &str = "refs/known";
const FETCHED: &str = "refs/fetched";

/// The remote's sync branch, accessed through a temporary repository.
pub struct Branch {
    pub(super) scratch: Scratch,
    outline: PathBuf,
}

/// A file that differs between two commits of the branch.
pub struct RemoteFile {
    pub path: String,
    /// True if the file was added, false if it was changed or deleted.
    pub is_new: bool,
    object: String,
}

pub enum Push {
    Accepted,
    /// The remote refused the commit, usually because another machine pushed first.
    Rejected(Error),
}

fn reference() -> String {
    format!("refs/heads/{BRANCH}")
}

impl Branch {
    pub fn open(paths: &Paths, remote: &Address) -> Result<Self> {
        let outline = paths.sync().join("outline.pack");
        Ok(Self { scratch: Scratch::new(paths, remote)?, outline })
    }

    /// The remote's newest commit; `None` if it has no such branch.
    pub fn remote_tip(&self) -> Result<Option<String>> {
        let asked = ["ls-remote", "--heads", "--", self.scratch.remote.for_git(), &reference()];
        let listing = self.scratch.run(&asked).map_err(|error| self.failed("reach", error))?;
        self.scratch.adopt_remote_hash()?;
        let listing = String::from_utf8_lossy(&listing);
        let mut heads = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(heads.find(|(_, name)| *name == reference()).map(|(commit, _)| commit.to_owned()))
    }

    /// Loads the saved outline of `tip`, so that a fetch transfers only later commits.
    pub fn restore(&self, tip: &str) -> Result<()> {
        self.scratch.finish(self.scratch.start_on(&["index-pack", "--stdin"], &self.outline)?)?;
        self.scratch.write("shallow", &format!("{tip}\n"))?;
        self.scratch.run(&["update-ref", KNOWN, tip]).map(drop)
    }

    /// Saves the commit `tip` and its trees for the next sync.
    pub fn save_outline(&self, tip: &str) -> Result<()> {
        let wanted = self.scratch.write("wanted", &format!("--shallow {tip}\n{tip}\n"))?;
        let args = ["pack-objects", "--quiet", "--revs", "--stdout", "--filter=blob:none"];
        let pack = self.scratch.finish(self.scratch.start_on(&args, &wanted)?)?;
        files::replace(&self.outline, &pack, Care::Own).cannot("write", &self.outline)
    }

    /// Fetches the branch and returns its tip, which may be newer than [`Self::remote_tip`] was.
    pub fn fetch(&self) -> Result<String> {
        let wanted = format!("{}:{FETCHED}", reference());
        let args = ["fetch", "--quiet", "--no-tags", "--", self.scratch.remote.for_git(), &wanted];
        self.scratch.run(&args).map_err(|error| self.failed("fetch from", error))?;
        self.scratch.resolve(FETCHED)
    }

    /// The files that differ between two commits; with no `old`, all the files of `new`.
    pub fn changes(&self, old: Option<&str>, new: &str) -> Result<Vec<RemoteFile>> {
        let is_sha1 = new.len() == EMPTY_TREE_SHA1.len();
        let empty_tree = if is_sha1 { EMPTY_TREE_SHA1 } else { EMPTY_TREE_SHA256 };
        let args = ["diff-tree", "-r", "-z", "--no-renames", old.unwrap_or(empty_tree), new];
        let listing = self.scratch.run(&args)?;
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<_> = listing.split('\0').collect();
        let file = |[change, path]: &[&str; 2]| {
            let mut words = change.rsplit(' ');
            let is_new = words.next()? == "A";
            Some(RemoteFile { path: (*path).to_owned(), is_new, object: words.next()?.to_owned() })
        };
        Ok(fields.as_chunks().0.iter().filter_map(file).collect())
    }

    /// Visits each file with its content, or with the reason that it cannot be read.
    pub fn read(
        &self,
        files: &[RemoteFile],
        mut visit: impl FnMut(&RemoteFile, Result<Vec<u8>>) -> Result<()>,
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let objects: String = files.iter().map(|file| format!("{}\n", file.object)).collect();
        let wanted = self.scratch.write("wanted", &objects)?;
        let mut git = self.scratch.start_on(&["cat-file", "--batch"], &wanted)?;
        let visited = git.stdout.take().map(BufReader::new).map_or(Ok(()), |mut output| {
            files.iter().try_for_each(|file| match next_object(&mut output) {
                Ok(content) => visit(file, content),
                Err(cause) => Err(self.scratch.git_error(&cause.to_string())),
            })
        });
        visited.and(self.scratch.finish(git).map(drop))
    }

    /// Pushes a commit to the sync branch. The push is never forced.
    pub fn push(&self, commit: &str) -> Result<Push> {
        let (remote, update) = (self.scratch.remote.for_git(), format!("{commit}:{}", reference()));
        let args = ["push", "--porcelain", "--no-thin", "--no-verify", "--", remote, &update];
        let output = self.scratch.start(&args, Stdio::null())?.wait_with_output()?;
        if output.status.success() {
            return Ok(Push::Accepted);
        }
        let report = String::from_utf8_lossy(&output.stdout);
        let verdict = report.lines().find_map(|line| line.strip_prefix('!')?.rsplit('\t').next());
        let error = self.failed("push to", self.scratch.git_error(verdict.unwrap_or_default()));
        if verdict.is_some() { Ok(Push::Rejected(error)) } else { Err(error) }
    }

    fn failed(&self, verb: &str, cause: Error) -> Error {
        let hint =
            "nothing is lost; check the address, the network and your access, and sync again";
        Error::new(format!("cannot {verb} {}: {}", self.scratch.remote, cause.message))
            .hint(cause.hint.as_deref().unwrap_or(hint))
    }
}

/// One answer of `git cat-file --batch`: `OBJECT TYPE SIZE` and the content, or `OBJECT missing`.
fn next_object(output: &mut impl BufRead) -> io::Result<Result<Vec<u8>>> {
    let mut head = String::new();
    if output.read_line(&mut head)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let Some(size) = head.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok())
    else {
        return Ok(Err(Error::new("its content is missing")));
    };
    if size > segment::MAX_BYTES {
        io::copy(&mut output.take(size + 1), &mut io::sink())?;
        return Ok(Err(Error::new("it is too large")));
    }
    let mut content = vec![0; size as usize + 1];
    output.read_exact(&mut content)?;
    content.pop();
    Ok(Ok(content))
}
