//! What still holds of a config that has a fault. A slip in one section must not undo what the
//! others keep private.

use std::io::ErrorKind::IsADirectory;

use super::{Config, Paths};
use crate::util::text_file;

/// A section that cannot be read and holds one of these may have excluded anything.
const EXCLUDING_WORDS: [&str; 3] = ["exclu", "projects", "paths"];

impl Config {
    pub fn salvage(paths: &Paths) -> Self {
        std::fs::read(&paths.config).map_or_else(
            |error| {
                let mut config = Self::default();
                config.exclude.is_unknown = error.kind() != IsADirectory;
                config
            },
            |bytes| Self::from_sound_sections(&text_file::decode(&bytes)),
        )
    }

    fn from_sound_sections(text: &str) -> Self {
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
        let config = Config::from_sound_sections(text);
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
            assert!(Config::from_sound_sections(text).exclude.is_unknown, "{text}");
        }
    }
}
