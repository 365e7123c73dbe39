//! The briefing of a start that was just recorded, and the line that tells the user of it.

use std::fs;

use super::gather::{BriefingRequest, GitQuery, gather};
use super::{Limit, Situation, compose};
use crate::event::{Author, Body, Event, NoteKind, StartSource};
use crate::host::{BriefingPoint, Host};
use crate::memory;
use crate::project::{Context, CurrentProject, DiskLocation};
use crate::record::{self, Gap, Outcome, Recorded, Recording, nothing_is_recorded};
use crate::store::Store;
use crate::util::{Care, ErrorKind, files, text};

/// What a start is answered with. Either part may be empty.
#[derive(Default)]
pub struct StartReply {
    /// For the model.
    pub briefing: String,
    /// For the user.
    pub message: String,
}

/// Builds the reply to a start. `faults` are errors in the config. `git` is already running in the
/// folder where the hook ran.
pub fn at_start(
    context: &Context,
    (host, opening): (Host, &BriefingPoint),
    recording: &Recording,
    git: GitQuery,
    mut faults: Vec<String>,
) -> StartReply {
    let (header, store) = (&recording.header, recording.store.as_ref());
    let (event, mut backlog) = (recording.event(), None);
    match &recording.outcome {
        // The hook is installed twice, and the other process answers.
        Outcome::Stored(Recorded::Duplicate) | Outcome::Excluded => return StartReply::default(),
        Outcome::Spooled(_) if record::repeats_spooled(context, header) => {
            return StartReply::default();
        }
        Outcome::Stored(Recorded::Added(_)) => {}
        Outcome::Spooled(error) if error.kind == ErrorKind::Busy => {
            backlog = Some(if read_spool(context, store) {
                "The log is busy, so the cycle and the newest events' numbers may be off."
                    .to_owned()
            } else {
                "The log is busy, so its newest events are missing here and the cycle may lag."
                    .to_owned()
            });
        }
        Outcome::Spooled(error) => {
            read_spool(context, store);
            faults.push(format!("Events wait in the spool: {error}"));
        }
        Outcome::Lost(error) => faults.push(nothing_is_recorded(error)),
    }
    let agent = event.map_or(header, |event| &event.header).agent_id.as_deref();
    let (source, agent) = match opening {
        BriefingPoint::Subagent => (StartSource::Subagent, None),
        BriefingPoint::Session(_) if agent.is_some() => (StartSource::Subagent, agent),
        BriefingPoint::Session(source) => (StartSource::named(source), None),
    };
    let (here, is_inside) = locate(context, store, recording.location.clone(), event);
    let session = header.session_id.as_deref();
    let request = BriefingRequest {
        source,
        session,
        agent,
        now: header.time,
        is_past: false,
        pid: host.process_id(),
    };
    let git = if is_inside { git } else { GitQuery::start(context, &here.location) };
    let mut situation = gather(context, store, &here, &request, git);
    if event.is_some() && source != StartSource::Subagent {
        faults.extend(report_gap(context, session, &here, &situation));
        faults.extend(store.and_then(report_loss));
    }
    situation.faults.splice(..0, faults.iter().cloned().chain(backlog));
    if source != StartSource::Subagent && add_to_agent_path(host) {
        situation.program = "hookctl".into();
    }
    let limit = Limit {
        budget: context.config.briefing.of(situation.source),
        cap: host.spec().context_cap,
    };
    let briefing = compose(&situation, limit, None).text;
    let is_unattended = matches!(event.and_then(Event::body), Some(Body::SessionStarted(start)) if start.unattended);
    let message = match source {
        StartSource::Subagent => String::new(),
        _ => message(context, &here, &situation, &briefing, &faults, is_unattended),
    };
    StartReply { briefing, message }
}

/// Lets the briefing see the events that wait in the spool. Returns whether it sees them all.
fn read_spool(context: &Context, store: Option<&Store>) -> bool {
    let read = store.map(|store| record::read_spool(context, store)).transpose();
    read.inspect_err(|error| tracing::warn!("the spool cannot be read: {error}"))
        .is_ok_and(|is_whole| is_whole == Some(true))
}

