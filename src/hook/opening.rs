//! The reply to a start: a briefing for the model, and one line for the user.

use std::fs;
use std::io::{self, Write};

use super::Fate;
use crate::briefing::{self, Limit, Situation, Source};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Author, Event, Header, NoteKind};
use crate::host::{Host, Opening};
use crate::ops::brief::{self, GitQuery, Occasion};
use crate::ops::gaps::Gap;
use crate::ops::record::{self, Recorded};
use crate::ops::{Context, Here, Spot};
use crate::store::Store;
use crate::{diag, files, text};

/// A start that has been recorded, or at least tried.
pub struct Start<'a> {
    pub host: Host,
    pub opening: Opening,
    pub header: Header,
    pub spot: Spot,
    pub store: Option<&'a Store>,
    pub fate: Fate,
    pub git: GitQuery,
    /// What is wrong with the config.
    pub faults: Vec<String>,
}

pub fn reply(context: &Context, start: Start) -> Result<()> {
    let Start { host, opening, header, spot, store, fate, git, mut faults } = start;
    let (event, mut backlog) = (fate.event(), None);
    match &fate {
        // The other registration briefs.
        Fate::Stored(Recorded::Duplicate) => return Ok(()),
        Fate::Spooled(_) if record::repeats_spooled(context, &header) => return Ok(()),
        Fate::Stored(Recorded::Added(_)) => {}
        Fate::Spooled(error) if error.kind == ErrorKind::Busy => {
            backlog = Some(
                "The log is busy, so its newest events are missing here and the cycle may lag."
                    .to_owned(),
            );
        }
        Fate::Spooled(error) => faults.push(format!("Events wait in the spool: {error}")),
        Fate::Lost(error) => faults.push(nothing_is_recorded(error)),
    }
    let agent = event.map_or(&header, |event| &event.header).agent_id.as_deref();
    let (source, agent) = match &opening {
        Opening::Subagent => (Source::Subagent, None),
        Opening::Session(_) if agent.is_some() => (Source::Subagent, agent),
        Opening::Session(source) => (Source::named(source), None),
    };
    let here = locate(context, store, spot, event);
    let session = header.session_id.as_deref();
    let occasion = Occasion {
        source,
        session,
        agent,
        now: header.time,
        is_past: false,
        pid: host.process_id(),
    };
    let git = if here.is_as_seen { git } else { GitQuery::start(context, &here.here.spot) };
    let mut situation = brief::gather(context, store, &here.here, &occasion, git);
    if event.is_some() && source != Source::Subagent {
        faults.extend(gap(context, host, session, &situation));
        faults.extend(store.and_then(loss));
    }
    situation.faults.splice(..0, faults.iter().cloned().chain(backlog));
    if source != Source::Subagent && offer_program(host) {
        situation.program = "hookctl".into();
    }
    let limit = Limit {
        budget: situation.source.budget(&context.config.briefing),
        cap: host.context_cap(),
    };
    let briefing = briefing::compose(&situation, limit, None).text;
    let message = match source {
        Source::Subagent => String::new(),
        _ => message(context, &here.here, &situation, &briefing, &faults),
    };
    if let Some(reply) = host.reply(&opening, &briefing, &message) {
        io::stdout().write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}

/// Shows faults to the user alone, where there is no briefing to go with them.
pub fn tell(host: Host, faults: &[String]) -> Result<()> {
    let message = format!("hookctl: {}", text::one_line(&faults.join(". "), 800));
    Ok(io::stdout().write_all(format!("{}\n", host.message(&message)).as_bytes())?)
}

pub fn nothing_is_recorded(error: &Error) -> String {
    format!("Nothing is being recorded: {error}")
}

/// Once recording works again, what this session or the one that it is told of has lost.
fn gap(
    context: &Context,
    host: Host,
    session: Option<&str>,
    situation: &Situation,
) -> Option<String> {
    let told_of = situation.work.as_ref().map(|work| work.session.id.as_str());
    let sessions = session.into_iter().chain(told_of.filter(|&other| Some(other) != session));
    let since = sessions.filter_map(|id| Gap::of(&context.paths, id).close()).min()?;
    let since = situation.when(since);
    let remedy = if host == Host::Claude { " `hookctl import` fills it in." } else { "" };
    Some(format!("Some events from {since} on were lost, so the record has a gap.{remedy}"))
}

fn loss(store: &Store) -> Option<String> {
    // If the store is busy, the next start says so.
    let lost = store.take_untold_loss().ok().filter(|&lost| lost > 0)?;
    let lost = text::count(lost, "event");
    Some(format!("The log has lost {lost}, through a power cut, damage or a restored backup."))
}

struct Located {
    here: Here,
    /// False if the session has wandered out of its project, which is the one to brief on.
    is_as_seen: bool,
}

fn locate(context: &Context, store: Option<&Store>, spot: Spot, event: Option<&Event>) -> Located {
    let home = event.map(|event| event.place).filter(|&place| place != spot.place.id());
    let found = store.and_then(|store| match home {
        Some(home) => Here::known(context, store, home).ok(),
        None => Here::of(store, spot.clone()).ok(),
    });
    // If the store fails here it fails again in a moment, and that is reported.
    Located {
        is_as_seen: home.is_none() || found.is_none(),
        here: found.unwrap_or_else(|| Here::unrecorded(spot)),
    }
}

/// Lets the agent's shell find us by name, which is what a permission rule can allow.
fn offer_program(host: Host) -> bool {
    let Ok(program) = std::env::current_exe() else { return false };
    let Some(folder) = program.parent().filter(|_| program.ends_with("hookctl")) else {
        return false;
    };
    host.extend_agent_path(folder).unwrap_or_else(|error| {
        diag::warn(format!("the agent must call hookctl by its path: {error}"));
        false
    })
}

fn message(
    context: &Context,
    here: &Here,
    situation: &Situation,
    briefing: &str,
    faults: &[String],
) -> String {
    let cycle =
        if situation.is_log_unreadable { String::new() } else { format!("cycle {}, ", here.cycle) };
    let mut line = format!(
        "hookctl: {cycle}briefing given ({}).",
        text::count(briefing.chars().count(), "character")
    );
    for news in faults.iter().cloned().chain(rules_not_yet_told(context, here, situation)) {
        line = format!("{line} {}", text::one_line(&news, 400));
    }
    line
}

/// A rule binds every later session, so the user hears once of each that an agent has pinned.
fn rules_not_yet_told(context: &Context, here: &Here, situation: &Situation) -> Option<String> {
    let mut rules = situation.project.open();
    rules.retain(|kept| kept.note.kind == NoteKind::Rule && kept.note.author == Author::Agent);
    let newest = rules.iter().map(|kept| kept.mark.seq).max()?;
    let record = context.paths.cache().join(format!("told/{}", here.project));
    let told = fs::read_to_string(&record).ok().and_then(|seq| seq.parse().ok()).unwrap_or(0);
    rules.retain(|kept| kept.mark.seq > told);
    let first = rules.first()?;
    if let Err(error) = files::replace_private(&record, newest.to_string().as_bytes()) {
        diag::warn(format!(
            "the news of a pinned rule will be repeated: {}: {error}",
            record.display()
        ));
    }
    let (count, rule) = (text::count(rules.len(), "rule"), text::one_line(&first.note.text, 120));
    let more = if rules.len() > 1 { " and more (`hookctl notes`)" } else { "" };
    Some(format!(
        "The agent pinned {count}: \"{rule}\"{more}. `hookctl resolve {}` removes it.",
        first.mark.seq
    ))
}
