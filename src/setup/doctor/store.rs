//! Can events be stored, and are they arriving?

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use chrono::TimeDelta;

use super::{Finding, TopicFindings, ago};
use crate::config::JournalMode;
use crate::exchange::Ledger;
use crate::project::Context;
use crate::store::{Store, spool};
use crate::util::{Error, ErrorKind, IoContext, Result, Time, text, time};
use crate::{record, sys};

const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_EVENT_AGE: TimeDelta = TimeDelta::days(7);
const REPAIR: &str = "run `hookctl doctor --repair`";

pub fn check(findings: &mut Vec<Finding>, context: &Context) {
    let topic = &mut TopicFindings { name: "store", findings };
    let (paths, database) = (&context.paths, context.paths.database());
    super::owner::check(topic, &paths.data);
    // The data folder is made by the first event, not by looking at it.
    let nearest = paths.data.ancestors().find(|path| path.exists()).unwrap_or(&paths.data);
    let writable = topic.attempt(probe(nearest)).is_some();

    let mut uses_wal = context.config.store.journal_mode != Some(JournalMode::Delete);
    let exists = database.exists() || !spool::waiting(paths).is_empty();
    // The outer `None` means that an error hid the answer; the inner, that there is no event yet.
    let mut last_event = (!exists).then_some(None);
    let mut is_busy = false;
    if exists {
        let checked = Store::open(paths, &context.config.store, LOCK_TIMEOUT).and_then(|store| {
            uses_wal = store.uses_wal()?;
            let checked = check_contents(topic, context, &store);
            let machine = topic.attempt(context.machine());
            last_event = machine.and_then(|name| store.last_hook_time(&name).ok());
            checked
        });
        if let Err(error) = checked {
            is_busy = error.kind == ErrorKind::Busy;
            report(topic, &database, error);
        }
    } else if writable {
        topic.fine(format!("the first event will create {}", database.display()));
    }
    check_spool(topic, context, is_busy);
    check_disk(topic, &paths.config, sys::is_on_network(nearest), uses_wal);
    if let Some(time) = last_event {
        check_age(&mut TopicFindings { name: "events", findings }, time);
    }
}

/// Tries a real write, because permissions do not reveal a full disk.
fn probe(folder: &Path) -> Result<()> {
    let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&[0; 4096]));
    written.cannot("write to", folder).map_err(|error| {
        let hint = error.hint.clone().unwrap_or_default();
        error.hint(format!("{hint}, or set HOOKCTL_HOME to another folder"))
    })
}

fn check_contents(topic: &mut TopicFindings, context: &Context, store: &Store) -> Result<()> {
    let database = context.paths.database();
    if let Some(damage) = store.damage()? {
        let damage = text::one_line(&damage, 200);
        return Err(Error::new(damage).hint(REPAIR));
    }
    store.check_writable()?;
    record::drain_spool(context, store)?;
    if store.has_unfinished_forget()? {
        topic.fault("`forget` was cut short, so erased text may still be in some files", REPAIR);
    }
    topic.attempt(Ledger::if_any(store).and_then(|found| found.map_or(Ok(()), |it| it.check())));
    let (format, size) = (store.format()?, text::size(store.bytes()));
    topic.fine(format!("{}: intact, format {format}, {size}", database.display()));
    Ok(())
}

fn report(topic: &mut TopicFindings, database: &Path, error: Error) {
    let named = error.message.contains(&*database.to_string_lossy());
    let error = if named { error } else { error.in_file(database) };
    match error.hint.as_deref() {
        _ if error.kind == ErrorKind::Busy => {
            topic.warn(error.message, "close that program; hooks spool their events meanwhile");
        }
        // The store's default hint is to run `doctor`, which is no help here.
        None | Some("run `hookctl doctor`") => {
            topic.fault(
                error.message,
                "check that it is a file, and that you own it and its folder",
            );
        }
        Some(_) => topic.error(error),
    }
}

fn check_spool(topic: &mut TopicFindings, context: &Context, is_busy: bool) {
    let folder = context.paths.spool();
    let waiting = spool::waiting(&context.paths).len();
    let stuck = format!("{} in the spool, {}", text::count(waiting, "event"), folder.display());
    match waiting {
        0 => {}
        _ if is_busy => topic.warn(stuck, "they are taken in once the store is free"),
        _ => topic.fault(stuck, "they are taken in once it and the store can be written"),
    }
    let files = fs::read_dir(&folder).into_iter().flatten().flatten();
    let broken =
        files.filter(|file| file.path().extension().is_some_and(|e| e == "broken")).count();
    if broken > 0 {
        let text = format!("{} could not be read", text::count(broken, "spooled event"));
        topic.warn(
            text,
            format!("look at the .broken files in {}, then delete them", folder.display()),
        );
    }
}

fn check_disk(topic: &mut TopicFindings, config: &Path, is_on_network: bool, uses_wal: bool) {
    if is_on_network && uses_wal {
        let setting = "put `journal_mode = \"delete\"` under `[store]`";
        topic.warn(
            "it is on a network file system, where the write-ahead log can corrupt it",
            format!("{setting} in {}, or set HOOKCTL_HOME to a local folder", config.display()),
        );
    }
}

fn check_age(topic: &mut TopicFindings, last: Option<Time>) {
    let Some(last) = last else {
        return topic.fine("none from a hook yet; recording begins with the next session");
    };
    let text = format!("the last event from a hook came {}", ago(last));
    if time::now() - last < MAX_EVENT_AGE {
        topic.fine(text);
    } else {
        topic.warn(text, "if you have worked since, look for hookctl in the host's /hooks");
    }
}

#[cfg(test)]
mod tests {
    use super::super::Verdict;
    use super::*;

    fn found(check: impl FnOnce(&mut TopicFindings)) -> Vec<Finding> {
        let mut findings = Vec::new();
        check(&mut TopicFindings { name: "store", findings: &mut findings });
        findings
    }

    #[test]
    fn a_network_disk_is_a_worry_only_with_a_write_ahead_log() {
        let disk =
            |network, wal| found(|topic| check_disk(topic, Path::new("c.toml"), network, wal));
        assert!(disk(false, true).is_empty() && disk(true, false).is_empty());
        let [warning] = disk(true, true).try_into().unwrap();
        assert!(warning.remedy.unwrap().contains("journal_mode = \"delete\""));
    }

    #[test]
    fn a_long_silence_is_a_warning() {
        let silence = |hours| found(|t| check_age(t, Some(time::now() - TimeDelta::hours(hours))));
        for (hours, verdict, age) in
            [(3, Verdict::Fine, "3 hours"), (200, Verdict::Warning, "8 days")]
        {
            let [finding] = silence(hours).try_into().unwrap();
            assert!(finding.verdict == verdict && finding.text.contains(age), "{finding:?}");
        }
    }
}
