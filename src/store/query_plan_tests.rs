//! The queries of a hook, a briefing and a listing must cost the same on a store of any size.

use rusqlite::ffi;

use super::{Filter, Store};
use crate::briefing::gather::{self, BriefingRequest, GitQuery};
use crate::config::{Config, Paths};
use crate::event::{
    Body, Compaction, Draft, Identity, Origin, Prompt, Raw, Start, StartSource, TurnEnd,
};
use crate::project::{Context, CurrentProject, DiskLocation};
use crate::record;
use crate::redact::Redactor;
use crate::util::time;

/// Every statement that the connection has kept from what it ran.
fn statements(store: &Store) -> Vec<String> {
    let mut found = Vec::new();
    let mut statement = std::ptr::null_mut();
    // SAFETY: the connection is open and idle, and each text is copied while its statement lives.
    unsafe {
        loop {
            statement = ffi::sqlite3_next_stmt(store.db.handle(), statement);
            if statement.is_null() {
                return found;
            }
            found.push(
                std::ffi::CStr::from_ptr(ffi::sqlite3_sql(statement))
                    .to_string_lossy()
                    .into_owned(),
            );
        }
    }
}

fn scans(store: &Store, sql: &str) -> Vec<String> {
    let mut plan = store.db.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
    let steps = plan.raw_query().mapped(|row| row.get::<_, String>(3)).map(Result::unwrap);
    steps.filter(|step| step.starts_with("SCAN") && step != "SCAN CONSTANT ROW").collect()
}

#[test]
fn no_hot_query_scans_a_table() {
    let folder = tempfile::tempdir().unwrap();
    let paths = Paths::under(folder.path().join("data"));
    let context = Context { paths, config: Config::default(), redactor: Redactor::default() };
    let location = DiskLocation::at(folder.path(), "machine");
    let send = |store: &Store, session, body| {
        let identity =
            Identity { host: "claude", session_id: Some(session), agent_id: None, key: None };
        let draft = Draft::new(
            identity,
            Origin::Hook,
            time::now(),
            location.place.clone(),
            body,
            Raw::new(),
        );
        record::append_after_spool(&context, store, context.redactor.draft(draft).unwrap())
            .unwrap();
    };
    let prompt = || Body::PromptSubmitted(Prompt { prompt: "Add a search box.".into() });
    // The first sight of a place regroups all places, once.
    send(&record::open_store(&context).unwrap(), "first", prompt());

    let store = record::open_store(&context).unwrap();
    store.db.set_prepared_statement_cache_capacity(1000);
    send(&store, "s", Body::SessionStarted(Start { source: "clear".into(), ..Start::default() }));
    send(&store, "s", prompt());
    send(&store, "s", Body::TurnEnded(TurnEnd::default()));
    send(&store, "s", Body::CompactionDetected(Compaction::default()));
    let here = CurrentProject::of(&store, location.clone()).unwrap();
    for source in [StartSource::Compact, StartSource::Startup] {
        let occasion = BriefingRequest {
            source,
            session: Some("s"),
            agent: None,
            now: time::now(),
            is_past: false,
            pid: None,
        };
        assert!(
            gather::gather(&context, Some(&store), &here, &occasion, GitQuery::default())
                .work
                .is_some()
        );
    }
    store
        .list(&Filter { places: Some(here.places), limit: Some(50), ..Filter::default() })
        .unwrap();

    let statements = statements(&store);
    assert!(statements.len() > 12, "{statements:#?}");
    for sql in statements {
        assert_eq!(scans(&store, &sql), [""; 0], "{sql}");
    }
    assert_eq!(scans(&store, "SELECT * FROM events WHERE cycle=2"), ["SCAN events"]);
}
