//! What every command and hook starts from: the paths, the config and the redactor.

use std::fs;
use std::io::ErrorKind::AlreadyExists;
use std::sync::RwLock;
use std::time::Duration;

use crate::config::{Config, Paths};
use crate::redact::Redactor;
use crate::store::Store;
use crate::util::{Care, Error, IoContext, Result, files, text, time};
use crate::{event, sys};

static LAST_LOADED: RwLock<Option<(Paths, Redactor)>> = RwLock::new(None);

pub struct Context {
    pub paths: Paths,
    pub config: Config,
    pub redactor: Redactor,
}

impl Context {
    /// How long a command waits for other processes. A hook waits far less.
    pub const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

    /// Loads the context, and fails at the first error in the config. Commands use this.
    pub fn load() -> Result<Self> {
        let (context, errors) = Self::load_despite_errors()?;
        errors.into_iter().next().map_or(Ok(context), Err)
    }

    /// Loads the context without the invalid sections of the config, and returns their errors too.
    pub fn load_despite_errors() -> Result<(Self, Vec<Error>)> {
        let paths = Paths::from_env()?;
        let (config, mut errors) = match Config::load(&paths) {
            Ok(config) => (config, Vec::new()),
            Err(error) => (Config::salvage(&paths), vec![error]),
        };
        let (redactor, bad_patterns) = Redactor::new(&config);
        errors.extend(bad_patterns.into_iter().map(|error| error.in_file(&paths.config)));
        if redactor.exclusions.has_config_error {
            let message = "what it excludes is unknown, so nothing at all is recorded";
            errors.push(Error::new(message).in_file(&paths.config).hint("correct it"));
        }
        if let Ok(mut last) = LAST_LOADED.write() {
            *last = Some((paths.clone(), redactor.clone()));
        }
        Ok((Self { paths, config, redactor }, errors))
    }

    /// The folders and the redactor of the context that this process loaded last, for logging.
    pub fn last_loaded() -> Option<(Paths, Redactor)> {
        LAST_LOADED.try_read().ok()?.clone()
    }

    /// Opens the store and leaves the spool alone. Most commands want `record::open_store`.
    pub fn open_store(&self) -> Result<Store> {
        Store::open(&self.paths, &self.config.store, Self::LOCK_TIMEOUT)
    }

    /// The name that distinguishes this data folder from those on the user's other machines. It is
    /// created on first use.
    pub fn machine(&self) -> Result<String> {
        let path = self.paths.machine();
        loop {
            let bytes = files::if_present(fs::read(&path)).cannot("read", &path)?;
            // Any name will do, so a garbled one must not stop the recording.
            let name = bytes.map(|bytes| text::one_line(&String::from_utf8_lossy(&bytes), 200));
            match name.as_deref() {
                Some("") => fs::remove_file(&path).cannot("remove", &path)?,
                Some(name) => return Ok(name.to_owned()),
                None => self.name_machine().cannot("create", &path)?,
            }
        }
    }

    /// Writes the name to a temporary file and hard-links it into place. If several hooks race, one
    /// wins, and none reads a partly written name.
    fn name_machine(&self) -> std::io::Result<()> {
        let pid = std::process::id();
        let host = sys::host_name().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let salt = event::digest(&format!("{:?} {pid} {:?}", time::now(), self.paths.data));
        let candidate = self.paths.machine().with_extension(format!("{pid}.new"));
        files::replace(&candidate, format!("{host}-{salt}\n"), Care::Own)?;
        match fs::hard_link(&candidate, self.paths.machine()) {
            // Some file systems have no links.
            Err(error) if error.kind() != AlreadyExists => {
                fs::rename(&candidate, self.paths.machine())
            }
            _ => fs::remove_file(&candidate),
        }
    }
}
