//! Reading whole text files, as editors save them.

use std::fs;
use std::path::Path;

use encoding_rs::UTF_8;

use super::{Error, IoContext, Result};

const MAX_BYTES: u64 = 256 << 20;

/// Reads a UTF-8 or UTF-16 file and converts CRLF to LF. Invalid text is an error.
pub fn read(path: &Path) -> Result<String> {
    let refuse = |why: &str, remedy| Err(Error::new(why).in_file(path).hint(remedy));
    let file = fs::metadata(path).cannot("read", path)?;
    if !file.is_file() {
        return refuse("it is not a file", "check the path");
    } else if file.len() > MAX_BYTES {
        return refuse("it is larger than 256 MB", "split it");
    }
    let bytes = fs::read(path).cannot("read", path)?;
    let (text, _, has_errors) = UTF_8.decode(&bytes);
    if let Some((before, _)) = text.split_once('\u{fffd}').filter(|_| has_errors) {
        let line = before.matches('\n').count() + 1;
        let message = format!("{}:{line}: it is neither UTF-8 nor UTF-16", path.display());
        return Err(Error::new(message).hint("save it as UTF-8"));
    }
    check_readable(&text).map_err(|error| error.in_file(path))?;
    Ok(text.replace("\r\n", "\n"))
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark, and converts CRLF to LF. Invalid bytes become
/// U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// Rejects decoded text whose encoding or line ends are not supported. A parser would give a
/// confusing error for it.
pub fn check_readable(text: &str) -> Result<()> {
    let cause = if text.bytes().take(4).any(|byte| byte == 0) {
        "it has NUL bytes, as UTF-16 without a byte-order mark does"
    } else if text.trim_end().contains('\r') && !text.trim_end().contains('\n') {
        "its lines end in CR alone"
    } else {
        return Ok(());
    };
    Err(Error::new(cause).hint("save it as UTF-8, with LF or CRLF line ends"))
}

pub fn read_if_present(path: &Path) -> Result<Option<String>> {
    is_present(path).then(|| read(path)).transpose()
}

/// Whether anything is at this path, even a broken symbolic link.
pub fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marked_encoding_is_read_and_an_unmarked_one_is_named() {
        let units = || "\u{feff}a = \"é\"\r\n".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [&little, &big, "\u{feff}a = \"é\"\r\n".as_bytes()] {
            assert_eq!(decode(bytes), "a = \"é\"\n");
            check_readable(&decode(bytes)).unwrap();
        }
        for (bytes, cause) in [(&little[2..], "UTF-16"), (&big[2..], "UTF-16"), (b"a\rb\r", "CR")] {
            assert!(check_readable(&decode(bytes)).unwrap_err().message.contains(cause));
        }
    }
}
