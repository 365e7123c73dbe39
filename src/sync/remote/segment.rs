//! A segment is one file on the sync branch: lines in the format of `export events`, gzipped and
//! optionally encrypted. Its checksum or its encryption is verified before any line is used.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use xxhash_rust::xxh3::xxh3_64;

use super::Key;
use crate::util::{Error, Result, Time};

/// A segment is closed once its lines pass this size.
pub const FULL_BYTES: usize = 4 << 20;
/// The size limit for reading a segment, compressed or not. Ours stay far below it.
pub(super) const MAX_BYTES: u64 = 64 << 20;

const NAME_TIME: &str = "%Y%m%dT%H%M%S%6f";
const PLAIN: &str = ".jsonl.gz";
const ENCRYPTED: &str = ".jsonl.gz.age";

/// Whether the path has the extension of a segment.
pub fn is_segment_path(path: &str) -> bool {
    path.ends_with(PLAIN) || path.ends_with(ENCRYPTED)
}

/// A key that sorts segments by when they were written, whichever machine wrote them.
pub fn sort_key(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The time in a segment's name.
pub fn time_of(path: &str) -> Option<Time> {
    let (time, _) = sort_key(path).split_once('-')?;
    Some(chrono::NaiveDateTime::parse_from_str(time, NAME_TIME).ok()?.and_utc())
}

/// Compresses and optionally encrypts lines, and returns the segment's path and content. The path
/// includes a hash of the content, because two writers can share a machine name, as a copied data
/// folder and its original do.
pub fn encode(
    lines: &[u8],
    machine: &str,
    time: Time,
    key: Option<&Key>,
) -> Result<(String, Vec<u8>)> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(lines)?;
    let (bytes, ending) = match (encoder.finish()?, key) {
        (packed, Some(key)) => (key.encrypt(&packed)?, ENCRYPTED),
        (packed, None) => (packed, PLAIN),
    };
    let folder = machine.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name = format!("{}/{}", time.format("%Y-%m"), time.format(NAME_TIME));
    Ok((format!("{folder}/{name}-{:016x}{ending}", xxh3_64(&bytes)), bytes))
}

/// Decrypts and decompresses a segment into its lines.
pub fn decode(bytes: &[u8], key: Option<&Key>) -> Result<Vec<u8>> {
    let decrypted = key.map(|key| key.decrypt(bytes)).transpose()?;
    let mut lines = Vec::new();
    let mut decoder = GzDecoder::new(decrypted.as_deref().unwrap_or(bytes)).take(MAX_BYTES);
    match decoder.read_to_end(&mut lines) {
        Err(cause) => Err(Error::new(format!("it cannot be unpacked ({cause})"))),
        Ok(_) if decoder.limit() == 0 => Err(Error::new("it is too large")),
        Ok(_) => Ok(lines),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: &[u8] = b"{\"one\":1}\n{\"two\":2}\n";

    #[test]
    fn damage_never_passes_for_other_lines() {
        let (_, bytes) = encode(LINES, "laptop", Time::default(), None).unwrap();
        assert_eq!(decode(&bytes, None).unwrap(), LINES);
        for at in 0..bytes.len() {
            assert!(decode(&bytes[..at], None).is_err(), "cut at {at}");
            let mut flipped = bytes.clone();
            flipped[at] ^= 0x10;
            assert!(decode(&flipped, None).ok().is_none_or(|lines| lines == LINES), "byte {at}");
        }
    }

    #[test]
    fn only_its_own_key_opens_an_encrypted_segment() {
        let folder = tempfile::tempdir().unwrap();
        let [key, other] = ["a", "b"].map(|name| Key::create(&folder.path().join(name)).unwrap());
        let (path, bytes) = encode(LINES, "../my laptop", Time::default(), Some(&key)).unwrap();
        assert!(path.starts_with("---my-laptop/1970-01/") && is_segment_path(&path), "{path}");
        assert_eq!(decode(&bytes, Some(&Key::load(&key.path).unwrap())).unwrap(), LINES);
        assert!(decode(&bytes, Some(&other)).is_err() && decode(&bytes, None).is_err());
        let (_, plain) = encode(LINES, "laptop", Time::default(), None).unwrap();
        assert!(decode(&plain, Some(&key)).is_err());
    }
}
