//! Implicit sprites: the pictures that levels place, and that no rule has made into sprites.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use assetc_runtime::diagnostic::Diagnostic;

use super::animations;
use super::animations::Clips;
use super::discover::FoundSprite;
use super::parts::{Metadata, Numbering, Part};
use super::pattern::split;
use super::tree::SourceFile;
use crate::import::level::without_extension;

/// A picture that a level places, with the pivot to give it if it is not a sprite yet.
#[derive(Clone)]
pub struct LevelImage {
    pub file: SourceFile,
    pub part: Part,
    /// The number of the tile, in a sheet that numbers them.
    pub number: Option<u32>,
    pub pivot: [f64; 2],
}

#[derive(Default)]
pub struct ImplicitSprites {
    /// The id of the sprite that shows each picture.
    ids: BTreeMap<(PathBuf, Part), String>,
    /// Short ids that no sprite got because several files have that name, each with the full ids
    /// that it could mean.
    pub ambiguous: BTreeMap<String, Vec<String>>,
}

impl LevelImage {
    fn key(&self) -> (PathBuf, Part) {
        (self.file.path.clone(), self.part)
    }

    fn stem(&self) -> &str {
        without_extension(split(&self.file.name).1)
    }

    /// An id that depends neither on the map nor on the order of its tilesets.
    fn short_id(&self) -> String {
        match (self.part.area, self.number) {
            (Some(_), Some(number)) => format!("{}/{number}", self.stem()),
            _ => format!("{}{}", self.stem(), self.area_suffix()),
        }
    }

    /// An id that no other picture can have.
    fn full_id(&self) -> String {
        let key = self.part.color_key.map(|[r, g, b]| format!("~{r:02x}{g:02x}{b:02x}"));
        format!("{}{}{}", self.file.name, self.area_suffix(), key.unwrap_or_default())
    }

    fn area_suffix(&self) -> String {
        match self.part.area {
            Some([x, y, width, height]) => format!("/{x}_{y}_{width}x{height}"),
            None => String::new(),
        }
    }
}

impl ImplicitSprites {
    /// Adds a sprite to `found` for each image that has none. `rule` is the index of their rule.
    pub fn add(
        images: &[LevelImage],
        found: &mut Vec<FoundSprite>,
        clips: &Clips,
        rule: usize,
    ) -> Self {
        let mut implicit = Self::default();
        if images.is_empty() {
            return implicit;
        }
        for sprite in found.iter().rev() {
            let mut part =
                sprite.metadata.as_ref().map(|metadata| metadata.part).unwrap_or_default();
            part.frame.get_or_insert(0);
            implicit.ids.insert((sprite.color.path.clone(), part), sprite.id.clone());
        }
        let mut taken = BTreeSet::from_iter(animations::sequences(found, clips).into_keys());
        taken.extend(clips.keys().chain(found.iter().map(|sprite| &sprite.id)).cloned());

        let mut new_images = Vec::from_iter(images.iter().map(|image| (image.short_id(), image)));
        new_images.sort_by(|(a_id, a), (b_id, b)| (a_id, &a.file.name).cmp(&(b_id, &b.file.name)));
        let mut seen = BTreeSet::new();
        new_images.retain(|(_, image)| {
            !implicit.ids.contains_key(&image.key()) && seen.insert(image.key())
        });
        let mut files_by_stem = BTreeMap::<_, BTreeSet<_>>::new();
        for (_, image) in &new_images {
            files_by_stem.entry(image.stem()).or_default().insert(&image.file.path);
        }

        for same_id in new_images.chunk_by(|(a_id, _), (b_id, _)| a_id == b_id) {
            for (short_id, image) in same_id {
                let id = if taken.contains(short_id) {
                    image.full_id()
                } else if same_id.len() > 1 || files_by_stem[image.stem()].len() > 1 {
                    implicit.ambiguous.entry(short_id.clone()).or_default().push(image.full_id());
                    image.full_id()
                } else {
                    short_id.clone()
                };
                let metadata = Metadata {
                    part: image.part,
                    pivot: Some(image.pivot),
                    numbering: Numbering::None,
                    ..Metadata::default()
                };
                let sprite = FoundSprite::new(id.clone(), rule, image.file.clone());
                found.push(FoundSprite { metadata: Some(metadata.into()), ..sprite });
                implicit.ids.insert(image.key(), id);
            }
        }
        implicit
    }

    pub fn id_of(&self, image: &LevelImage) -> Option<&str> {
        self.ids.get(&image.key()).map(String::as_str)
    }

    /// The error for using a short id, if it is ambiguous.
    pub fn ambiguity_error(&self, name: &str) -> Option<Diagnostic> {
        let ids =
            Vec::from_iter(self.ambiguous.get(name)?.iter().take(8).map(|id| format!("`{id}`")));
        let message = format!("`{name}` is ambiguous, as levels use several pictures of that name");
        let hint = format!("write {}, or rename one of the files", ids.join(" or "));
        Some(Diagnostic::error("ambiguous-sprite", message).hint(hint))
    }
}
