//! A remote as the user named it. It may hold credentials, so it is never shown whole.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::util::{Error, ErrorKind, Result};

/// A git URL or an absolute path. `Display` leaves out any credentials.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Address(String);

impl Address {
    /// Parses a URL or a path. A path is made absolute, as the next sync may run in another folder.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        if typed.is_empty() || typed.starts_with('-') || typed.contains(char::is_control) {
            return Err(Error::of(ErrorKind::Usage, "that is not the address of a repository")
                .hint("give a URL or a path, as you would to `git clone`"));
        }
        // Git's own rule: a colon before any slash makes it a URL.
        if typed.split('/').next().is_some_and(|start| start.contains(':')) {
            return Ok(Self(typed.to_owned()));
        }
        let path = std::path::absolute(typed)?;
        Ok(Self(path.canonicalize().unwrap_or(path).to_string_lossy().into_owned()))
    }

    /// The address including its credentials. Pass it to git only, and never show it.
    pub(super) fn for_git(&self) -> &str {
        &self.0
    }

    /// Compares the addresses without their credentials, so that a new token makes no difference.
    pub fn is_same_repository(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }

    /// Removes every piece of the credentials from a message of git's. Git splits a URL in its own
    /// way, and may quote half a password as a host or a port.
    pub fn scrub(&self, message: &str) -> String {
        let mut clean = message.replace(&self.0, &self.to_string());
        let Some(url) = self.url() else { return clean };
        let mut pieces = vec![url.query];
        if url.has_secret_user() {
            pieces.extend(url.user.split([':', '/', '@']));
        }
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
        for piece in pieces.into_iter().filter(|piece| piece.len() > 2) {
            clean = clean.replace(piece, "***");
        }
        clean
    }

    fn url(&self) -> Option<Url<'_>> {
        let (scheme, rest) = self.0.split_once("://").filter(|(scheme, _)| *scheme != "file")?;
        let (user, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
        Some(Url { scheme, user, location, query })
    }
}

struct Url<'a> {
    scheme: &'a str,
    user: &'a str,
    location: &'a str,
    query: &'a str,
}

impl Url<'_> {
    /// Over HTTP, a token often stands in for the user's name.
    fn has_secret_user(&self) -> bool {
        self.user.contains(':') || !self.scheme.contains("ssh")
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.url() {
            None => f.write_str(&self.0),
            Some(url) if url.user.is_empty() || url.has_secret_user() => {
                write!(f, "{}://{}", url.scheme, url.location)
            }
            Some(url) => write!(f, "{}://{}@{}", url.scheme, url.user, url.location),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_never_shown() {
        for (typed, shown) in [
            ("https://me:hunter2@example.com/m.git", "https://example.com/m.git"),
            ("https://hunter2@example.com/m.git", "https://example.com/m.git"),
            ("https://me:hunter2/a@b?c@example.com/m.git", "https://example.com/m.git"),
            ("https://example.com/m.git?token=hunter2", "https://example.com/m.git"),
            ("ssh://git@example.com/m.git", "ssh://git@example.com/m.git"),
            ("git@example.com:me/m.git", "git@example.com:me/m.git"),
        ] {
            let address = Address::parse(typed).unwrap();
            assert_eq!(address.to_string(), shown);
            assert_eq!(address.scrub(&format!("no {typed}")), format!("no {shown}"));
        }
        let odd = Address::parse("https://me:hunter2/x@example.com/m.git").unwrap();
        assert_eq!(odd.scrub("bad port 'hunter2'"), "bad port '***'");
    }

    #[test]
    fn a_bare_word_is_a_path_and_never_a_named_remote_or_an_option() {
        assert!(Address::parse("origin").unwrap().for_git().starts_with('/'));
        assert!(Address::parse("--verbose").is_err());
    }
}
