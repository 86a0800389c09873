//! The keys of a save's records. Numbers in them are big-endian, so that they sort.

use super::encoding::{Output, malformed};
use crate::world::Result;

pub const CATALOG: &[u8] = b"C";
pub const VALUES: &[u8] = b"V";
/// The longest text in a key, in bytes.
pub const MAX_NAME: usize = 1024;
const SECTIONS: u8 = b'W';
/// The length of a section's prefix and a table's letter.
const TABLE_PREFIX: usize = 6;

/// The kinds of record that each world has.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Table {
    SlotStates = b'B',
    Changes = b'C',
    Entries = b'E',
    Fingerprints = b'F',
    Layers = b'L',
    Levels = b'M',
    Orphans = b'O',
    Sprites = b'S',
    Chunks = b'T',
}

/// The number of the part of a save that holds one world's changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SectionId(pub u32);

impl SectionId {
    pub fn prefix(self) -> [u8; TABLE_PREFIX - 1] {
        let [a, b, c, d] = self.0.to_be_bytes();
        [SECTIONS, a, b, c, d]
    }

    pub fn table(self, table: Table) -> [u8; TABLE_PREFIX] {
        let [letter, a, b, c, d] = self.prefix();
        [letter, a, b, c, d, table as u8]
    }

    pub fn key(self, table: Table, number: u64) -> Vec<u8> {
        let mut key = Vec::with_capacity(24);
        key.extend(self.table(table));
        key.extend(number.to_be_bytes());
        key
    }

    pub fn sprite(self, name: &str) -> Vec<u8> {
        [&self.table(Table::Sprites), name.as_bytes()].concat()
    }

    /// Entries are sorted along a Z curve, so that neighbours share nodes.
    pub fn entry(self, position: [f64; 2], handle: u64) -> Vec<u8> {
        let mut key = Output(self.key(Table::Entries, morton_code(position)));
        key.varint(handle);
        key.0
    }
}

pub fn value(name: &str) -> Vec<u8> {
    [VALUES, name.as_bytes()].concat()
}

#[inline]
pub fn is_entry(key: &[u8]) -> bool {
    key.first() == Some(&SECTIONS) && key.get(TABLE_PREFIX - 1) == Some(&(Table::Entries as u8))
}

/// Reads the number in what follows a table's prefix.
pub fn number(suffix: &[u8]) -> Result<u64> {
    Ok(u64::from_be_bytes(*suffix.first_chunk().ok_or_else(malformed)?))
}

pub fn text(suffix: &[u8]) -> Result<String> {
    String::from_utf8(suffix.to_vec()).map_err(|_| malformed())
}

/// Codes repeat every 2³⁴ units, which costs only speed.
fn morton_code(position: [f64; 2]) -> u64 {
    let [x, y] = position.map(|at| {
        let mut bits = u64::from((at / 4.0).floor() as i64 as u32);
        bits = (bits | bits << 16) & 0x0000_ffff_0000_ffff;
        bits = (bits | bits << 8) & 0x00ff_00ff_00ff_00ff;
        bits = (bits | bits << 4) & 0x0f0f_0f0f_0f0f_0f0f;
        bits = (bits | bits << 2) & 0x3333_3333_3333_3333;
        (bits | bits << 1) & 0x5555_5555_5555_5555
    });
    x | y << 1
}
