//! The file that marks a branch as hookctl's and says whether it is encrypted. It is written once.

use serde::{Deserialize, Serialize};

use super::{BRANCH, Key};
use crate::util::{Error, Result};

pub const MANIFEST: &str = "hookctl.json";
const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    /// The public key, if the branch is encrypted.
    recipient: Option<String>,
}

impl Manifest {
    pub fn new(key: Option<&Key>) -> Self {
        Self { format: FORMAT, recipient: key.map(Key::recipient) }
    }

    /// Parses the manifest. `bytes` is `None` if the branch has none, which is an error.
    pub fn parse(bytes: Option<&[u8]>) -> Result<Self> {
        match bytes.and_then(|bytes| serde_json::from_slice::<Self>(bytes).ok()) {
            Some(manifest) if manifest.format <= FORMAT => Ok(manifest),
            Some(_) => Err(Error::new("a newer hookctl wrote the remote").hint("upgrade hookctl")),
            None => Err(Error::new(format!(
                "the remote's branch {BRANCH} has no readable {MANIFEST}, so it is left alone"
            ))
            .hint("restore that file, rename the branch, or use another repository")),
        }
    }

    /// Fails unless `key` is the branch's key, or neither the branch nor this machine has one.
    pub fn check_key(&self, key: Option<&Key>) -> Result<()> {
        let (message, hint): (String, String) = match (&self.recipient, key) {
            (None, None) => return Ok(()),
            (Some(theirs), Some(key)) if *theirs == key.recipient() => return Ok(()),
            (Some(_), None) => (
                "the remote is encrypted, and this machine has no key".into(),
                "copy the key file from a machine that has it, and add `--key FILE`".into(),
            ),
            (Some(_), Some(key)) => (
                format!("the remote is encrypted with another key than {}", key.path.display()),
                "copy the right key file from a machine that has it, and add `--key FILE`".into(),
            ),
            (None, Some(_)) => (
                "this machine syncs with a key, but the remote is not encrypted".to_owned(),
                format!("use an empty repository, or delete the branch {BRANCH} and sync again"),
            ),
        };
        Err(Error::new(message + "; nothing was sent or received").hint(hint))
    }
}
