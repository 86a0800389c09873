//! Which of the world file's objects a save has changed or removed: a bit for each slot.

use rusqlite::{Connection, OptionalExtension, params};

use crate::world::Result;

/// How many slots one row covers. They are neighbours in the world, so a search needs few rows.
const RUN: u32 = 4096;

type Bits = [u8; RUN as usize / 8];

/// A reader of the `hidden` table that caches the last row.
#[derive(Default)]
pub struct HiddenSlots(Option<(u32, Bits)>);

impl HiddenSlots {
    #[inline]
    pub fn contains(&mut self, database: &Connection, slot: u32) -> Result<bool> {
        let (_, bits) = match &mut self.0 {
            Some(last) if last.0 == slot / RUN => last,
            other => other.insert((slot / RUN, read(database, slot / RUN)?)),
        };
        Ok(bits[(slot % RUN / 8) as usize] >> (slot % 8) & 1 == 1)
    }
}

fn read(database: &Connection, run: u32) -> Result<Bits> {
    let mut select = database.prepare_cached("SELECT slots FROM hidden WHERE run = ?")?;
    Ok(select.query_row([run], |row| row.get(0)).optional()?.unwrap_or([0; _]))
}

pub fn hide(database: &Connection, mut slots: Vec<u32>) -> Result<()> {
    slots.sort_unstable();
    let mut put = database.prepare_cached("INSERT OR REPLACE INTO hidden VALUES (?, ?)")?;
    for slots in slots.chunk_by(|a, b| a / RUN == b / RUN) {
        let old = read(database, slots[0] / RUN)?;
        let mut bits = old;
        for slot in slots {
            bits[(slot % RUN / 8) as usize] |= 1 << (slot % 8);
        }
        if bits != old {
            put.execute(params![slots[0] / RUN, bits])?;
        }
    }
    Ok(())
}
