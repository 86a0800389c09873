//! The hashes by which a save knows a level after its file or its name has changed.

use assetc_runtime::world::levels::Signature;
use serde::Serialize;

use super::layers::Content;
use super::to_placements::{Converter, visit_leaves};
use super::{Geometry, Object, Property};
use crate::cache::{Digest, encode};

impl Converter<'_, '_> {
    /// Layers' names and objects' ids are left out, and so is the order of either.
    pub(super) fn signature(&self) -> Signature {
        let mut all_cells = 0u32;
        for layer in &self.level.layers {
            if let Content::Tiles { tiles, cells, .. } = &layer.content
                && cells.count > 0
            {
                let pictures = tiles.iter().map(|tile| tile.picture.as_ref());
                let sprites = pictures.map(|picture| Some(self.sprite_id(picture?)));
                let layer_hash = hash(&(Digest::of(&cells.bytes), Vec::from_iter(sprites)));
                all_cells = all_cells.wrapping_add(layer_hash);
            }
        }
        let objects = self.level.objects.iter().map(|object| self.hash_object(object));
        let properties = self.flatten(&self.level.properties);
        Signature {
            id: properties.get("editor.id").map_or(0, hash),
            content: objects.fold(all_cells, u32::wrapping_add),
            cells: all_cells,
        }
    }

    fn hash_object(&self, object: &Object) -> u32 {
        let Object { name, class, position, rotation, size, .. } = object;
        let sprite = match &object.geometry {
            Geometry::Picture { picture, .. } => self.sprite_id(picture),
            _ => String::new(),
        };
        // References and points change with the level's name and place, so only plain values count.
        let mut properties = Vec::new();
        visit_leaves(&object.properties, "", &mut |name, property| {
            if let (false, Property::Value(value)) = (name.starts_with("editor."), property) {
                properties.push((name, value));
            }
        });
        hash(&(name, class, position, rotation, size, sprite, properties))
    }
}

fn hash(value: &impl Serialize) -> u32 {
    Digest::of(&encode(value)).prefix() as u32
}
