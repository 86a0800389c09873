//! What a save has done to each of the world file's objects, in two bits for each slot.

use super::encoding::malformed;
use super::keys::{SectionId, Table};
use super::store::{Transaction, Tree};
use crate::world::Result;

/// How many slots one record covers. They are neighbours in the world, so a search needs few records.
pub const RUN_LENGTH: u32 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum SlotState {
    AsBuilt,
    /// Only its position has changed, so it can be moved again without reading its change.
    Moved,
    Changed,
}

#[derive(Clone, PartialEq)]
pub struct Run([u8; RUN_LENGTH as usize / 4]);

impl Run {
    /// Reads the run that has this slot.
    pub fn read(tree: &impl Tree, section: SectionId, slot: u32) -> Result<Self> {
        let key = section.key(Table::SlotStates, (slot / RUN_LENGTH).into());
        let bits = tree.get(&key, |record| record.try_into().map_err(|_| malformed()))?;
        Ok(Self(bits.unwrap_or([0; _])))
    }

    #[inline]
    pub fn get(&self, slot: u32) -> SlotState {
        match self.0[(slot % RUN_LENGTH / 4) as usize] >> (slot % 4 * 2) & 3 {
            0 => SlotState::AsBuilt,
            1 => SlotState::Moved,
            _ => SlotState::Changed,
        }
    }

    fn set(&mut self, slot: u32, state: SlotState) {
        let byte = &mut self.0[(slot % RUN_LENGTH / 4) as usize];
        let shift = slot % 4 * 2;
        *byte = *byte & !(3 << shift) | (state as u8) << shift;
    }
}

/// `states` is sorted by slot.
pub fn write(
    transaction: &mut Transaction<'_>,
    section: SectionId,
    states: &[(u32, SlotState)],
) -> Result<()> {
    for states in states.chunk_by(|a, b| a.0 / RUN_LENGTH == b.0 / RUN_LENGTH) {
        let (first_slot, _) = states[0];
        let old = Run::read(transaction, section, first_slot)?;
        let mut run = old.clone();
        for &(slot, state) in states {
            run.set(slot, state);
        }
        if run != old {
            let key = section.key(Table::SlotStates, (first_slot / RUN_LENGTH).into());
            transaction.put(&key, &run.0);
        }
    }
    Ok(())
}
