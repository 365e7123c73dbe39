//! Where hookctl keeps its files.

use std::env;
use std::path::PathBuf;

use crate::util::error::{Error, Result};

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
        Ok(Self {
            data: xdg("XDG_DATA_HOME", ".local/share")?.join("hookctl"),
            config: xdg("XDG_CONFIG_HOME", ".config")?.join("hookctl/config.toml"),
        })
    }

    pub fn under(folder: PathBuf) -> Self {
        Self { config: folder.join("config.toml"), data: folder }
    }

    pub fn database(&self) -> PathBuf {
        self.data.join("events.db")
    }

    pub fn write_lock(&self) -> PathBuf {
        self.data.join("events.lock")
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

    pub fn machine(&self) -> PathBuf {
        self.data.join("machine")
    }

    /// Marks the sessions that started in an excluded project.
    pub fn excluded(&self) -> PathBuf {
        self.data.join("excluded")
    }

    /// The remote and how far syncing has come. It holds no event's text.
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

fn xdg(variable: &str, below_home: &str) -> Result<PathBuf> {
    absolute_from(variable).map_or_else(|| Ok(home()?.join(below_home)), Ok)
}

fn absolute_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}
