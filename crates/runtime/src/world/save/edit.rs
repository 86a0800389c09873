//! Changing objects. An edit that fails changes nothing.

use super::change::Change;
use super::change_set::ChangedObject;
use super::{Error, Save, rows};
use crate::world::placement::check_number;
use crate::world::{Placement, RUNTIME_IDS, Result, Value};

impl Save<'_> {
    /// Inserts an object, and returns its id: one of [`RUNTIME_IDS`] that no commit has used before.
    pub fn insert(&mut self, placement: Placement<'_>) -> Result<u64> {
        let id = self.next_id;
        if !RUNTIME_IDS.contains(&id) {
            return Err(Error::Damaged("its next id is out of range".into()).into());
        }
        let mut frame = None;
        if !placement.sprite.is_empty() {
            frame = self.frames.get(placement.sprite, &self.world)?;
            if frame.is_none() {
                return Err(Error::NoSuchSprite(placement.sprite.into()).into());
            }
        }
        self.put(id, Change::insertion(placement, frame)?, None)?;
        self.next_id += 1;
        Ok(id)
    }

    /// Sets an object's position.
    pub fn move_to(&mut self, id: u64, x: f64, y: f64) -> Result<()> {
        let position = [number("x", x)?, number("y", y)?];
        if self.uncommitted.move_to(id, position) {
            return Ok(());
        }
        self.edit(id, |change| Ok(Change { position: Some(position), ..change }))
    }

    /// Sets an object's rotation, in degrees clockwise on the screen.
    pub fn rotate_to(&mut self, id: u64, degrees: f64) -> Result<()> {
        let rotation = Some(number("rotation", degrees)?);
        self.edit(id, |change| Ok(Change { rotation, ..change }))
    }

    /// Sets one property of an object. Its other properties are unchanged.
    pub fn set<'v>(&mut self, id: u64, name: &'v str, value: impl Into<Value<'v>>) -> Result<()> {
        self.set_all(id, [(name, Some(value.into()))])
    }

    /// Removes a property from an object.
    pub fn unset(&mut self, id: u64, name: &str) -> Result<()> {
        self.set_all(id, [(name, None)])
    }

    /// Sets several properties of an object, and removes those whose value is `None`.
    pub fn set_all<'v>(
        &mut self,
        id: u64,
        properties: impl IntoIterator<Item = (&'v str, Option<Value<'v>>)>,
    ) -> Result<()> {
        self.edit(id, |mut change| {
            change.set(properties.into_iter())?;
            Ok(change)
        })
    }

    /// Removes an object.
    pub fn remove(&mut self, id: u64) -> Result<()> {
        self.edit(id, |_| Ok(Change { removed: true, ..Change::default() }))
    }

    fn edit(&mut self, id: u64, edit: impl FnOnce(Change) -> Result<Change>) -> Result<()> {
        let (change, slot) = match self.in_memory(id) {
            Some(changed) => (changed.change.clone(), changed.slot),
            None => {
                let stored = rows::get(&*self.readers.snapshot()?, id)?;
                let change = stored.map(|stored| stored.change).unwrap_or_default();
                let slot = self.world.find(id)?.map(|built| built.slot);
                (change, slot)
            }
        };
        if change.removed || (change.insertion.is_none() && slot.is_none()) {
            return Err(Error::NoSuchObject(id).into());
        }
        self.put(id, edit(change)?, slot)
    }

    fn put(&mut self, id: u64, change: Change, slot: Option<u32>) -> Result<()> {
        if self.writer.is_none() {
            return Err(Error::ReadOnly.into());
        }
        let base = slot.map(|slot| self.world.built(slot as usize)).transpose()?;
        let resolved = change.resolve(id, base, self.world.y_axis())?;
        self.uncommitted.put(id, ChangedObject { change, slot, resolved });
        Ok(())
    }
}

fn number(key: &'static str, number: f64) -> Result<f64> {
    check_number(key, number)?;
    // Adding zero turns -0 into 0, as SQLite would.
    Ok(number + 0.0)
}
