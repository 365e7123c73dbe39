//! A seal is the last line of a file that hookctl wrote. It names the file's owner, usually a
//! session, and holds a checksum of the rest, which shows whether a person has edited the file.

use xxhash_rust::xxh3::xxh3_64;

use crate::event::export_owner_id;

const OPEN: &str = "<!-- hookctl ";
const CLOSE: &str = " -->";

#[derive(Debug, Clone, PartialEq)]
pub struct Seal {
    owner: String,
    /// The checksum matches, so the content is as hookctl wrote it.
    pub is_intact: bool,
}

impl Seal {
    pub fn is_of(&self, owner: &str) -> bool {
        self.owner == export_owner_id(owner)
    }

    /// The owner's id. It differs from the original only if that had characters that an HTML
    /// comment cannot hold.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// Parses `<owner> <checksum>`, and checks the checksum against `content`.
    pub fn parse(stamp: &str, content: &str) -> Option<Self> {
        let (owner, sum) = stamp.split_once(' ')?;
        Some(Self { owner: owner.to_owned(), is_intact: sum == checksum(content) })
    }
}

/// The seal for `content`, as `<owner> <checksum>`.
pub fn stamp(owner: &str, content: &str) -> String {
    format!("{} {}", export_owner_id(owner), checksum(content))
}

/// Appends a seal to the text, as an HTML comment.
pub fn apply(text: &str, owner: &str) -> String {
    format!("{}\n\n{OPEN}{}{CLOSE}\n", text.trim_end(), stamp(owner, text))
}

/// The seal in a file's text. `None` if hookctl did not write the file.
pub fn find(text: &str) -> Option<Seal> {
    let (before, rest) = text.rsplit_once(&format!("\n{OPEN}"))?;
    let (stamp, after) = rest.split_once(CLOSE)?;
    let seal = Seal::parse(stamp, before)?;
    Some(Seal { is_intact: seal.is_intact && after.trim().is_empty(), ..seal })
}

/// The text before the seal.
pub fn without(text: &str) -> &str {
    text.rsplit_once(&format!("\n{OPEN}")).map_or(text, |(before, _)| before)
}

fn checksum(content: &str) -> String {
    format!("{:012x}", xxh3_64(content.trim_end().as_bytes()) >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_anywhere_breaks_the_seal() {
        let sealed = apply("one\ntwo\n", "odd --> id");
        let seal = find(&sealed).unwrap();
        assert!(seal.is_intact && seal.is_of("odd --> id") && !seal.is_of("other"));
        for changed in [sealed.replace("two", "2"), format!("{sealed}more")] {
            assert!(!find(&changed).unwrap().is_intact);
        }
        assert_eq!(find("one\ntwo\n"), None);
    }
}
