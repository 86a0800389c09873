//! The sprites that a game may give to the objects that it makes.

use rustc_hash::FxHashMap;

use crate::index::Index;
use crate::world::{Rect, Result, World};

/// Frames with y down, by sprite or animation. Without an index they are found when first needed.
pub struct Frames(Option<FxHashMap<String, Rect>>);

impl Frames {
    pub fn new(index: Option<&Index>) -> Self {
        Self(index.map(|index| {
            let names = index.sprites.keys().chain(index.animations.keys());
            names.filter_map(|name| Some((name.clone(), index.frame(name)?))).collect()
        }))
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
