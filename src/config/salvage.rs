//! Reads the valid sections of an invalid config. A mistake in one section must not turn off the
//! privacy settings in the others.

use std::io::ErrorKind::IsADirectory;

use super::{Config, Paths};
use crate::util::text_file;

/// If an invalid section contains one of these words, the exclusions count as unknown.
const EXCLUDING_WORDS: [&str; 3] = ["exclu", "projects", "paths"];

impl Config {
    /// The fallback for when [`Config::load`] fails. It keeps only the journal mode, the redaction
    /// patterns, and the excluded projects and paths.
    pub fn salvage(paths: &Paths) -> Self {
        match std::fs::read(&paths.config) {
            Ok(bytes) => Self::from_valid_sections(&text_file::decode(&bytes)),
            Err(error) => {
                let mut config = Self::default();
                config.exclude.is_unknown = error.kind() != IsADirectory;
                config
            }
        }
    }

    fn from_valid_sections(text: &str) -> Self {
        let lines: Vec<_> = text.lines().map(str::trim).filter(|l| !l.starts_with('#')).collect();
        let mut config = Self::default();
        config.exclude.is_unknown = text_file::check_readable(text).is_err();
        for section in lines.chunk_by(|_, next| !next.starts_with('[')) {
            let section = section.join("\n");
            match toml::from_str::<Self>(&section) {
                Ok(Self { store, redact, exclude, .. }) => {
                    config.store.journal_mode = config.store.journal_mode.or(store.journal_mode);
                    config.redact.patterns.extend(redact.patterns);
                    config.exclude.projects.extend(exclude.projects);
                    config.exclude.paths.extend(exclude.paths);
                }
                Err(_) => {
                    let section = section.to_lowercase();
                    config.exclude.is_unknown |=
                        EXCLUDING_WORDS.iter().any(|w| section.contains(w));
                }
            }
        }
        config
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_elsewhere_leaves_exclusions_and_patterns_in_force() {
        let text =
            "[stor\n# paths\n[exclude]\nprojects = [\n  '/a',\n]\n[redact]\npatterns = ['x']";
        let config = Config::from_valid_sections(text);
        assert_eq!([config.exclude.projects, config.redact.patterns], [["/a"], ["x"]]);
        assert!(!config.exclude.is_unknown);
    }

    #[test]
    fn a_fault_in_the_exclusions_makes_them_unknown() {
        for text in [
            "[exclude]\nprojects = ['/a'",
            "[exlude]\npaths = []",
            "[Exclude]\nx = 1",
            "# mine\r[exclude]\r",
            "[\0e\0x\0",
        ] {
            assert!(Config::from_valid_sections(text).exclude.is_unknown, "{text}");
        }
    }
}
