//! Committed objects, stored beside their neighbours so that a region takes few reads.
//!
//! Entries are sorted by the Morton code of their centres. A bucket holds one range of codes, and an
//! SQLite R*Tree holds the buckets' bounds. The tables call a Morton code `cell`.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};

use super::Error;
use super::entry::{Entries, Entry};
use crate::world::format::u32_at;
use crate::world::{Rect, Result};

/// A bucket with more bytes than this is split.
const BUCKET_SIZE: usize = 8000;

/// A Morton code and an id.
pub type Key = (i64, i64);

/// Returns the Morton code of a box's centre. Codes repeat every 2³³ units, which costs only speed.
pub fn morton_code(bounds: &Rect) -> i64 {
    let [x, y] = bounds.centre().map(|at| (at / 4.0).floor() as i64);
    let mut code = 0;
    for bit in 0..31 {
        code |= (x >> bit & 1) << (2 * bit) | (y >> bit & 1) << (2 * bit + 1);
    }
    code
}

pub fn key(entry: &Entry) -> Key {
    (morton_code(&entry.bounds()), entry.id() as i64)
}

/// The R*Tree rounds outward to `f32`, but not at the ends of that type's range.
fn storable(rect: Rect) -> [f64; 4] {
    rect.grown(1e-30).edges().map(|edge| edge.clamp(-1e38, 1e38))
}

/// Returns the number and bounds of each bucket that may have an object in `area`.
pub fn intersecting(database: &Connection, area: Rect) -> Result<Vec<(i64, Rect)>> {
    let mut select = database.prepare_cached(
        "SELECT number, min_x, min_y, max_x, max_y FROM boxes
         WHERE max_x >= ? AND max_y >= ? AND min_x <= ? AND min_y <= ?",
    )?;
    let found = select.query_map(storable(area), |row| {
        Ok((row.get(0)?, Rect::new(row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?)))
    })?;
    Ok(found.collect::<rusqlite::Result<_>>()?)
}

pub fn read(database: &Connection, number: i64) -> Result<Entries> {
    let mut select = database.prepare_cached("SELECT entries FROM buckets WHERE number = ?")?;
    let entries =
        select.query_row([number], |row| Ok(row.get_ref(0)?.as_blob().ok().and_then(decode)));
    match entries.optional()?.flatten() {
        Some(entries) => Ok(entries),
        None => Err(Error::Damaged("a bucket of objects is not whole".into()).into()),
    }
}

/// A bucket's blob is a checksum and then its entries. Returns `None` if it is damaged.
fn decode(blob: &[u8]) -> Option<Entries> {
    let (checksum, bytes) = blob.split_at_checked(4)?;
    if u32_at(checksum, 0) != crc32fast::hash(bytes) {
        return None;
    }
    Entries::new(bytes)
}

/// Stores each entry under its key, or removes the key if it has no entry. `edits` is sorted by key.
pub fn apply(database: &Connection, mut edits: &[(Key, Option<Entry>)]) -> Result<()> {
    let mut at_or_before = database.prepare_cached(
        "SELECT number, cell, id FROM buckets WHERE (cell, id) <= (?, ?)
         ORDER BY cell DESC, id DESC LIMIT 1",
    )?;
    let mut after = database.prepare_cached(
        "SELECT cell, id FROM buckets WHERE (cell, id) > (?, ?) ORDER BY cell, id LIMIT 1",
    )?;
    while let Some(&(first, _)) = edits.first() {
        let found =
            at_or_before.query_row(first, |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))));
        let (number, start): (Option<i64>, Key) = found.optional()?.unwrap_or_default();
        let next: Option<Key> = after.query_row(first, |row| row.try_into()).optional()?;
        let count = edits.partition_point(|(key, _)| next.is_none_or(|next| *key < next));
        let (own, later) = edits.split_at(count.max(1));
        edits = later;

        let mut entries = BTreeMap::new();
        let mut old = None;
        if let Some(number) = number {
            entries = read(database, number)?.map(|entry| (key(&entry), entry)).collect();
            old = Some((number, Rect::around(entries.values().map(Entry::bounds))));
        }
        for (key, entry) in own {
            match entry {
                Some(entry) => entries.insert(*key, entry.clone()),
                None => entries.remove(key),
            };
        }
        write(database, old, start, &Vec::from_iter(entries))?;
    }
    Ok(())
}

/// Writes entries as one or more buckets. `old` is the number and bounds of the one they replace.
fn write(
    database: &Connection,
    old: Option<(i64, Rect)>,
    start: Key,
    entries: &[(Key, Entry)],
) -> Result<()> {
    let number = old.map(|(number, _)| number);
    let size: usize = entries.iter().map(|(_, entry)| entry.bytes().len()).sum();
    match entries {
        [] => {
            database.prepare_cached("DELETE FROM buckets WHERE number = ?")?.execute([number])?;
            database.prepare_cached("DELETE FROM boxes WHERE number = ?")?.execute([number])?;
        }
        [(first, _), .., (last, _)] if size > BUCKET_SIZE => {
            let middle = split_key(*first, *last);
            let (low, high) = entries.split_at(entries.partition_point(|(key, _)| *key < middle));
            write(database, old, start, low)?;
            write(database, None, middle, high)?;
        }
        _ => {
            let mut blob = vec![0; 4];
            for (_, entry) in entries {
                blob.extend_from_slice(entry.bytes());
            }
            let checksum = crc32fast::hash(&blob[4..]);
            blob[..4].copy_from_slice(&checksum.to_le_bytes());
            let mut put = database.prepare_cached(
                "INSERT INTO buckets VALUES (?, ?, ?, ?)
                 ON CONFLICT (number) DO UPDATE SET entries = excluded.entries",
            )?;
            put.execute(params![number, start.0, start.1, blob])?;
            let number = number.unwrap_or(database.last_insert_rowid());
            let bounds = Rect::around(entries.iter().map(|(_, entry)| entry.bounds()));
            if old != Some((number, bounds)) {
                let [min_x, min_y, max_x, max_y] = storable(bounds);
                let mut put = database
                    .prepare_cached("INSERT OR REPLACE INTO boxes VALUES (?, ?, ?, ?, ?)")?;
                put.execute(params![number, min_x, max_x, min_y, max_y])?;
            }
        }
    }
    Ok(())
}

/// Returns the key after `first` and up to `last` that ends in the most zero bits. Splitting there
/// halves a square of the Z curve, which keeps buckets compact.
fn split_key(first: Key, last: Key) -> Key {
    let round = |first: i64, last: i64| last & -1 << (first ^ last).cast_unsigned().ilog2().min(62);
    if first.0 == last.0 { (last.0, round(first.1, last.1)) } else { (round(first.0, last.0), 0) }
}
