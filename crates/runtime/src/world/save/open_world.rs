//! One of the worlds that a save has open, with its changes that are in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::change_set::{ChangeSet, ChangedObject};
use super::changed_layer::ChangedLayer;
use super::keys::SectionId;
use super::slot_states::Run;
use super::sprites::Sprites;
use crate::world::{Rect, Result, World};

pub struct OpenWorld<'a> {
    pub world: Arc<World<'a>>,
    /// The same world, for a commit's thread.
    pub shared: Option<Arc<World<'static>>>,
    /// The file has no such section until something in this world is committed.
    pub section: SectionId,
    pub missing_sprites: Vec<String>,
    pub uncommitted: ChangeSet,
    /// The objects of the commit in flight.
    pub committing: Option<Arc<ChangeSet>>,
    /// The committed states of the slots near edited objects, by the number of their run.
    pub runs: FxHashMap<u32, Box<Run>>,
    /// The changed tile layers, by number, committed or not.
    pub layers: OnceLock<BTreeMap<usize, ChangedLayer>>,
    sprites: OnceLock<Arc<Sprites>>,
}

impl<'a> OpenWorld<'a> {
    pub fn new(world: Arc<World<'a>>, sprites: Option<Arc<Sprites>>) -> Self {
        Self {
            world,
            shared: None,
            section: SectionId(0),
            missing_sprites: Vec::new(),
            uncommitted: ChangeSet::default(),
            committing: None,
            runs: FxHashMap::default(),
            layers: OnceLock::new(),
            sprites: sprites.map(OnceLock::from).unwrap_or_default(),
        }
    }

    /// Without an index, the sprites are read from the world when first needed.
    pub fn sprites(&self) -> Result<&Arc<Sprites>> {
        if let Some(sprites) = self.sprites.get() {
            return Ok(sprites);
        }
        let sprites = Sprites::of_world(&self.world)?;
        Ok(self.sprites.get_or_init(|| sprites.into()))
    }

    /// Returns how many objects and chunks of cells have changed since the last commit began.
    pub fn uncommitted(&self) -> usize {
        let layers = self.layers.get().into_iter().flat_map(BTreeMap::values);
        self.uncommitted.len() + layers.map(|layer| layer.uncommitted.len()).sum::<usize>()
    }

    #[inline]
    pub fn in_memory(&self, id: u64) -> Option<&ChangedObject> {
        self.uncommitted.get(id).or_else(|| self.committing.as_ref()?.get(id))
    }

    pub fn query_memory(&self, area: Rect) -> impl Iterator<Item = &ChangedObject> {
        let committing = self.committing.iter().flat_map(move |changes| changes.query(area));
        let not_replaced = committing.filter(|object| self.uncommitted.get(object.id).is_none());
        self.uncommitted.query(area).chain(not_replaced)
    }
}
