//! Changing objects. An edit that fails changes nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::change::{Change, Fields};
use super::change_set::ChangedObject;
use super::keys::Table;
use super::slot_states::{RUN_LENGTH, Run, SlotState};
use super::store::Tree;
use super::{Error, Save};
use crate::world::placement::check_number;
use crate::world::{Placement, RUNTIME_IDS, Rect, Result, Value, World};

impl<'a> Save<'a> {
    /// Inserts an object, and returns its id: one of [`RUNTIME_IDS`] that no commit has used before.
    pub fn insert(&mut self, placement: Placement<'_>) -> Result<u64> {
        self.check_writable()?;
        let id = self.next_id;
        if !RUNTIME_IDS.contains(&id) {
            return Err(Error::damaged("its next id is out of range"));
        }
        self.insert_as(id, placement)?;
        self.next_id += 1;
        Ok(id)
    }

    fn insert_as(&mut self, id: u64, placement: Placement<'_>) -> Result<()> {
        let mut frame = None;
        if !placement.sprite.is_empty() {
            frame = Some(self.frame(placement.sprite)?);
        }
        let change = Change::insertion(placement, frame)?;
        let object = ChangedObject::new(id, None, change, self.world().y_axis())?;
        self.current_mut().uncommitted.put(object);
        Ok(())
    }

    /// Sets an object's position.
    pub fn move_to(&mut self, id: u64, x: f64, y: f64) -> Result<()> {
        let position = [number("x", x)?, number("y", y)?];
        if self.current_mut().uncommitted.edit(id, |object| object.move_to(position)).is_none() {
            let mut object = self.load(id, true)?;
            object.move_to(position);
            self.current_mut().uncommitted.put(object);
        }
        Ok(())
    }

    /// Sets an object's rotation, in degrees clockwise on the screen.
    pub fn rotate_to(&mut self, id: u64, degrees: f64) -> Result<()> {
        let rotation = number("rotation", degrees)?;
        self.edit_fields(id, |fields| fields.rotation = Some(rotation))
    }

    /// Sets an object's scale along x and y. For a rectangle or an ellipse without a sprite, that is its size.
    pub fn scale_to(&mut self, id: u64, x: f64, y: f64) -> Result<()> {
        let scale = [number("scale_x", x)?, number("scale_y", y)?];
        self.edit_fields(id, |fields| fields.scale = Some(scale))
    }

    /// Sets whether an object's sprite is mirrored within its frame, horizontally and vertically.
    pub fn set_flip(&mut self, id: u64, x: bool, y: bool) -> Result<()> {
        self.edit_fields(id, |fields| fields.flip = Some([x, y]))
    }

    /// Sets an object's layer. An empty name means none.
    pub fn set_layer(&mut self, id: u64, layer: &str) -> Result<()> {
        self.edit_fields(id, |fields| fields.layer = Some(layer.to_owned()))
    }

    /// Replaces an object's sprite or animation. The new one has its pivot at the same position.
    pub fn set_sprite(&mut self, id: u64, sprite: &str) -> Result<()> {
        let frame = self.frame(sprite)?;
        let object = self.load(id, false)?;
        let built = object.base(self.world())?;
        if built.map_or(object.change.sprite(), |built| built.sprite()).is_none() {
            let message = format!("object {id} is a shape, which cannot have a sprite");
            return Err(Error::invalid(message, "insert an object with the sprite instead"));
        }
        drop(object);
        self.edit_fields(id, |fields| fields.sprite = Some((sprite.to_owned(), frame)))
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
        let mut properties = BTreeMap::from_iter(properties);
        let mut set = |object: &mut ChangedObject| {
            let is_built = object.slot.is_some();
            object.change_mut().fields_mut().details.set(std::mem::take(&mut properties), is_built)
        };
        if let Some(outcome) = self.current_mut().uncommitted.edit(id, &mut set) {
            return outcome;
        }
        let mut object = self.load(id, false)?;
        set(&mut object)?;
        self.current_mut().uncommitted.put(object);
        Ok(())
    }

    /// Removes an object.
    pub fn remove(&mut self, id: u64) -> Result<()> {
        let mut object = self.load(id, true)?;
        *object.change_mut() = Change::REMOVAL;
        self.current_mut().uncommitted.put(object);
        Ok(())
    }

