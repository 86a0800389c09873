//! Committed objects, stored beside their neighbours, so that a region takes few reads.
//!
//! Entries are ordered along a Z curve. A bucket holds one stretch of it, and an R*Tree holds the
//! buckets' boxes.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};

use super::Error;
use super::entry::{Entries, Entry};
use crate::world::format::u32_at;
use crate::world::{Rect, Result};

/// A bucket with more bytes than this is split.
const BUCKET_SIZE: usize = 8000;

/// A cell and an id.
pub type Key = (i64, i64);

/// Where a box lies on the curve. Cells repeat every 2³³ units, which costs only a little speed.
pub fn cell(bounds: &Rect) -> i64 {
    let [x, y] = bounds.centre().map(|at| (at / 4.0).floor() as i64);
    (0..31)
        .fold(0, |cell, bit| cell | (x >> bit & 1) << (2 * bit) | (y >> bit & 1) << (2 * bit + 1))
}

pub fn key(entry: &Entry) -> Key {
    (cell(&entry.bounds()), entry.id() as i64)
}

/// The R*Tree rounds outward to `f32`, but not at the ends of that type's range.
fn storable(rect: Rect) -> [f64; 4] {
    rect.grown(1e-30).edges().map(|edge| edge.clamp(-1e38, 1e38))
}

/// The buckets that may have something in an area, each with a box around what it has.
pub fn meeting(database: &Connection, area: Rect) -> Result<Vec<(i64, Rect)>> {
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
    let entries = select.query_row([number], |row| {
        let blob = row.get_ref(0)?.as_blob().ok().and_then(|blob| blob.split_at_checked(4));
        let sound = blob.filter(|(checksum, bytes)| u32_at(checksum, 0) == crc32fast::hash(bytes));
        Ok(sound.and_then(|(_, bytes)| Entries::new(bytes)))
    });
    Ok(entries
        .optional()?
        .flatten()
        .ok_or(Error::Damaged("a bucket of objects is not whole".into()))?)
}

/// Puts entries under their keys, and takes away those of the keys without one. Keys are sorted.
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

        let old = number.map(|number| read(database, number)).transpose()?.unwrap_or_default();
        let mut entries: BTreeMap<_, _> = old.map(|entry| (key(&entry), entry)).collect();
        let old = number.map(|number| (number, Rect::around(entries.values().map(Entry::bounds))));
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

/// Writes entries as one bucket or more. `old` is the number and the box of the one that they replace.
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
            let middle = roundest_after(*first, *last);
            let (low, high) = entries.split_at(entries.partition_point(|(key, _)| *key < middle));
            write(database, old, start, low)?;
            write(database, None, middle, high)?;
        }
        _ => {
            let mut blob = vec![0; 4];
            entries.iter().for_each(|(_, entry)| blob.extend_from_slice(entry.bytes()));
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

/// The key after `first` and up to `last` that ends in the most zero bits. A cut there halves a square.
fn roundest_after(first: Key, last: Key) -> Key {
    let round = |first: i64, last: i64| last & -1 << (first ^ last).cast_unsigned().ilog2().min(62);
    if first.0 == last.0 { (last.0, round(first.1, last.1)) } else { (round(first.0, last.0), 0) }
}
