//! Identifiers. Their derivation is part of the store's format: it must never change.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{Body, Identity, Kind, Raw};

/// Defines an id type: a number that is displayed and serialised as fixed-width hex.
macro_rules! hex_id {
    ($(#[$doc:meta])* $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $number);

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:01$x}", self.0, size_of::<$number>() * 2)
            }
        }

        impl FromStr for $name {
            type Err = std::num::ParseIntError;
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                <$number>::from_str_radix(text, 16).map(Self)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    };
}

hex_id! {
    /// Identifies an event. Every machine derives the same id for the same event.
    EventId(u128)
}
hex_id! { PlaceId(u64) }
hex_id! {
    /// Identifies a project. It is the id of the project's first recorded place.
    ProjectId(u64)
}

impl EventId {
    /// The prompt id for a prompt whose host gave it none. The id begins with a digest of the
    /// session, so its end is what differs.
    pub fn as_prompt_id(self) -> String {
        self.to_string().split_off(16)
    }

    /// The first 32 bits come from the session alone, which keeps a session's ids on a few pages
    /// of the index however large the store is.
    pub fn derive(identity: Identity, kind: &Kind) -> Self {
        let session = identity.session_id.unwrap_or_default();
        let thread = identity.agent_id.unwrap_or_default();
        let parts = [identity.host, session, thread, kind.name(), identity.key.unwrap_or_default()];
        let whole = xxh3_128(parts.join("\0").as_bytes());
        Self(u128::from(xxh3_64(session.as_bytes()) >> 32) << 96 | whole >> 32)
    }
}

/// A hash of an event's content, used to detect a second delivery of the same event.
pub(super) fn fingerprint(body: &Body, raw: &Raw) -> i64 {
    xxh3_64(&serde_json::to_vec(&(body, raw)).unwrap_or_default()).cast_signed()
}

/// A 24-bit hash that stands for a text that is not stored. It is too short to confirm a guess at
/// the text.
pub fn digest(text: &str) -> String {
    format!("{:06x}", xxh3_64(text.as_bytes()) >> 40)
}

/// The id by which exported files name their session. An id that is not safe inside a comment is
/// replaced by a hash.
pub fn export_owner_id(session: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c);
    if session.chars().all(is_plain) && !session.contains("--") {
        return session.to_owned();
    }
    format!("{:012x}", xxh3_64(session.trim_end().as_bytes()) >> 16)
}

/// The suffix of the id of every session imported from an export of `session`. It lets a
/// [`super::ForgetOrder`] recognise those copies on any machine.
pub fn copy_suffix(session: &str) -> String {
    format!("-{:016x}", xxh3_64(export_owner_id(session).as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_derivation_is_frozen() {
        let identity = Identity {
            host: "claude",
            session_id: Some("s"),
            agent_id: None,
            key: Some("toolu_1"),
        };
        assert_eq!(
            EventId::derive(identity, &Kind::ToolUsed).to_string(),
            "d6b9d4d16108ae1e1913cf342432e165"
        );
    }
}
