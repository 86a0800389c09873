//! What loading a project needs to know of a level file: all but its objects.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Contents, FileLine, Level, PictureRef, WorldMap};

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
    pub has_objects: bool,
    pub has_repeated_ids: bool,
    pub pictures: Vec<PictureFile>,
}

/// A file that objects show parts of.
#[derive(Serialize, Deserialize)]
pub struct PictureFile {
    pub name: String,
    /// Where it is first named.
    pub place: FileLine,
    /// The distinct parts, in the order of their first use.
    pub parts: Vec<PicturePart>,
}

/// A part of a picture file. The fields are those of [`PictureRef`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PicturePart {
    pub area: [u32; 4],
    pub color_key: Option<[u8; 3]>,
    pub number: Option<u32>,
    pub pivot: [f64; 2],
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
        let mut parts = FxHashSet::default();
        for level in levels {
            summary.identities.insert(level.identity.clone());
            summary.has_objects |= !level.objects.is_empty();
            for id in level.objects.iter().filter_map(|object| object.id.as_ref()) {
                summary.has_repeated_ids |= !ids.insert(id);
            }
            for &PictureRef { ref file, area, number, color_key, pivot, ref place } in
                level.pictures()
            {
                let index = *files.entry(file).or_insert(summary.pictures.len());
                if index == summary.pictures.len() {
                    summary.pictures.push(PictureFile {
                        name: file.clone(),
                        place: place.clone(),
                        parts: Vec::new(),
                    });
                }
                if parts.insert((index, area, color_key)) {
                    summary.pictures[index].parts.push(PicturePart {
                        area,
                        color_key,
                        number,
                        pivot,
                    });
                }
            }
        }
        summary
    }
}
