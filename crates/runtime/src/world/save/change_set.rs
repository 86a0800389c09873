//! Changes that are not yet committed, indexed by id and by position.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::change::Change;
use super::entry::Entry;
use super::grid::Grid;
use crate::world::built::BuiltObject;
use crate::world::{Rect, Result, World, YAxis};

#[derive(Clone)]
pub struct ChangedObject {
    pub id: u64,
    /// The object's slot in the world file, unless it was inserted.
    pub slot: Option<u32>,
    pub change: Change,
    pub position: [f64; 2],
    /// The object's bounds relative to its position.
    local_bounds: Rect,
    /// The object with the change applied. It is made when a search first finds it.
    entry: OnceLock<Entry>,
}

impl ChangedObject {
    #[inline]
    pub fn new(
        id: u64,
        base: Option<BuiltObject<'_>>,
        change: Change,
        y_axis: YAxis,
    ) -> Result<Self> {
        let (position, local_bounds) = change.locate(base, y_axis)?;
        let slot = base.map(|built| built.slot);
        Ok(Self { id, slot, change, position, local_bounds, entry: OnceLock::new() })
    }

    /// Returns the number that a save stores the object under: its slot, or else its id.
    pub fn handle(&self) -> u64 {
        self.slot.map_or(self.id, u64::from)
    }

    pub fn base<'w>(&self, world: &'w World<'w>) -> Result<Option<BuiltObject<'w>>> {
        self.slot.map(|slot| world.built(slot as usize)).transpose()
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        if self.change.removed { Rect::EMPTY } else { self.local_bounds.moved_by(self.position) }
    }

    /// Returns the entry of an object that was not removed, and keeps it for the next search.
    #[inline]
    pub fn entry(&self, world: &World<'_>) -> Result<Entry> {
        if let Some(entry) = self.entry.get() {
            return Ok(entry.clone());
        }
        let entry = self.new_entry(world)?;
        Ok(self.entry.get_or_init(|| entry).clone())
    }

    pub fn new_entry(&self, world: &World<'_>) -> Result<Entry> {
        self.change.entry(self.id, self.base(world)?, self.bounds())
    }

    /// Returns a copy for the next commit to change.
    pub fn without_entry(&self) -> Self {
        Self { change: self.change.clone(), entry: OnceLock::new(), ..*self }
    }

    /// Gives access to the change, for an edit that leaves the object's bounds as they are.
    pub fn change_mut(&mut self) -> &mut Change {
        self.entry.take();
        &mut self.change
    }

    #[inline]
    pub fn move_to(&mut self, position: [f64; 2]) {
        self.position = position;
        self.change.position = Some(position);
        if let Some(entry) = self.entry.get_mut() {
            entry.relocate(self.local_bounds.moved_by(position), position);
        }
    }
}

#[derive(Default)]
pub struct ChangeSet {
    objects: Vec<ChangedObject>,
    indices: FxHashMap<u64, u32>,
    grid: Grid,
}

impl ChangeSet {
    /// Takes the changes, and reserves space for about as many new ones.
    pub fn take(&mut self) -> Self {
        let count = self.len().min(1 << 14);
        let mut next = Self::default();
        next.objects.reserve(count);
        next.indices.reserve(count);
        next.grid.reserve(count);
        std::mem::replace(self, next)
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<&ChangedObject> {
        Some(&self.objects[*self.indices.get(&id)? as usize])
    }

    pub fn iter(&self) -> impl Iterator<Item = &ChangedObject> {
        self.objects.iter()
    }

    pub fn put(&mut self, object: ChangedObject) {
        let next = self.objects.len() as u32;
        let index = *self.indices.entry(object.id).or_insert(next);
        self.grid.put(index, object.bounds());
        match self.objects.get_mut(index as usize) {
            Some(old) => *old = object,
            None => self.objects.push(object),
        }
    }

    /// Edits an object in place. Returns `None` if it is not in this set, or was removed.
    #[inline]
    pub fn edit<T>(&mut self, id: u64, edit: impl FnOnce(&mut ChangedObject) -> T) -> Option<T> {
        let index = *self.indices.get(&id)?;
        let object = &mut self.objects[index as usize];
        if object.change.removed {
            return None;
        }
        let outcome = edit(object);
        self.grid.put(index, object.bounds());
        Some(outcome)
    }

    pub fn query(&self, area: Rect) -> impl Iterator<Item = &ChangedObject> {
        let near = self.grid.near(area).map(|index| &self.objects[index as usize]);
        near.filter(move |object| !object.change.removed && object.bounds().intersects(&area))
    }
}
