//! The age key that all of a user's machines share, in a file as `age-keygen` writes it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use age::secrecy::ExposeSecret;
use age::{pq, x25519};

use crate::util::{Error, IoContext, Result, files, text_file};

pub struct Key {
    pub path: PathBuf,
    identity: AgeIdentity,
}

enum AgeIdentity {
    Classic(x25519::Identity),
    PostQuantum(Box<pq::Identity>),
}

impl AgeIdentity {
    fn parse(line: &str) -> Option<Self> {
        let post_quantum = || line.parse().map(Box::new).map(Self::PostQuantum).ok();
        line.parse().map(Self::Classic).ok().or_else(post_quantum)
    }
}

impl Key {
    pub fn load(path: &Path) -> Result<Self> {
        let hint = "copy the key file from a machine that has it, and name it with `--key FILE`";
        let bytes =
            fs::read(path).cannot("read the key", path).map_err(|error| error.hint(hint))?;
        let found =
            text_file::decode(&bytes).lines().find_map(|line| AgeIdentity::parse(line.trim()));
        let identity = found.ok_or_else(|| {
            Error::new("it holds no age key")
                .in_file(path)
                .hint("a key is a line that begins with AGE-SECRET-KEY-")
        })?;
        Ok(Self { path: path.to_owned(), identity })
    }

    /// Generates a key and syncs its file to disk before anything can be encrypted with it. Fails
    /// if the file exists.
    pub fn create(path: &Path) -> Result<Self> {
        // Post-quantum, as whatever goes into git may be kept for a very long time.
        let identity = Box::new(pq::Identity::generate());
        let secret = identity.to_string();
        let key = Self { path: path.to_owned(), identity: AgeIdentity::PostQuantum(identity) };
        let write = || {
            path.parent().map_or(Ok(()), files::create_private_dir)?;
            let mut file = files::private_file().create_new(true).open(path)?;
            writeln!(file, "# public key: {}\n{}", key.recipient(), secret.expose_secret())?;
            file.sync_all()
        };
        write().cannot("create", path)?;
        Ok(key)
    }

    /// The public key.
    pub(super) fn recipient(&self) -> String {
        match &self.identity {
            AgeIdentity::Classic(identity) => identity.to_public().to_string(),
            AgeIdentity::PostQuantum(identity) => identity.to_public().to_string(),
        }
    }

    pub(super) fn encrypt(&self, plain: &[u8]) -> Result<Vec<u8>> {
        let encrypted = match &self.identity {
            AgeIdentity::Classic(identity) => age::encrypt(&identity.to_public(), plain),
            AgeIdentity::PostQuantum(identity) => age::encrypt(&identity.to_public(), plain),
        };
        encrypted.map_err(Error::new)
    }

    pub(super) fn decrypt(&self, encrypted: &[u8]) -> Result<Vec<u8>> {
        let plain = match &self.identity {
            AgeIdentity::Classic(identity) => age::decrypt(identity, encrypted),
            AgeIdentity::PostQuantum(identity) => age::decrypt(&**identity, encrypted),
        };
        plain.map_err(|cause| Error::new(format!("it cannot be decrypted ({cause})")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_classic_key_works_too() {
        let file = tempfile::NamedTempFile::new().unwrap();
        #[expect(deprecated, reason = "it is what `age-keygen` makes by default")]
        let secret = x25519::Identity::generate().to_string();
        fs::write(&file, format!("# Mine\r\n{}\r\n", secret.expose_secret())).unwrap();
        let key = Key::load(file.path()).unwrap();
        assert_eq!(key.decrypt(&key.encrypt(b"lines").unwrap()).unwrap(), b"lines");
    }
}
