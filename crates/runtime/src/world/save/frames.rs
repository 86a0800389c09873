//! The sprites that a game may give to the objects that it inserts.

use rustc_hash::FxHashMap;

use crate::index::Index;
use crate::world::{Rect, Result, World};

/// Frames with y down, by sprite or animation name. Without an index, they are read from the world
/// when first needed.
pub struct Frames(Option<FxHashMap<String, Rect>>);

impl Frames {
    pub fn new(index: Option<&Index>) -> Self {
        let Some(index) = index else { return Self(None) };
        let mut frames = FxHashMap::default();
        for name in index.sprites.keys().chain(index.animations.keys()) {
            if let Some(frame) = index.frame(name) {
                frames.insert(name.clone(), frame);
            }
        }
        Self(Some(frames))
    }

    pub fn get(&mut self, sprite: &str, world: &World<'_>) -> Result<Option<Rect>> {
        let frames = match &mut self.0 {
            Some(frames) => frames,
            unknown => unknown.insert(
                world.frames()?.into_iter().map(|(name, frame)| (name.to_owned(), frame)).collect(),
            ),
        };
        Ok(frames.get(sprite).copied())
    }
}
