//! Gathers what the timeline shows.

use std::collections::{BTreeMap, HashMap};

use super::{Card, CardInput};
use crate::event::{Lane, PlaceId, ProjectId};
use crate::exchange::export;
use crate::inspect::profiles;
use crate::inspect::resume::Resumer;
use crate::project::{Context, PlaceLookup, selected_sessions};
use crate::recap::{KeptNote, Profile, ProjectState, title};
use crate::store::{Filter, Session, Store};
use crate::util::{Result, progress, text};

/// A card for each selected session with work in it.
pub fn cards(context: &Context, store: &Store, filter: &Filter) -> Result<Vec<Card>> {
    let sessions = selected_sessions(store, filter, usize::MAX, Session::has_work)?;
    let mut resumer = Resumer::new(context, store)?;
    // The page may be passed on, so patterns added since a text was recorded apply to it too.
    let redacted = |text: &str| context.redactor.text(text).into_owned();
    let bar = progress::slow_bar("Reading sessions", sessions.len() as u64);
    let mut known = PlaceLookup::new(store);
    let mut projects: BTreeMap<ProjectId, Vec<Session>> = BTreeMap::new();
    for session in sessions.into_iter().rev() {
        projects.entry(known.project(session.place)?).or_default().push(session);
    }
    let mut name_counts: HashMap<String, u32> = HashMap::new();
    let mut cards = Vec::new();
    for (project, sessions) in projects {
        // A project's id is that of its first place.
        let name = text::one_line(&known.name(PlaceId(project.0))?, 60);
        let name = match *name_counts.entry(name.clone()).and_modify(|seen| *seen += 1).or_insert(1)
        {
            1 => name,
            number => format!("{name} ({number})"),
        };
        let state = redacted_notes(context, store, project)?;
        for session in &sessions {
            let recap = export::redacted_recap(context, store, &session.id)?;
            let account = profiles::account(store, session)?;
            let is_own = |note: &&KeptNote| note.session_id.as_ref() == Some(&session.id);
            let notes = state.notes.iter().filter(is_own);
            cards.push(Card::new(CardInput {
                session,
                recap: &recap,
                title: redacted(&title::of(store, session)?),
                branch: session.branch().map(redacted),
                folder: redacted(
                    &store.place(session.place)?.map(|it| it.evidence.path).unwrap_or_default(),
                ),
                resume: redacted(&resumer.command(session)?),
                project: &name,
                times: &store.working_times(&session.id)?,
                profile: match &account {
                    Some(account) => Profile::of_account(account),
                    None => Profile::of(&recap, session.tool_calls > 0),
                },
                account,
                notes: notes.map(|note| (note, state.resolution(note).is_some())).collect(),
            }));
            bar.inc(1);
        }
    }
    Ok(cards)
}

fn redacted_notes(context: &Context, store: &Store, project: ProjectId) -> Result<ProjectState> {
    let mut state = ProjectState::default();
    for event in store.list(&Filter::lanes_in(&store.places_of(project)?, &[Lane::Note]))? {
        state.fold_in(&*context.redactor.event(event)?);
    }
    Ok(state)
}
