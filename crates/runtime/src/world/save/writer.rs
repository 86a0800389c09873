//! The two things that write to a save, each in one transaction: a commit, and fitting it to a patch.

use std::collections::BTreeMap;

use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, Transaction, params};

use super::entry::Entries;
use super::layer::{Layer, Touched};
use super::rows::{ORPHAN, Stored};
use super::{Error, buckets, hidden, rows};
use crate::world::{Rect, Result, World};

pub struct Writer {
    pub database: Connection,
    /// How many times the save had been written when this last saw it.
    pub revision: i64,
}

impl Writer {
    fn write(&mut self, work: impl FnOnce(&Transaction<'_>) -> Result<()>) -> Result<()> {
        let transaction = self.database.transaction_with_behavior(Immediate)?;
        // The lock should rule this out, but someone may have deleted it.
        let claim = "UPDATE save SET revision = revision + 1 WHERE revision = ?";
        if transaction.prepare_cached(claim)?.execute([self.revision])? != 1 {
            return Err(Error::ChangedElsewhere.into());
        }
        work(&transaction)?;
        transaction.commit()?;
        self.revision += 1;
        Ok(())
    }

    pub fn commit(&mut self, layer: &Layer, next_id: u64) -> Result<()> {
        let mut touched: Vec<_> = layer.iter().collect();
        touched.sort_unstable_by_key(|(id, _)| *id);
        self.write(|database| {
            let (mut edits, mut frames) = (Vec::new(), BTreeMap::new());
            for &(id, Touched { change, now, .. }) in &touched {
                let cell = now.as_ref().map(|now| buckets::cell(&now.entry.bounds()));
                let old = rows::put(database, id, change, cell)?.filter(|old| Some(*old) != cell);
                edits.extend(old.map(|old| ((old, id as i64), None)));
                edits
                    .extend(cell.map(|cell| ((cell, id as i64), now.clone().map(|now| now.entry))));
                frames.extend(
                    change.made.as_ref().and_then(|made| Some((&made.sprite, made.frame?))),
                );
            }
            edits.sort_unstable_by_key(|(key, _)| *key);
            buckets::apply(database, &edits)?;
            hidden::hide(
                database,
                touched.iter().filter_map(|(_, touched)| touched.slot).collect(),
            )?;
            frames
                .into_iter()
                .try_for_each(|(sprite, frame)| rows::put_frame(database, sprite, frame))?;
            database.execute("UPDATE save SET next_id = ?", [next_id as i64])?;
            Ok(())
        })
    }

    /// Applies every change to another build of the world, with the `frames` that differ in it.
    pub fn fit(&mut self, world: &World<'_>, frames: &[(String, Rect)]) -> Result<()> {
        self.write(|database| {
            database.execute("UPDATE save SET base = ?", [world.hash()])?;
            frames
                .iter()
                .try_for_each(|(sprite, frame)| rows::put_frame(database, sprite, *frame))?;
            database.execute_batch(
                "DELETE FROM buckets; DELETE FROM boxes; DELETE FROM hidden;
                 CREATE TEMP TABLE resolved (cell INTEGER, id INTEGER, entry BLOB)",
            )?;
            let mut next = 0;
            while let page @ [.., last] = &rows::page(database, next)?[..] {
                resolve(database, world, page)?;
                next = last.id + 1;
            }
            fill_buckets(database)?;
            Ok(database.execute_batch("DROP TABLE resolved")?)
        })
    }
}

fn resolve(database: &Connection, world: &World<'_>, page: &[Stored]) -> Result<()> {
    let mut keep = database.prepare("INSERT INTO resolved VALUES (?, ?, ?)")?;
    let mut update = database.prepare("UPDATE changes SET cell = ? WHERE id = ?")?;
    let mut slots = Vec::new();
    for &Stored { id, cell: old, ref change } in page {
        let base = if change.made.is_some() { None } else { world.find(id)? };
        slots.extend(base.map(|built| built.slot));
        let mut cell = (change.made.is_none() && base.is_none()).then_some(ORPHAN);
        if let Some(now) = change.resolve(id, base, world.y_axis())? {
            cell = Some(buckets::cell(&now.entry.bounds()));
            keep.execute(params![cell, id as i64, now.entry.bytes()])?;
        }
        if cell != old {
            update.execute(params![cell, id as i64])?;
        }
    }
    hidden::hide(database, slots)
}

/// SQLite sorts on disk, so each bucket is written about once and little is in memory.
fn fill_buckets(database: &Connection) -> Result<()> {
    const BATCH_BYTES: usize = 1 << 20;
    let mut select = database.prepare("SELECT entry FROM resolved ORDER BY cell, id")?;
    let mut sorted = select.query_map([], |row| row.get::<_, Vec<u8>>(0))?.peekable();
    while sorted.peek().is_some() {
        let mut bytes = Vec::new();
        while let Some(entry) = sorted.next_if(|_| bytes.len() < BATCH_BYTES) {
            bytes.extend(entry?);
        }
        let entries =
            Entries::new(&bytes).ok_or(Error::Damaged("an object is not whole".into()))?;
        buckets::apply(
            database,
            &Vec::from_iter(entries.map(|entry| (buckets::key(&entry), Some(entry)))),
        )?;
    }
    Ok(())
}
