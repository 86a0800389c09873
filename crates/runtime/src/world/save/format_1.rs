//! Migrating a save of format 1, which had one world, and a row of SQL for each change.
//!
//! It knew objects only by id. So its changes become orphans without fingerprints, and the rebase
//! that follows finds them by id.

use std::sync::Arc;

use rusqlite::{Connection, Row};
use rustc_hash::FxHashMap;

use super::Error;
use super::catalog::{Catalog, Section};
use super::change::{Change, Fields, Head};
use super::encoding::{Output, check_range, malformed};
use super::entry::Entry;
use super::keys::{SectionId, Table};
use super::orphans::Orphan;
use super::properties::ChangedDetails;
use super::sprites::SpriteRecord;
use super::store::{Transaction, database};
use crate::world::format::u32_at;
use crate::world::{RUNTIME_IDS, Rect, Result, Shape};

const SECTION: SectionId = SectionId(0);
/// How many changes are written at a time.
const BATCH_SIZE: u64 = 1 << 15;
/// The `cell` of a change whose object was not in the world.
const ORPHAN: i64 = -1;

pub fn migrate(transaction: &mut Transaction<'_>) -> Result<()> {
    let old = transaction.database;
    database::check_pages(old)?;
    database::create_table(old)?;
    let (project, world, next_id): (String, String, i64) =
        old.query_row("SELECT project, world, next_id FROM save", [], |row| row.try_into())?;
    if !(RUNTIME_IDS.start..=RUNTIME_IDS.end).contains(&(next_id as u64)) {
        return Err(Error::damaged("its next id is out of range"));
    }
    transaction.root.next_id = next_id as u64;
    let section =
        Section { id: SECTION, world, base: [0; 32], is_complete: false, is_displaced: false };
    Catalog { project, sections: vec![section], ..Catalog::default() }.write(transaction);

    let mut frames = FxHashMap::default();
    let mut select = old.prepare("SELECT sprite, min_x, min_y, max_x, max_y FROM frames")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let name: String = row.get(0)?;
        let frame = Rect::new(number(row, 1)?, number(row, 2)?, number(row, 3)?, number(row, 4)?);
        SpriteRecord { is_shown: true, frame, picture: None }.write(transaction, SECTION, &name);
        frames.insert(name, frame);
    }
    drop(rows);
    copy_changes(transaction, &frames)?;
    let tables = ["save", "changes", "frames", "buckets", "boxes", "hidden"];
    Ok(old.execute_batch(&tables.map(|table| format!("DROP TABLE {table};")).concat())?)
}

/// The rows had no checksums, but the entries that were made from them did. They must agree.
fn copy_changes(transaction: &mut Transaction<'_>, frames: &FxHashMap<String, Rect>) -> Result<()> {
    let disagreement = || Error::damaged("its changes do not agree with their index");
    let mut entries = read_entries(transaction.database)?;
    let mut hidden_slots = count_hidden_slots(transaction.database)?;
    let mut select = transaction.database.prepare(
        "SELECT id, cell, removed, x, y, rotation, details, sprite, layer, shape, flip_x, flip_y, scale_x, scale_y
         FROM changes",
    )?;
    let mut rows = select.query([])?;
    let mut count = 0;
    while let Some(row) = rows.next()? {
        let id = row.get::<_, i64>(0)? as u64;
        let cell: Option<i64> = row.get(1)?;
        let change = read_change(row, id, frames)?;
        if cell != Some(ORPHAN) {
            let entry = entries.remove(&id);
            if entry.is_some() == change.removed
                || !entry.map_or(Ok(true), |entry| agrees(&change, &entry))?
            {
                return Err(disagreement());
            }
            hidden_slots -= i64::from(!RUNTIME_IDS.contains(&id));
        }
        if RUNTIME_IDS.contains(&id) {
            let mut out = Output::default();
            change.write(Head { position: change.position, reach: 0 }, &mut out);
            transaction.put(&SECTION.key(Table::Changes, id), &out.0);
        } else {
            Orphan { id, print: None, change }.write(transaction, SECTION, count);
        }
        count += 1;
        if count % BATCH_SIZE == 0 {
            transaction.flush()?;
        }
    }
    if entries.is_empty() && hidden_slots == 0 { transaction.flush() } else { Err(disagreement()) }
}

