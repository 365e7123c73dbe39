//! Nothing lost, nothing leaked, nobody blocked.

mod forget;

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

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
    fn assert_nowhere(&self, text: &str) {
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

    fn cycle(&self) -> u64 {
        self.json_lines(&["project", "--json"])[0]["cycle"].as_u64().unwrap()
    }
}
