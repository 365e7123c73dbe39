//! Nothing lost, nothing leaked, nobody blocked.

mod contention;
mod damage;
mod disk;
mod exclude;
mod fallbacks;
mod forget;
mod frozen;
mod mounts;
mod properties;
mod prune;
mod races;
mod secrets;
mod wal;

use std::fs;
use std::os::fd::FromRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null_mut;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use serde_json::json;

use crate::sandbox::*;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

impl Sandbox {
    /// The files of hookctl's, and of the project, whose bytes hold this text.
    fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds = |file: &PathBuf| {
            memchr::memmem::find(&fs::read(file).unwrap(), text.as_bytes()).is_some()
        };
        let files = [&self.data, &self.project].into_iter().flat_map(|folder| files_under(folder));
        files.filter(|file| !file.ends_with("config.toml")).filter(holds).collect()
    }

    #[track_caller]
    pub fn assert_nowhere(&self, text: &str) {
        assert_eq!(self.files_holding(text), [] as [PathBuf; 0], "{text:?} is kept");
    }

    /// Another program's connection to the store, which leaves the WAL as it is.
    fn database(&self) -> Connection {
        let db = Connection::open(self.data.join("events.db")).unwrap();
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        db
    }

    /// Holds hookctl's write lock until the file is dropped.
    fn hold_lock(&self) -> fs::File {
        let file = fs::File::create(self.data.join("events.lock")).unwrap();
        file.lock().unwrap();
        file
    }

    fn prompts(&self) -> Vec<String> {
        let events = self.events(&["--kind", "prompt_submitted"]);
        events.iter().map(|event| event["summary"].as_str().unwrap().to_owned()).collect()
    }

    /// All that the listing commands say.
    fn answers(&self) -> Vec<String> {
        let commands = [
            &["events", "--all", "--json", "--limit", "0"][..],
            &["sessions", "--all", "--json"],
            &["project", "--all", "--json"],
        ];
        commands.map(|args| self.out(args)).into()
    }

    /// Sends a prompt from a process that `command` starts.
    fn prompt_by(&self, command: &mut Command, session: &str, prompt: &str) -> Ran {
        feed(command, self.prompt_payload(session, prompt).as_bytes())
    }

    fn prompt_payload(&self, session: &str, prompt: &str) -> String {
        let fields = json!({"prompt": prompt, "prompt_id": unique()});
        self.payload(session, "UserPromptSubmit", fields).to_string()
    }

    fn spooled(&self) -> usize {
        files_under(&self.data.join("spool")).len()
    }

    /// Moves all that the WAL holds into the database, and removes it.
    fn checkpoint(&self) {
        let db = Connection::open(self.data.join("events.db")).unwrap();
        db.execute_batch("SELECT 1 FROM events LIMIT 0; PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    }

    fn size_of(&self, file: &str) -> u64 {
        fs::metadata(self.data.join(file)).map_or(0, |file| file.len())
    }

    #[track_caller]
    fn assert_intact(&self) {
        let check = self.database().query_row("PRAGMA integrity_check", [], |row| row.get(0));
        assert_eq!(check, Ok("ok".to_owned()));
    }

    fn cycle(&self) -> u64 {
        self.json_lines(&["project", "--json"])[0]["cycle"].as_u64().unwrap()
    }
}

/// The two ends of a new pseudo-terminal: the user's, and the program's.
fn terminal() -> (fs::File, fs::File) {
    let (mut user, mut program) = (0, 0);
    // SAFETY: it writes two new descriptors, which nothing else owns, and the rest may be null.
    unsafe {
        assert_eq!(libc::openpty(&mut user, &mut program, null_mut(), null_mut(), null_mut()), 0);
        (fs::File::from_raw_fd(user), fs::File::from_raw_fd(program))
    }
}

/// Seeded, so that a failure can be run again.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % limit
    }
}
