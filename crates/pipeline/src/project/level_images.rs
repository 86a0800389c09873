//! The different pictures, and parts of pictures, that all of a project's levels use.

use std::sync::Arc;

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashMap;

use super::levels::{self, PlacedLevel};
use super::parts::Part;
use super::tree::{SourceFile, Tree};
use crate::build::steps::imports::Importer;
use crate::import::art::ImageSize;
use crate::import::level::Usage;
use crate::import::level::summary::{PictureFile, PicturePart};

/// A picture that a level shows.
pub struct LevelImage {
    pub file: Arc<SourceFile>,
    pub part: Part,
    /// In source pixels.
    pub size: [u32; 2],
    /// The number of the tile, in a sheet that numbers them.
    pub number: Option<u32>,
    pub usage: Usage,
}

#[derive(Default)]
pub struct LevelImages {
    pub list: Vec<LevelImage>,
    /// By name. A file that cannot be read is None, so that it is reported once.
    files: FxHashMap<String, Option<UsedFile>>,
}

struct UsedFile {
    file: Arc<SourceFile>,
    size: ImageSize,
    /// The index in the list of each area and colour key seen so far.
    indices: FxHashMap<([u32; 4], Option<[u8; 3]>), usize>,
}

impl LevelImages {
    /// Returns the index of each of a level's [parts](PlacedLevel::parts), unless its file is unreadable.
    pub fn add(
        &mut self,
        level: &PlacedLevel,
        tree: &mut Tree,
        importer: &Importer<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Option<usize>> {
        let mut indices = Vec::new();
        for picture in &level.summary().pictures {
            let used = self.files.entry(picture.name.clone()).or_insert_with(|| {
                UsedFile::open(picture, tree, importer)
                    .map_err(|error| diagnostics.push(error))
                    .ok()
            });
            for part in &picture.parts {
                indices.push(used.as_mut().map(|used| used.index_of(part, &mut self.list)));
            }
        }
        indices
    }
}

impl UsedFile {
    fn open(
        picture: &PictureFile,
        tree: &mut Tree,
        importer: &Importer<'_>,
    ) -> Result<Self, Diagnostic> {
        let file =
            levels::find(tree, &picture.name).map_err(|error| picture.place.locate(error))?;
        let size = importer.size(&file)?;
        Ok(Self { file: file.into(), size, indices: FxHashMap::default() })
    }

    /// Adds the part to `images`, if it is new.
    fn index_of(&mut self, picture: &PicturePart, images: &mut Vec<LevelImage>) -> usize {
        let &PicturePart { area, color_key, number, usage } = picture;
        let index = *self.indices.entry((area, color_key)).or_insert(images.len());
        if let Some(known) = images.get_mut(index) {
            // The number decides the sprite's id. Saves name those of objects, so these come first.
            let rank =
                |usage: &Usage, number: Option<u32>| (!usage.by_objects, number.is_none(), number);
            if rank(&usage, number) < rank(&known.usage, known.number) {
                known.number = number;
            }
            known.usage.merge(&usage);
            return index;
        }
        let [width, height] = self.size.stored;
        let part = Part {
            frame: Some(0),
            area: if area == [0, 0, width, height] { None } else { Some(area) },
            color_key,
            has_guides: false,
            as_stored: self.size.is_transformed,
        };
        let size = [area[2], area[3]];
        images.push(LevelImage { file: self.file.clone(), part, size, number, usage });
        index
    }
}