    /// Moves an object to a position in another world, and returns its id there. The current world
    /// stays the same.
    ///
    /// An inserted object keeps its id. A built one is removed, and a copy is inserted.
    pub fn transfer(
        &mut self,
        id: u64,
        to: impl Into<Arc<World<'a>>>,
        x: f64,
        y: f64,
    ) -> Result<u64> {
        let entry = self.load(id, false)?.new_entry(self.world())?;
        let from = self.current;
        let to = self.open_world(to.into())?;
        if to == from {
            return self.move_to(id, x, y).map(|()| id);
        }
        let pose = entry.pose();
        let mut placement = Placement {
            sprite: entry.sprite().unwrap_or_default(),
            layer: entry.layer().unwrap_or_default(),
            shape: Some(entry.shape()),
            flip: entry.flip(),
            details: entry.details()?,
            ..Placement::sprite("", x, y)
                .rotation(pose.rotation)
                .scale(pose.scale[0], pose.scale[1])
        };
        if entry.sprite().is_none() && entry.shape().default_frame().size() != [0.0; 2] {
            placement = placement.size(1.0, 1.0);
        }
        if self.worlds[from].world.y_axis() != self.worlds[to].world.y_axis() {
            for [_, y] in &mut placement.details.points {
                *y = 0.0 - *y;
            }
        }
        self.current = to;
        let inserted = match RUNTIME_IDS.contains(&id) {
            true => self.insert_as(id, placement).map(|()| id),
            false => self.insert(placement),
        };
        self.current = from;
        let new_id = inserted?;
        self.remove(id).map(|()| new_id)
    }

    fn frame(&self, sprite: &str) -> Result<Rect> {
        let info = self.current().sprites()?.get(sprite);
        Ok(info.ok_or_else(|| Error::NoSuchSprite(sprite.into()))?.frame)
    }

    fn edit_fields(&mut self, id: u64, edit: impl FnOnce(&mut Fields)) -> Result<()> {
        let mut object = self.load(id, false)?;
        let open = self.current_mut();
        let base = object.base(&open.world)?;
        // Reading its points is all that can fail below, so that is tried before anything changes.
        if let Some(built) = base.filter(|built| built.shape().has_points()) {
            built.details()?;
        }
        // The object in memory lets go of its fields, so that they are changed and not copied.
        open.uncommitted.edit(id, |old| old.change_mut().fields = None);
        edit(object.change_mut().fields_mut());
        open.uncommitted.put(ChangedObject::new(id, base, object.change, open.world.y_axis())?);
        Ok(())
    }

    /// Returns a copy of an object to edit. If the edit `replaces_position`, an object that has
    /// only been moved is not read from the save.
    fn load(&mut self, id: u64, replaces_position: bool) -> Result<ChangedObject> {
        self.check_writable()?;
        let no_such_object = || Error::NoSuchObject(id).into();
        if let Some(object) = self.current().in_memory(id) {
            return if object.change.removed {
                Err(no_such_object())
            } else {
                Ok(object.without_entry())
            };
        }
        let mut slot = None;
        let mut change = Change::default();
        let mut is_stored = true;
        if !RUNTIME_IDS.contains(&id) {
            let found = self.world().find(id)?.ok_or_else(no_such_object)?.slot;
            let state = self.committed_state(found)?;
            is_stored =
                state == SlotState::Changed || state == SlotState::Moved && !replaces_position;
            slot = Some(found);
        }
        if is_stored {
            let (snapshot, section) = self.snapshot()?;
            let stored = snapshot
                .get(&section.key(Table::Changes, slot.map_or(id, u64::from)), Change::read)?;
            (change, _) =
                stored.filter(|(change, _)| !change.removed).ok_or_else(no_such_object)?;
        }
        let world = self.world();
        let base = slot.map(|slot| world.built(slot as usize)).transpose()?;
        ChangedObject::new(id, base, change, world.y_axis())
    }

    fn committed_state(&mut self, slot: u32) -> Result<SlotState> {
        if let Some(run) = self.current().runs.get(&(slot / RUN_LENGTH)) {
            return Ok(run.get(slot));
        }
        let run = {
            let (snapshot, section) = self.snapshot()?;
            Run::read(&snapshot, section, slot)?
        };
        let state = run.get(slot);
        self.current_mut().runs.insert(slot / RUN_LENGTH, run.into());
        Ok(state)
    }
}

fn number(key: &'static str, number: f64) -> Result<f64> {
    check_number(key, number)?;
    // Adding zero turns -0 into 0, as a build does.
    Ok(number + 0.0)
}
