//! The two operations that write to a save, each in one transaction: a commit and a rebase.

use std::collections::BTreeMap;

use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, Transaction, params};

use super::change_set::{ChangeSet, ChangedObject};
use super::entry::Entries;
use super::rows::{ChangeRow, ORPHAN};
use super::{Error, buckets, hidden, rows};
use crate::world::{Rect, Result, World};

pub struct Writer {
    pub database: Connection,
    /// How many times the save had been written when this connection last saw it.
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

    pub fn commit(&mut self, changes: &ChangeSet, next_id: u64) -> Result<()> {
        let mut changed: Vec<_> = changes.iter().collect();
        changed.sort_unstable_by_key(|(id, _)| *id);
        self.write(|database| {
            let mut edits = Vec::new();
            let mut frames = BTreeMap::new();
            let mut slots = Vec::new();
            for &(id, ChangedObject { change, slot, resolved }) in &changed {
                let entry = resolved.as_ref().map(|resolved| &resolved.entry);
                let code = entry.map(|entry| buckets::morton_code(&entry.bounds()));
                if let Some(old_code) = rows::put(database, id, change, code)?
                    && Some(old_code) != code
                {
                    edits.push(((old_code, id as i64), None));
                }
                if let Some(code) = code {
                    edits.push(((code, id as i64), entry.cloned()));
                }
                if let Some(insertion) = &change.insertion
                    && let Some(frame) = insertion.frame
                {
                    frames.insert(&insertion.sprite, frame);
                }
                if let Some(slot) = slot {
                    slots.push(*slot);
                }
            }
            edits.sort_unstable_by_key(|(key, _)| *key);
            buckets::apply(database, &edits)?;
            hidden::hide(database, slots)?;
            for (sprite, frame) in frames {
                rows::put_frame(database, sprite, frame)?;
            }
            database.execute("UPDATE save SET next_id = ?", [next_id as i64])?;
            Ok(())
        })
    }

    /// Applies every change to a new build of the world. `frames` are the sprites that changed size.
    pub fn rebase(&mut self, world: &World<'_>, frames: &[(String, Rect)]) -> Result<()> {
        self.write(|database| {
            database.execute("UPDATE save SET base = ?", [world.hash()])?;
            for (sprite, frame) in frames {
                rows::put_frame(database, sprite, *frame)?;
            }
            database.execute_batch(
                "DELETE FROM buckets; DELETE FROM boxes; DELETE FROM hidden;
                 CREATE TEMP TABLE resolved (cell INTEGER, id INTEGER, entry BLOB)",
            )?;
            let mut next = 0;
            while let batch @ [.., last] = &rows::batch(database, next)?[..] {
                resolve(database, world, batch)?;
                next = last.id + 1;
            }
            fill_buckets(database)?;
            Ok(database.execute_batch("DROP TABLE resolved")?)
        })
    }
}

fn resolve(database: &Connection, world: &World<'_>, batch: &[ChangeRow]) -> Result<()> {
    let mut keep = database.prepare("INSERT INTO resolved VALUES (?, ?, ?)")?;
    let mut update = database.prepare("UPDATE changes SET cell = ? WHERE id = ?")?;
    let mut slots = Vec::new();
    for &ChangeRow { id, morton_code: old_code, ref change } in batch {
        let mut base = None;
        let mut code = None;
        if change.insertion.is_none() {
            base = world.find(id)?;
            match base {
                Some(built) => slots.push(built.slot),
                None => code = Some(ORPHAN),
            }
        }
        if let Some(resolved) = change.resolve(id, base, world.y_axis())? {
            code = Some(buckets::morton_code(&resolved.entry.bounds()));
            keep.execute(params![code, id as i64, resolved.entry.bytes()])?;
        }
        if code != old_code {
            update.execute(params![code, id as i64])?;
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
        while bytes.len() < BATCH_BYTES
            && let Some(entry) = sorted.next()
        {
            bytes.extend(entry?);
        }
        let entries =
            Entries::new(&bytes).ok_or(Error::Damaged("an object is not whole".into()))?;
        let edits: Vec<_> = entries.map(|entry| (buckets::key(&entry), Some(entry))).collect();
        buckets::apply(database, &edits)?;
    }
    Ok(())
}