/// Reports events that this session, or the one described, lost while recording was broken.
fn report_gap(
    context: &Context,
    session: Option<&str>,
    here: &CurrentProject,
    situation: &Situation,
) -> Option<String> {
    let told_of = situation.work.as_ref().map(|work| work.session.id.as_str());
    let sessions = session.into_iter().chain(told_of.filter(|&other| Some(other) != session));
    let unnamed = Gap::in_place(&context.paths, &here.location.place);
    let gaps = sessions.map(|id| Gap::of(&context.paths, id)).chain([unnamed]);
    let since = gaps.filter_map(|gap| gap.close()).min()?;
    let since = situation.when(since);
    Some(format!(
        "Some events from {since} on were lost, so the record has a gap. `hookctl import` fills it in."
    ))
}

fn report_loss(store: &Store) -> Option<String> {
    // If the store is busy, the next start says so.
    let lost = store.take_unreported_loss().ok().filter(|&lost| lost > 0)?;
    let lost = text::count(lost, "event");
    Some(format!("The log has lost {lost}, through a power cut, damage or a restored backup."))
}

/// The project to brief on, and whether `location` is in it. A session that has changed to a
/// folder outside its project is still briefed on that project.
fn locate(
    context: &Context,
    store: Option<&Store>,
    location: DiskLocation,
    event: Option<&Event>,
) -> (CurrentProject, bool) {
    let home = event.map(|event| event.place).filter(|&place| place != location.place.id());
    let found = store.and_then(|store| match home {
        Some(home) => CurrentProject::known(context, store, home).ok(),
        None => CurrentProject::of(store, location.clone()).ok(),
    });
    // If the store fails here it fails again in a moment, and that is reported.
    let is_inside = home.is_none() || found.is_none();
    (found.unwrap_or_else(|| CurrentProject::unrecorded(location)), is_inside)
}

/// Puts hookctl on the PATH of the agent's shell, since a permission rule allows it by name.
fn add_to_agent_path(host: Host) -> bool {
    let Ok(program) = std::env::current_exe() else { return false };
    let Some(folder) = program.parent().filter(|_| program.ends_with("hookctl")) else {
        return false;
    };
    (host.spec().extend_agent_path)(folder).unwrap_or_else(|error| {
        tracing::warn!("the agent must call hookctl by its path: {error}");
        false
    })
}

fn message(
    context: &Context,
    here: &CurrentProject,
    situation: &Situation,
    briefing: &str,
    faults: &[String],
    is_unattended: bool,
) -> String {
    let cycle =
        if situation.is_log_unreadable { String::new() } else { format!("cycle {}, ", here.cycle) };
    let mut line = format!(
        "hookctl: {cycle}briefing given ({}).",
        text::count(briefing.chars().count(), "character")
    );
    // A script's user would never see the tip, and it is given only once.
    let tip = (!is_unattended).then(|| memory::take_tip(context, here.project, &situation.lessons));
    let pinned = announce_new_rules(context, here, situation);
    for news in faults.iter().cloned().chain(pinned).chain(tip.flatten()) {
        line = format!("{line} {}", text::one_line(&news, 400));
    }
    line
}

/// A rule applies to every later session, so the user is told once of each that an agent pins.
fn announce_new_rules(
    context: &Context,
    here: &CurrentProject,
    situation: &Situation,
) -> Option<String> {
    let mut rules = situation.project.open();
    rules.retain(|kept| kept.note.kind == NoteKind::Rule && kept.note.author == Author::Agent);
    let newest = rules.iter().map(|kept| kept.mark.seq).max()?;
    let record = context.paths.announced().join(here.project.to_string());
    // The first release kept it in the cache.
    let older = context.paths.cache().join(format!("told/{}", here.project));
    let told = fs::read_to_string(&record)
        .or_else(|_| fs::read_to_string(older))
        .ok()
        .and_then(|seq| seq.parse().ok())
        .unwrap_or(0);
    rules.retain(|kept| kept.mark.seq > told);
    let first = rules.first()?;
    if let Err(error) = files::replace(&record, newest.to_string(), Care::Own) {
        tracing::warn!("the news of a pinned rule will be repeated: {}: {error}", record.display());
    }
    let (count, rule) = (text::count(rules.len(), "rule"), text::one_line(&first.note.text, 120));
    let more = if rules.len() > 1 { " and more (`hookctl notes`)" } else { "" };
    Some(format!(
        "The agent pinned {count}: \"{rule}\"{more}. `hookctl resolve {}` removes it.",
        first.mark.seq
    ))
}
