//! Finds the pages in a WAL, in the layout of sqlite.org/fileformat2.html. SQLite stops at the
//! first bad frame; here only that frame is passed over.

use std::collections::HashMap;
use std::fs::File;
use std::io;

use crate::store::schema::PAGE;
use crate::sys::FileExt;

const HEADER: usize = 32;
const FRAME_HEADER: usize = 24;

/// Maps each page number to the offset of its newest copy. Ignores frames after the last commit,
/// and frames with another salt, which are left over from before the WAL was last restarted.
pub fn committed_pages(wal: &File) -> io::Result<HashMap<u64, u64>> {
    let mut start = [0; HEADER + FRAME_HEADER];
    wal.read_exact_at(&mut start, 0)?;
    let is_header_valid = checksum([0; 2], &start[..24]) == stored_sum(&start[24..]);
    let salt = if is_header_valid { &start[16..24] } else { &start[HEADER + 8..HEADER + 16] };
    let (mut committed, mut pending) = (HashMap::new(), Vec::new());
    let (mut frame, mut at) = ([0; FRAME_HEADER + PAGE], HEADER as u64);
    let mut previous = stored_sum(&start[24..]);
    while wal.read_exact_at(&mut frame, at).is_ok() {
        let (header, page) = frame.split_at(FRAME_HEADER);
        let sum = stored_sum(&header[16..]);
        if &header[8..16] == salt {
            let is_frame_valid = checksum(checksum(previous, &header[..8]), page) == sum;
            if is_frame_valid {
                pending.push((word(header).into(), at + FRAME_HEADER as u64));
            }
            if word(&header[4..]) != 0 {
                committed.extend(pending.drain(..));
            }
        }
        (previous, at) = (sum, at + frame.len() as u64);
    }
    Ok(committed)
}

fn word(bytes: &[u8]) -> u32 {
    bytes.first_chunk().copied().map_or(0, u32::from_be_bytes)
}

fn stored_sum(bytes: &[u8]) -> [u32; 2] {
    [word(bytes), word(&bytes[4..])]
}

/// SQLite sums in the byte order of the machine that writes.
fn checksum(start: [u32; 2], bytes: &[u8]) -> [u32; 2] {
    let pairs = bytes.as_chunks::<4>().0.as_chunks::<2>().0;
    pairs.iter().fold(start, |[first, second], pair| {
        let [a, b] = pair.map(u32::from_ne_bytes);
        let first = first.wrapping_add(a).wrapping_add(second);
        [first, second.wrapping_add(b).wrapping_add(first)]
    })
}
