//! Where hookctl keeps its files.

use std::env;
use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::util::{Error, Result};

#[derive(Debug, Clone)]
pub struct Paths {
    /// The data folder.
    pub data: PathBuf,
    /// The config file.
    pub config: PathBuf,
}

impl Paths {
    pub fn from_env() -> Result<Self> {
        if let Some(folder) = env::var_os("HOOKCTL_HOME").filter(|value| !value.is_empty()) {
            return Ok(Self::under(std::path::absolute(folder)?));
        }
        // Without HOME the library would ask the user database, and tests and containers that unset
        // it would write to a real home.
        if absolute_from("XDG_DATA_HOME").and(absolute_from("XDG_CONFIG_HOME")).is_none() {
            home()?;
        }
        let base =
            etcetera::choose_base_strategy().map_err(|cause| Error::new(cause).hint("set HOME"))?;
        Ok(Self {
            data: base.data_dir().join("hookctl"),
            config: base.config_dir().join("hookctl/config.toml"),
        })
    }

    /// Keeps both the data and the config in one folder, as `HOOKCTL_HOME` does.
    pub fn under(folder: PathBuf) -> Self {
        Self { config: folder.join("config.toml"), data: folder }
    }

    pub fn database(&self) -> PathBuf {
        self.data.join("events.db")
    }

    pub fn write_lock(&self) -> PathBuf {
        self.data.join("events.lock")
    }

    /// The two files of the lock that keeps `forget` and the writers of derived files apart.
    pub fn derived_locks(&self) -> [PathBuf; 2] {
        ["sweep.lock", "derived.lock"].map(|name| self.data.join(name))
    }

    /// Downloaded models. They hold nothing that was recorded, so they outlive the cache.
    pub fn models(&self) -> PathBuf {
        self.data.join("models")
    }

    pub fn spool(&self) -> PathBuf {
        self.data.join("spool")
    }

    pub fn log(&self) -> PathBuf {
        self.data.join("hookctl.log")
    }

    /// The diagnostic log before its last rotation.
    pub fn older_log(&self) -> PathBuf {
        self.data.join("hookctl.log.1")
    }

    /// Records, for each project, the newest agent-written rule that the user has been told about.
    pub fn announced(&self) -> PathBuf {
        self.data.join("announced")
    }

    /// The file that holds this machine's name.
    pub fn machine(&self) -> PathBuf {
        self.data.join("machine")
    }

    /// Marks the sessions that started in an excluded project.
    pub fn excluded(&self) -> PathBuf {
        self.data.join("excluded")
    }

    /// The sync remote and the progress of syncing. It holds no event's text.
    pub fn sync(&self) -> PathBuf {
        self.data.join("sync")
    }

    /// Where a repair keeps the damaged store.
    pub fn damaged(&self) -> PathBuf {
        self.data.join("damaged")
    }

    /// Which session has which delta id, and where files were exported. Not a cache.
    pub fn ledger(&self) -> PathBuf {
        self.data.join("exports.db")
    }

    /// Holds a folder of session deltas for each project.
    pub fn memory(&self) -> PathBuf {
        self.data.join("memory")
    }

    /// Everything in here is derived from the events, and can be deleted at any time.
    pub fn cache(&self) -> PathBuf {
        self.data.join("cache")
    }
}

pub fn home() -> Result<PathBuf> {
    absolute_from("HOME")
        .ok_or_else(|| Error::new("HOME is not set").hint("set it to your home folder"))
}

/// A variable's value, unless it is unset or empty.
pub fn env_text(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn absolute_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}
