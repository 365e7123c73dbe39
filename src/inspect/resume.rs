//! How to get back into a session: which program to start, with what, and in which folder.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::event::ProjectId;
use crate::host::Host;
use crate::project::Context;
use crate::store::{Session, Store};
use crate::util::{Result, text};

/// A start of a host.
pub struct Launch {
    pub host: Host,
    pub folder: PathBuf,
    pub arguments: Vec<String>,
}

/// Whether the host can take a session up again.
pub enum Resumption {
    Ready(Launch),
    /// Only a new session can carry on, from our record.
    Blocked(Obstacle),
}

pub enum Obstacle {
    /// It came from the file of a tool that hookctl cannot start.
    UnknownHost(String),
    OtherMachine(String),
    FolderGone(PathBuf),
    TranscriptGone(Host),
}

/// Works out resumptions. It lists each host's transcripts once, so make one for a whole listing.
pub struct Resumer<'a> {
    store: &'a Store,
    machine: String,
    /// By host, then by session. `None` if the host's folder is not where we look for it.
    transcripts: HashMap<&'static str, Option<HashMap<String, PathBuf>>>,
}

impl<'a> Resumer<'a> {
    pub fn new(context: &Context, store: &'a Store) -> Result<Self> {
        Ok(Self { store, machine: context.machine()?, transcripts: HashMap::new() })
    }

    /// A shell command that gets back into the session: the host's own if that would work, or else
    /// the one that starts a new session from the record.
    pub fn command(&mut self, session: &Session) -> Result<String> {
        Ok(match self.resumption(session)? {
            Resumption::Ready(launch) => launch.to_string(),
            Resumption::Blocked(_) => format!("hookctl resume --new {}", quoted(&session.id)),
        })
    }

    /// Like [`Self::command`], but short enough to type, as it goes through hookctl.
    pub fn short_command(&mut self, session: &Session) -> Result<String> {
        let short = text::short_id(&session.id);
        let is_unique = self.store.sessions_with_prefix(&short, 2)?.len() == 1;
        let is_ready = matches!(self.resumption(session)?, Resumption::Ready(_));
        let id = quoted(if is_unique { &short } else { &session.id });
        Ok(format!("hookctl resume {}{id}", if is_ready { "" } else { "--new " }))
    }

    pub fn resumption(&mut self, session: &Session) -> Result<Resumption> {
        let blocked = |obstacle| Ok(Resumption::Blocked(obstacle));
        // An imported id could otherwise be read as one of the host's options.
        let Some(host) = Host::named(&session.host).filter(|_| !session.id.starts_with('-')) else {
            return blocked(Obstacle::UnknownHost(session.host.clone()));
        };
        let place =
            self.store.place(session.place)?.map(|known| known.evidence).unwrap_or_default();
        if place.machine != self.machine {
            return blocked(Obstacle::OtherMachine(place.machine));
        }
        let spec = &host.spec().resume;
        let transcripts = self.transcripts.entry(host.name()).or_insert_with(spec.transcripts);
        let transcript = transcripts.as_ref().map(|known| known.get(&session.id));
        let place = PathBuf::from(place.path);
        let folder = match transcript.flatten() {
            Some(transcript) => (spec.folder)(transcript, &place),
            None => place,
        };
        if !is_folder(&folder) {
            return blocked(Obstacle::FolderGone(folder));
        }
        if transcript == Some(None) {
            return blocked(Obstacle::TranscriptGone(host));
        }
        let arguments = vec![spec.argument.to_owned(), session.id.clone()];
        Ok(Resumption::Ready(Launch { host, folder, arguments }))
    }

    /// A new session that is told `briefing`. It starts in the old one's folder, or else in another
    /// of the project's on this machine, or else in the current folder.
    pub fn new_session(&self, session: &Session, briefing: &str) -> Result<Launch> {
        let host = Host::named(&session.host).unwrap_or_default();
        let own = self.store.place(session.place)?;
        let project = own.as_ref().map_or(ProjectId(session.place.0), |own| own.project);
        let others = self.store.all_places()?.into_iter().filter(|it| it.project == project);
        let mut others: Vec<_> = others.map(|known| known.evidence).collect();
        // The main worktree comes first: it is the one that holds the repository.
        others.sort_by_key(|place| {
            !place.repository.as_ref().is_some_and(|git| Path::new(git).starts_with(&place.path))
        });
        let places = own.map(|own| own.evidence).into_iter().chain(others);
        let mut folders = places.filter(|it| it.machine == self.machine).map(|it| it.path.into());
        let folder = match folders.find(|folder: &PathBuf| is_folder(folder)) {
            Some(folder) => folder,
            None => std::env::current_dir()?,
        };
        Ok(Launch { host, folder, arguments: (host.spec().resume.briefed)(briefing) })
    }
}

/// A path from another system may look relative here.
fn is_folder(path: &Path) -> bool {
    path.is_absolute() && path.is_dir()
}

/// A shell cannot be given a NUL, which is all that quoting fails on.
fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| "''".into(), Into::into)
}

/// A line for a POSIX shell.
impl fmt::Display for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.host.spec().resume.program;
        write!(f, "cd {} && {program}", quoted(&self.folder.to_string_lossy()))?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {}", quoted(argument)))
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self {
            Self::UnknownHost(host) => format!("it was imported from a file of {host}"),
            Self::OtherMachine(machine) => format!("it ran on another machine, {machine}"),
            Self::FolderGone(folder) => format!("its folder {} is gone", folder.display()),
            Self::TranscriptGone(host) => format!("{host} no longer has its transcript"),
        };
        f.write_str(&text::one_line(&reason, usize::MAX))
    }
}
