//! The remote and the root commit, which identify a repository on any machine.

use std::fs;
use std::time::Duration;

use super::Checkout;
use crate::util::Result;

const DEADLINE: Duration = Duration::from_millis(300);

impl Checkout {
    /// The normalised URL of `origin`, or else of the first remote. `None` if that is a local path.
    pub fn remote(&self) -> Option<String> {
        let config = fs::read_to_string(self.common_dir.join("config")).ok()?;
        let urls = remote_urls(&config);
        let (name, url) = urls.iter().find(|(name, _)| *name == "origin").or(urls.first())?;
        let remote = normalise(url)?;
        // A host with no dot may be short for another address, by `insteadOf` in any config file.
        if remote.split('/').next().is_some_and(|host| host.contains('.')) {
            return Some(remote);
        }
        match self.run(&["ls-remote", "--get-url", "--", name], DEADLINE) {
            Ok(url) => normalise(url.trim()),
            Err(error) => {
                tracing::debug!("the remote is taken as it is written: {error}");
                Some(remote)
            }
        }
    }

    /// Asks git for the first commit of HEAD's history. Fails if there is no commit yet.
    pub fn root_commit(&self) -> Result<String> {
        let args = ["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"];
        Ok(self.run(&args, DEADLINE)?.trim().to_owned())
    }
}

fn remote_urls(config: &str) -> Vec<(&str, &str)> {
    let mut urls = Vec::new();
    let mut remote = None;
    for line in config.lines().map(str::trim) {
        if line.starts_with('[') {
            remote = line.strip_prefix("[remote \"").and_then(|rest| rest.split('"').next());
        } else if let (Some(name), Some((key, url))) = (remote, line.split_once('='))
            && key.trim().eq_ignore_ascii_case("url")
        {
            urls.push((name, url.trim().trim_matches('"')));
        }
    }
    urls
}

/// `host/owner/name`, without scheme, credentials, port or `.git`.
pub fn normalise(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(host, _)| !host.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let path = path.split('?').next()?.trim_matches('/');
    Some(format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path)).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_is_one_name() {
        for url in [
            "git@example.com:Team/App.git",
            "https://user:secret@example.com/team/app/",
            "ssh://git@example.com:2222/team/app.git",
        ] {
            assert_eq!(normalise(url).as_deref(), Some("example.com/team/app"));
        }
        for local in ["/srv/app.git", "../app", "file:///srv/app", "./a:b"] {
            assert_eq!(normalise(local), None);
        }
    }
}
