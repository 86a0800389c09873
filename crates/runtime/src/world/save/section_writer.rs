//! Writing one world's changes, with the records that find them in space and after a patch.

use std::collections::BTreeMap;

use super::catalog::Section;
use super::change::Head;
use super::change_set::ChangedObject;
use super::changed_layer::StoredLayer;
use super::encoding::{Input, Output};
use super::keys::Table;
use super::matching::{Describer, LevelList, MAX_COMPLETE, MAX_NUDGE, Neighbours};
use super::slot_states::{self, SlotState};
use super::sprites::{self, Sprites};
use super::store::{Transaction, Tree};
use crate::world::{GIVEN_IDS, Result, World};

pub struct SectionWriter<'a> {
    pub section: &'a mut Section,
    pub world: &'a World<'a>,
    pub sprites: &'a Sprites,
    /// Whether the section may already have changes to the objects that are written.
    pub may_replace: bool,
}

impl SectionWriter<'_> {
    /// `objects` are sorted by their handles.
    pub fn write(
        &mut self,
        transaction: &mut Transaction<'_>,
        objects: &[&ChangedObject],
        layers: &[(u32, StoredLayer)],
    ) -> Result<()> {
        let section = self.section.id;
        self.write_levels(transaction)?;
        // The slots whose objects get fingerprints.
        let mut remembered = Vec::new();
        if !self.section.is_complete && self.world.len() <= MAX_COMPLETE {
            self.section.is_complete = true;
            remembered.extend(0..self.world.len() as u32);
        }
        let mut neighbours = Neighbours::new(self.world);
        let mut states = Vec::new();
        let mut out = Output::default();
        let mut named = BTreeMap::new();
        for &object in objects {
            let ChangedObject { id, slot, change, .. } = object;
            let key = section.key(Table::Changes, object.handle());
            let mut old = None;
            if self.may_replace {
                old = transaction.get(&key, |record| Head::read(&mut Input(record)))?;
            }
            let mut reach = old.map_or(MAX_NUDGE, |old| old.reach);
            if let Some(built) = object.base(self.world)?
                && old.is_none()
                && !self.section.is_complete
            {
                remembered.push(built.slot);
                if !GIVEN_IDS.contains(id) {
                    reach = neighbours.find(&built, &mut remembered)?;
                }
            }
            let position = Some(object.position).filter(|_| !change.removed);
            if let Some(old_position) = old.and_then(|old| old.position) {
                transaction.delete(&section.entry(old_position, object.handle()));
            }
            if let Some(position) = position {
                let entry = object.new_entry(self.world)?;
                transaction.put(&section.entry(position, object.handle()), entry.bytes());
            }
            if change.removed && slot.is_none() {
                transaction.delete(&key);
                continue;
            }
            out.0.clear();
            change.write(Head { position, reach }, &mut out);
            transaction.put(&key, &out.0);
            if let Some(slot) = slot {
                let is_only_moved = !change.removed && change.fields.is_none();
                states.push((
                    *slot,
                    if is_only_moved { SlotState::Moved } else { SlotState::Changed },
                ));
            }
            if let Some(sprite) = change.sprite() {
                named.insert(sprite, true);
            }
        }
        slot_states::write(transaction, section, &states)?;
        for (number, layer) in layers {
            layer.write(transaction, section, *number);
            for sprite in layer.palette.iter().filter_map(|content| content.sprite.as_deref()) {
                named.insert(sprite, true);
            }
        }
        for sprite in self.write_fingerprints(transaction, remembered)? {
            named.entry(sprite).or_insert(false);
        }
        sprites::remember(transaction, section, self.sprites, named)?;
        transaction.flush()
    }

    fn write_levels(&self, transaction: &mut Transaction<'_>) -> Result<()> {
        let key = self.section.id.table(Table::Levels);
        if !self.world.levels()?.is_empty() && transaction.get(&key, |_| Ok(()))?.is_none() {
            let mut out = Output::default();
            LevelList::of(self.world)?.write(&mut out);
            transaction.put(&key, &out.0);
        }
        Ok(())
    }

    /// Returns the sprites that they name.
    fn write_fingerprints(
        &self,
        transaction: &mut Transaction<'_>,
        mut slots: Vec<u32>,
    ) -> Result<Vec<&str>> {
        slots.sort_unstable();
        slots.dedup();
        let mut describer = Describer::new(self.world)?;
        let mut out = Output::default();
        let mut sprites = BTreeMap::new();
        for slot in slots {
            let built = self.world.built(slot as usize)?;
            out.0.clear();
            describer.describe(&built)?.write(&mut out);
            transaction.put(&self.section.id.key(Table::Fingerprints, slot.into()), &out.0);
            sprites.insert(built.kind().sprite, built.sprite());
        }
        Ok(sprites.into_values().flatten().collect())
    }
}
