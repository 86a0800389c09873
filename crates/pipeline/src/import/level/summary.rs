//! What loading a project needs to know of a level file: all but its objects and layers.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::layers::Content;
use super::{Contents, FileLine, Level, PictureRef, Usage, Warning, WorldMap};

#[derive(Serialize, Deserialize)]
pub enum Summary {
    Levels(LevelsSummary),
    /// A Tiled world.
    TiledWorld(Vec<WorldMap>),
    /// A tileset, a template or an LDtk level, which is read through the file that uses it.
    Included,
    /// Some other kind of JSON.
    Other,
}

#[derive(Default, Serialize, Deserialize)]
pub struct LevelsSummary {
    pub identities: BTreeSet<String>,
    /// Whether it has any object, cell or image layer.
    pub has_content: bool,
    pub has_repeated_ids: bool,
    pub pictures: Vec<PictureFile>,
    /// The classes of its objects.
    pub classes: BTreeSet<String>,
    /// The names of its layers and groups.
    pub layers: BTreeSet<String>,
    pub warnings: Vec<Warning>,
}

/// A file that levels show parts of.
#[derive(Serialize, Deserialize)]
pub struct PictureFile {
    pub name: String,
    /// Where it is first named.
    pub place: FileLine,
    /// The distinct parts.
    pub parts: Vec<PicturePart>,
}

/// A part of a picture file. The fields are those of [`PictureRef`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PicturePart {
    pub area: [u32; 4],
    pub color_key: Option<[u8; 3]>,
    pub number: Option<u32>,
    pub usage: Usage,
}

impl Summary {
    pub fn of(contents: Option<&Contents>) -> Self {
        match contents {
            Some(Contents::Levels(levels)) => Self::Levels(LevelsSummary::of(levels)),
            Some(Contents::TiledWorld(members)) => Self::TiledWorld(members.clone()),
            Some(Contents::Included) => Self::Included,
            None => Self::Other,
        }
    }
}

impl LevelsSummary {
    fn of(levels: &[Level]) -> Self {
        let mut summary = Self::default();
        let mut ids = FxHashSet::default();
        let mut files = FxHashMap::default();
        let mut parts = FxHashMap::default();
        for level in levels {
            summary.identities.insert(level.identity.clone());
            summary.warnings.extend_from_slice(&level.warnings);
            for object in &level.objects {
                summary.has_content = true;
                summary.has_repeated_ids |= object.id.as_ref().is_some_and(|id| !ids.insert(id));
                if !summary.classes.contains(&object.class) {
                    summary.classes.insert(object.class.clone());
                }
            }
            for layer in &level.layers {
                summary.layers.insert(layer.settings.name.clone());
                summary.has_content |= match &layer.content {
                    Content::Tiles { cells, .. } => cells.count > 0,
                    Content::Image { .. } => true,
                    Content::Group | Content::Objects(_) => false,
                };
            }
            for (picture, usage) in level.pictures() {
                let &PictureRef { ref file, area, number, color_key, ref place, .. } = picture;
                let index = *files.entry(file).or_insert(summary.pictures.len());
                if index == summary.pictures.len() {
                    summary.pictures.push(PictureFile {
                        name: file.clone(),
                        place: place.clone(),
                        parts: Vec::new(),
                    });
                }
                let known = &mut summary.pictures[index].parts;
                let part = *parts.entry((index, area, color_key)).or_insert(known.len());
                match known.get_mut(part) {
                    Some(part) => part.usage.merge(&usage),
                    None => known.push(PicturePart { area, color_key, number, usage }),
                }
            }
        }
        // In a fixed order, so that rearranging a level leaves its summary as it was.
        summary.pictures.sort_by(|a, b| a.name.cmp(&b.name));
        for file in &mut summary.pictures {
            file.parts.sort_by_key(|part| (part.area, part.color_key));
        }
        summary
    }
}