fn read_change(row: &Row<'_>, id: u64, frames: &FxHashMap<String, Rect>) -> Result<Change> {
    let optional = |column| row.get::<_, Option<f64>>(column)?.map(check_range).transpose();
    let details: Option<Vec<u8>> = row.get(6)?;
    let has_fields = details.is_some() || optional(5)?.is_some();
    let mut fields = Fields {
        rotation: optional(5)?,
        details: ChangedDetails::read(&details.unwrap_or_default())?,
        ..Fields::default()
    };
    if RUNTIME_IDS.contains(&id) {
        if let Some(sprite) = row.get::<_, Option<String>>(7)? {
            let frame = *frames.get(&sprite).ok_or_else(malformed)?;
            fields.sprite = Some((sprite, frame));
        }
        fields.layer = row.get(8)?;
        fields.shape =
            Some(*Shape::ALL.get(usize::from(row.get::<_, u8>(9)?)).ok_or_else(malformed)?);
        fields.flip = Some([row.get(10)?, row.get(11)?]);
        fields.scale = Some([number(row, 12)?, number(row, 13)?]);
    }
    Ok(Change {
        removed: row.get(2)?,
        position: optional(3)?.zip(optional(4)?).map(Into::into),
        fields: (has_fields || fields.shape.is_some()).then(|| fields.into()),
    })
}

fn number(row: &Row<'_>, column: usize) -> Result<f64> {
    check_range(row.get(column)?)
}

/// Returns true if applying a change to its own entry would leave that as it is.
fn agrees(change: &Change, entry: &Entry) -> Result<bool> {
    let pose = entry.pose();
    let mut agrees = change.position.is_none_or(|position| position == pose.position);
    if let Some(fields) = &change.fields {
        let details = entry.details().map_err(|_| malformed())?;
        agrees &= fields.rotation.is_none_or(|degrees| degrees == pose.rotation)
            && fields.details.apply(fields.shape.is_none().then(|| details.clone())) == details;
        if let Some(shape) = fields.shape {
            agrees &= (shape, fields.scale, fields.flip)
                == (entry.shape(), Some(pose.scale), Some(entry.flip()))
                && (change.sprite(), fields.layer.as_deref()) == (entry.sprite(), entry.layer());
        }
    }
    Ok(agrees)
}

fn read_entries(old: &Connection) -> Result<FxHashMap<u64, Entry>> {
    let damaged = || Error::damaged("some of its records do not match their checksum");
    let mut entries = FxHashMap::default();
    let mut select = old.prepare("SELECT entries FROM buckets")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let bucket: Arc<[u8]> = row.get::<_, Vec<u8>>(0)?.into();
        if bucket.len() < 4 || u32_at(&bucket, 0) != crc32fast::hash(&bucket[4..]) {
            return Err(damaged());
        }
        let mut at = 4;
        while let Some(length) = bucket[at..].first_chunk() {
            let bytes = bucket[at..].get(..u32::from_le_bytes(*length) as usize);
            let length = bytes.filter(|bytes| Entry::is_whole(bytes)).ok_or_else(damaged)?.len();
            let entry = Entry::shared(bucket.clone(), at);
            entries.insert(entry.id(), entry);
            at += length;
        }
    }
    Ok(entries)
}

/// Each built object that had a change had one bit set.
fn count_hidden_slots(old: &Connection) -> Result<i64> {
    let mut count = 0;
    for bits in
        old.prepare("SELECT slots FROM hidden")?.query_map([], |row| row.get::<_, Vec<u8>>(0))?
    {
        count += bits?.iter().map(|byte| i64::from(byte.count_ones())).sum::<i64>();
    }
    Ok(count)
}
