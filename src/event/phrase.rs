//! Text that can be recognised without being kept: its length and a salted digest.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Odd, so that no byte's weight in the rolling sum ever becomes zero.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A forgotten phrase, stored as a hash so that it can still be found in other text. ASCII letters
/// match in either case. The hashing is part of the store's format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HashedPhrase {
    /// In bytes.
    length: u32,
    salt: String,
    /// Sixteen bits of a rolling hash. A search computes the slow digest only where these match.
    sieve: u16,
    digest: String,
}

impl HashedPhrase {
    pub fn new(text: &str, salt: u64) -> Self {
        let length = text.len().try_into().unwrap_or(u32::MAX);
        let salted = Self { length, salt: format!("{salt:016x}"), ..Self::default() };
        let sieve = sieve_bits(text.bytes().fold(0, roll_in), salted.key());
        Self { sieve, digest: salted.digest_of(text), ..salted }
    }

    /// The byte range of the phrase's first occurrence in `text`.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let length = usize::try_from(self.length).ok().filter(|&length| length > 0)?;
        let bytes = text.as_bytes();
        let mut sum = bytes.get(..length - 1)?.iter().copied().fold(0, roll_in);
        let (key, first_weight) = (self.key(), BASE.wrapping_pow(self.length - 1));
        for (start, (first, last)) in bytes.iter().zip(&bytes[length - 1..]).enumerate() {
            sum = roll_in(sum, *last);
            let range = start..start + length;
            if sieve_bits(sum, key) == self.sieve
                && text.get(range.clone()).is_some_and(|found| self.digest_of(found) == self.digest)
            {
                return Some(range);
            }
            sum = sum.wrapping_sub(first_weight.wrapping_mul(first.to_ascii_lowercase().into()));
        }
        None
    }

    fn key(&self) -> u64 {
        xxh3_64(self.salt.as_bytes()) | 1
    }

    fn digest_of(&self, text: &str) -> String {
        let digest = hmac_sha256::HMAC::mac(text.to_ascii_lowercase(), &self.salt);
        digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
    }
}

fn roll_in(sum: u64, byte: u8) -> u64 {
    sum.wrapping_mul(BASE).wrapping_add(byte.to_ascii_lowercase().into())
}

fn sieve_bits(sum: u64, key: u64) -> u16 {
    (sum.wrapping_mul(key) >> 48) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_found_wherever_a_plain_search_finds_it() {
        let text = "Aab \"語é\"\naaB tail";
        let edges: Vec<_> = (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect();
        for (skipped, &start) in edges.iter().enumerate() {
            for &end in &edges[skipped + 1..] {
                let wanted = &text[start..end];
                let at = text.to_ascii_lowercase().find(&wanted.to_ascii_lowercase()).unwrap();
                assert_eq!(HashedPhrase::new(wanted, 7).find(text), Some(at..at + wanted.len()));
            }
        }
        assert_eq!(HashedPhrase::new("tails", 7).find(text), None);
        assert_eq!(HashedPhrase::default().find(text), None);
    }

    #[test]
    fn the_salt_changes_the_digest() {
        assert_ne!(HashedPhrase::new("same", 1).digest, HashedPhrase::new("same", 2).digest);
    }
}
