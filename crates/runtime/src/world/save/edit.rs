//! Changing objects. An edit that fails changes nothing.

use super::change::Change;
use super::layer::Touched;
use super::{Error, Save, rows};
use crate::world::placement::check_number;
use crate::world::{Placement, RUNTIME_IDS, Result, Value};

impl Save<'_> {
    /// Makes an object, and returns its id: one of [`RUNTIME_IDS`] that no commit has had before.
    pub fn insert(&mut self, placement: Placement<'_>) -> Result<u64> {
        let (id, sprite) = (self.next_id, placement.sprite);
        if !RUNTIME_IDS.contains(&id) {
            return Err(Error::Damaged("its next id is out of range".into()).into());
        }
        let frame = match sprite {
            "" => None,
            _ => Some(
                self.frames
                    .get(sprite, &self.world)?
                    .ok_or_else(|| Error::NoSuchSprite(sprite.into()))?,
            ),
        };
        self.put(id, Change::making(placement, frame)?, None)?;
        self.next_id += 1;
        Ok(id)
    }

    /// Moves an object's position to a point.
    pub fn move_to(&mut self, id: u64, x: f64, y: f64) -> Result<()> {
        let position = [number("x", x)?, number("y", y)?];
        if self.recent.shift(id, position) {
            return Ok(());
        }
        self.edit(id, |change| Ok(Change { position: Some(position), ..change }))
    }

    /// Sets an object's rotation, in degrees clockwise on the screen.
    pub fn rotate_to(&mut self, id: u64, degrees: f64) -> Result<()> {
        let rotation = Some(number("rotation", degrees)?);
        self.edit(id, |change| Ok(Change { rotation, ..change }))
    }

    /// Sets one property of an object. The others stay as they are.
    pub fn set<'v>(&mut self, id: u64, name: &'v str, value: impl Into<Value<'v>>) -> Result<()> {
        self.set_all(id, [(name, Some(value.into()))])
    }

    /// Takes a property away from an object.
    pub fn unset(&mut self, id: u64, name: &str) -> Result<()> {
        self.set_all(id, [(name, None)])
    }

    /// Sets several properties, and takes away those without a value.
    pub fn set_all<'v>(
        &mut self,
        id: u64,
        properties: impl IntoIterator<Item = (&'v str, Option<Value<'v>>)>,
    ) -> Result<()> {
        self.edit(id, |mut change| change.set(properties.into_iter()).map(|()| change))
    }

    /// Removes an object.
    pub fn remove(&mut self, id: u64) -> Result<()> {
        self.edit(id, |_| Ok(Change { removed: true, ..Change::default() }))
    }

    fn edit(&mut self, id: u64, edit: impl FnOnce(Change) -> Result<Change>) -> Result<()> {
        let (change, slot) = match self.in_memory(id) {
            Some(touched) => (touched.change.clone(), touched.slot),
            None => {
                let stored = rows::get(&*self.readers.snapshot()?, id)?;
                (
                    stored.map(|stored| stored.change).unwrap_or_default(),
                    self.world.find(id)?.map(|built| built.slot),
                )
            }
        };
        if change.removed || (change.made.is_none() && slot.is_none()) {
            return Err(Error::NoSuchObject(id).into());
        }
        self.put(id, edit(change)?, slot)
    }

    fn put(&mut self, id: u64, change: Change, slot: Option<u32>) -> Result<()> {
        self.writer.as_ref().ok_or(Error::ReadOnly)?;
        let base = slot.map(|slot| self.world.built(slot as usize)).transpose()?;
        let now = change.resolve(id, base, self.world.y_axis())?;
        self.recent.put(id, Touched { change, slot, now });
        Ok(())
    }
}

/// Adding zero turns -0 into 0, as SQLite would.
fn number(key: &'static str, number: f64) -> Result<f64> {
    Ok(check_number(key, number).map(|()| number + 0.0)?)
}
