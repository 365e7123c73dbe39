//! One hook call, from stdin to stdout. Whatever happens it exits 0, and prints nothing or one
//! JSON object.

mod closing;
pub mod input;
mod opening;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use serde_json::Value;

use crate::error::{Error, ErrorKind, Result};
use crate::event::{self, Body, Draft, Event, Origin, Refusal, Time};
use crate::host::{self, Fields, Happening, Host, Opening};
use crate::ops::brief::GitQuery;
use crate::ops::gaps::Gap;
use crate::ops::record::{self, Recorded};
use crate::ops::{Context, Spot};
use crate::store::{Store, spool};
use crate::{config, diag};
use input::Input;

/// How long a hook waits to open the store, and again to write, before it spools.
const PATIENCE: Duration = Duration::from_millis(90);
const LONGEST_PATH: usize = 4096;

#[derive(Default)]
pub struct Args {
    pub event: Option<String>,
    pub host: Host,
}

impl Args {
    /// By hand: clap would cost a quarter of a millisecond, and refuse what it does not know.
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Self {
        let mut next = || words.next().map(|word| word.to_string_lossy().into_owned());
        let mut args = Self::default();
        let mut unknown = Vec::new();
        while let Some(word) = next() {
            let host = if word == "--host" {
                next()
            } else {
                word.strip_prefix("--host=").map(Into::into)
            };
            match host.map(|name| Host::from_str(&name, true).map_err(|_| name)) {
                Some(Ok(host)) => args.host = host,
                Some(Err(name)) => unknown.push(format!("--host {name}")),
                None if word.starts_with('-') || args.event.is_some() => unknown.push(word),
                None => args.event = Some(word),
            }
        }
        if !unknown.is_empty() {
            let unknown = unknown.join(" ");
            diag::warn(format!(
                "`hookctl hook` ignores `{unknown}`; `hookctl install` writes the right command"
            ));
        }
        args
    }
}

pub fn main(args: impl FnOnce() -> Args) {
    std::panic::set_hook(Box::new(|panic| {
        diag::warn(format!("this is a bug in hookctl, and the event may be lost: {panic}"));
        std::process::exit(0);
    }));
    let time = event::now();
    // Read even when disabled: a host that writes to a closed pipe reports a failed hook.
    let input = input::read();
    if config::hooks_are_disabled() {
        return;
    }
    let handled = Context::load_despite_faults().and_then(|(context, faults)| {
        let warn = |fault| format!("part of the config is ignored: {fault}");
        let faults: Vec<String> =
            faults.iter().map(warn).inspect(|fault| diag::warn(fault)).collect();
        let args = args();
        let Some(happening) = understand(input?, &args)? else {
            diag::debug("passed over a payload of Cursor's");
            return Ok(());
        };
        handle(&context, happening, time, faults)
    });
    if let Err(error) = handled {
        diag::warn(format!("nothing was recorded: {error}"));
    }
}

/// `None` for a host that is not recorded.
fn understand(input: Input, args: &Args) -> Result<Option<Happening>> {
    let hint = "the host should send one JSON object on stdin";
    match input {
        Input::Whole(bytes) if bytes.trim_ascii().is_empty() => {
            Err(Error::new("stdin was empty").hint(hint))
        }
        Input::Whole(bytes) => {
            let parsed = host::parse_json::<Value>(&bytes);
            let payload = parsed
                .map_err(|cause| Error::new(format!("stdin is not JSON: {cause}")).hint(hint))?;
            drop(bytes);
            let payload = Fields::from(payload);
            let host = args.host.behind(&payload);
            host.map(|host| host.translate(payload, args.event.as_deref())).transpose()
        }
        Input::Refused { reason, start } => {
            let field = |name: &str| Some((name.to_owned(), input::salvage(&start, name)?.into()));
            let names = ["session_id", "cwd", "transcript_path", "cursor_version"];
            let known = Fields(names.into_iter().filter_map(field).collect());
            let Some(host) = args.host.behind(&known) else { return Ok(None) };
            let happening =
                host.translate(known, None).map_err(|_| Error::new(&reason).hint(hint))?;
            diag::warn(format!("{reason}; only the refusal is recorded"));
            Ok(Some(Happening { body: Body::InputRefused(Refusal { reason }), ..happening }))
        }
    }
}

/// What became of an event.
enum Fate {
    Stored(Recorded),
    Spooled(Error),
    Lost(Error),
}

impl Fate {
    fn event(&self) -> Option<&Event> {
        match self {
            Self::Stored(Recorded::Added(event)) => Some(event),
            _ => None,
        }
    }
}

