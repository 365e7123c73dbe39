//! Reads rows straight from a database's pages, in the layout of sqlite.org/fileformat2.html.
//!
//! SQLite reaches a row from the header through a tree, so one bad page can hide them all. Here
//! each leaf is read by itself, and only the rows on a bad page are lost.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;

use rusqlite::types::Value;

use super::wal;
use crate::store::schema::PAGE;
use crate::sys::FileExt;
use crate::util::files;

const TABLE_LEAF: u8 = 0x0d;
const INDEX_LEAF: u8 = 0x0a;
/// Several times the largest event; it bounds what a garbled length can cost.
const MAX_ROW_BYTES: usize = 4 << 20;

/// The pages of a database and its WAL. A page's copy in the WAL takes precedence.
pub struct Pages {
    database: Option<File>,
    wal: Option<File>,
    /// The offset in the WAL of each page's newest committed copy.
    in_wal: HashMap<u64, u64>,
    count: u64,
}

/// A table row or an index entry, from an unknown table.
pub struct RawRow {
    /// `None` for an index entry.
    pub rowid: Option<i64>,
    pub columns: Vec<Value>,
}

impl Pages {
    pub fn open(path: &Path) -> io::Result<Self> {
        let database = File::open(path)?;
        let count = database.metadata()?.len().div_ceil(PAGE as u64);
        Ok(Self { database: Some(database), count, ..Self::of_wal(path)? })
    }

    /// Opens only the pages in the WAL. Unlike the database file, the WAL can be opened and closed
    /// without releasing SQLite's locks.
    pub fn of_wal(database: &Path) -> io::Result<Self> {
        let wal = files::if_present(File::open(crate::store::wal_of(database)))?;
        let in_wal = wal.as_ref().and_then(|file| wal::committed_pages(file).ok());
        Ok(Self { database: None, wal, in_wal: in_wal.unwrap_or_default(), count: 0 })
    }

    /// The numbers of all pages in the database or its WAL.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        (1..=self.count).chain(self.in_wal.keys().copied().filter(|&number| number > self.count))
    }

    /// The rows that can be read on a page: none unless it is a leaf.
    pub fn rows(&self, number: u64) -> Vec<RawRow> {
        let Some(page) = self.page(number) else { return Vec::new() };
        let [kind @ (TABLE_LEAF | INDEX_LEAF), _, _, high, low, _, _, _, rest @ ..] = &page else {
            return Vec::new();
        };
        let offsets = rest.as_chunks().0.iter().take(u16::from_be_bytes([*high, *low]).into());
        let cells = offsets.filter_map(|&at| page.get(u16::from_be_bytes(at).into()..));
        cells.filter_map(|cell| self.row(cell, *kind == TABLE_LEAF)).collect()
    }

    fn page(&self, number: u64) -> Option<[u8; PAGE]> {
        let newer = self.wal.as_ref().zip(self.in_wal.get(&number).copied());
        let older = || Some((self.database.as_ref()?, number.checked_sub(1)? * PAGE as u64));
        let (file, at) = newer.or_else(older)?;
        let mut page = [0; PAGE];
        file.read_exact_at(&mut page, at).ok().map(|()| page)
    }

    fn row(&self, mut cell: &[u8], is_table: bool) -> Option<RawRow> {
        let size =
            usize::try_from(varint(&mut cell)?).ok().filter(|&size| size <= MAX_ROW_BYTES)?;
        let rowid = if is_table { Some(varint(&mut cell)?) } else { None };
        let local = local_bytes(size);
        let mut record = cell.get(..local)?.to_vec();
        let mut next = cell.get(local..)?.first_chunk().copied();
        while record.len() < size {
            let page = self.page(u32::from_be_bytes(next?).into())?;
            let (link, content) = page.split_first_chunk()?;
            record.extend(content.iter().take(size - record.len()));
            next = Some(*link);
        }
        Some(RawRow { rowid, columns: columns(&record)? })
    }
}

/// How many bytes of a table row are on its leaf page; the rest is on overflow pages. Our index
/// entries always fit on the leaf.
fn local_bytes(size: usize) -> usize {
    const MAX: usize = PAGE - 35;
    const MIN: usize = (PAGE - 12) * 32 / 255 - 23;
    if size <= MAX {
        return size;
    }
    Some(MIN + (size - MIN) % (PAGE - 4)).filter(|&bytes| bytes <= MAX).unwrap_or(MIN)
}

fn columns(record: &[u8]) -> Option<Vec<Value>> {
    let mut rest = record;
    let (header, mut body) = record.split_at_checked(varint(&mut rest)?.try_into().ok()?)?;
    let mut types = header.get(record.len() - rest.len()..)?;
    let mut values = Vec::new();
    while !types.is_empty() {
        let code = usize::try_from(varint(&mut types)?).ok()?;
        let length = match code {
            0 | 8 | 9 => 0,
            1..=4 => code,
            5 => 6,
            6 => 8,
            // 7 is a float, which no column of ours holds. 10 and 11 are reserved.
            7 | 10 | 11 => return None,
            _ => (code - 12) / 2,
        };
        let bytes = body.split_off(..length)?;
        values.push(match code {
            0 => Value::Null,
            8 | 9 => Value::Integer((code == 9).into()),
            1..=6 => Value::Integer(number(bytes) << (64 - 8 * length) >> (64 - 8 * length)),
            _ if code % 2 == 0 => Value::Blob(bytes.into()),
            _ => Value::Text(str::from_utf8(bytes).ok()?.into()),
        });
    }
    body.is_empty().then_some(values)
}

fn number(big_endian: &[u8]) -> i64 {
    big_endian.iter().fold(0, |number, &byte| number << 8 | i64::from(byte))
}

fn varint(bytes: &mut &[u8]) -> Option<i64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | i64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | i64::from(*bytes.split_off_first()?))
}