fn handle(
    context: &Context,
    mut happening: Happening,
    time: Time,
    faults: Vec<String>,
) -> Result<()> {
    let cwd = happening
        .cwd
        .take()
        .filter(|cwd| cwd.is_absolute() && cwd.as_os_str().len() <= LONGEST_PATH)
        .or_else(|| std::env::current_dir().ok());
    let cwd = cwd.unwrap_or_else(|| "/".into());
    let (host, machine) = (happening.host, context.machine());
    let mut spot = locate(host, &cwd, machine.as_deref().unwrap_or_default());
    let opening = happening.opening.take();
    let opens_session =
        matches!(opening, Some(Opening::Session(_))) && happening.agent_id.is_none();
    let git = if opens_session { GitQuery::start(context, &spot) } else { GitQuery::default() };
    let store = Store::open(&context.paths, &context.config.store, PATIENCE);
    if let (Body::SessionStarted(_), Ok(store)) = (&happening.body, &store) {
        spot.survey(store.place(spot.place.id()).unwrap_or_default().as_ref());
    }
    let draft = draft(happening, &spot, cwd.clone(), time);
    if record::is_excluded(context, &draft, &[&cwd, &host.project_folder().unwrap_or_default()]) {
        let is_unintended = opens_session && context.redactor.exclusions.are_unknown;
        return if is_unintended { opening::tell(host, &faults) } else { Ok(()) };
    }
    let (header, is_prompt) =
        (draft.header.clone(), matches!(draft.body, Body::PromptSubmitted(_)));
    let fate = match machine {
        Ok(_) => keep(context, store.as_ref(), draft)?,
        Err(error) => Fate::Lost(error),
    };
    match &fate {
        Fate::Stored(_) => diag::debug(format_args!("handled {}", header.id)),
        Fate::Spooled(error) => diag::warn(format!("the event waits in the spool: {error}")),
        Fate::Lost(error) => diag::warn(format!("nothing was recorded: {error}")),
    }
    if let (Fate::Lost(error), Some(session)) = (&fate, &header.session_id) {
        let gap = Gap::of(&context.paths, session);
        gap.open();
        // A start says so anyway. Of the other hooks, only a prompt's is sure to have a reader.
        let is_news = (opens_session || is_prompt) && gap.claim_telling();
        if is_news && is_prompt {
            opening::tell(host, &[opening::nothing_is_recorded(error)])?;
        }
    }
    if let (Fate::Stored(Recorded::Added(event)), Ok(store)) = (&fate, &store)
        && let (event::Kind::SessionEnded, Some(session)) = (&event.kind, &header.session_id)
    {
        closing::run(context, store, session);
    }
    if let Some(opening) = opening {
        let start = opening::Start {
            host,
            opening,
            header,
            spot,
            store: store.as_ref().ok(),
            fate,
            git,
            faults,
        };
        opening::reply(context, start)
            .unwrap_or_else(|error| diag::warn(format!("no briefing was given: {error}")));
    }
    Ok(())
}

/// Outside git, the place is the folder that the session started in, if the host tells.
fn locate(host: Host, cwd: &Path, machine: &str) -> Spot {
    let spot = Spot::at(cwd, machine);
    match host.project_folder() {
        Some(start) if spot.checkout.is_none() && cwd.starts_with(&start) => {
            Spot::at(&start, machine)
        }
        _ => spot,
    }
}

/// Adds what the payload does not say, but the process and the disk do.
fn draft(mut happening: Happening, spot: &Spot, cwd: PathBuf, time: Time) -> Draft {
    happening.situate(Some(&cwd), spot.head.branch.as_deref());
    match &mut happening.body {
        Body::SessionStarted(start) => start.pid = happening.host.process_id(),
        Body::SessionEnded(end) => end.pid = happening.host.process_id(),
        _ => {}
    }
    let mut draft = happening.into_draft(Origin::Hook, time, spot.place.clone());
    draft.header.head.clone_from(&spot.head.commit);
    draft
}

fn keep(context: &Context, store: Result<&Store, &Error>, draft: Draft) -> Result<Fate> {
    let draft = context.redactor.draft(draft)?;
    let stored = store
        .map_err(Error::clone)
        .and_then(|store| record::in_turn(context, store, draft.clone()));
    let obstacle = match stored {
        Ok(Some(recorded)) => return Ok(Fate::Stored(recorded)),
        Ok(None) => Error::of(ErrorKind::Busy, "older events come first"),
        Err(error) => error,
    };
    Ok(spool::put(&context.paths, &draft).map_or_else(Fate::Lost, |()| Fate::Spooled(obstacle)))
}
