//! The pages of an index with their sprites, and the sets of them that a game loads by name.

use assetc_runtime::index::{Animation, Index, Page, Sprite};
use rustc_hash::FxHashMap;

use crate::build::output::names::file_stem;

/// A page with its sprites, by id.
pub struct Sheet<'a> {
    pub page: &'a Page,
    /// Texels for each world unit.
    pub scale: f64,
    pub sprites: Vec<(&'a str, &'a Sprite)>,
    /// The animations whose first frame it has.
    pub animations: Vec<(&'a str, &'a Animation)>,
}

/// The pages of all the atlases in one list, since engines know sprites by name alone.
pub struct Sheets<'a> {
    index: &'a Index,
    pub list: Vec<Sheet<'a>>,
    first_of_atlas: FxHashMap<&'a str, usize>,
}

/// Pages that a game loads together.
pub struct Bundle<'a> {
    /// `atlas` or `world` and its name, unless this is every page.
    owner: Option<(&'static str, &'a str)>,
    /// Places in [`Sheets::list`], in order.
    pub sheets: Vec<usize>,
}

impl<'a> Sheets<'a> {
    pub fn new(index: &'a Index) -> Self {
        let mut sheets = Self { index, list: Vec::new(), first_of_atlas: FxHashMap::default() };
        for (name, atlas) in &index.atlases {
            sheets.first_of_atlas.insert(name, sheets.list.len());
            for page in &atlas.pages {
                let scale = index.scale_of(name);
                sheets.list.push(Sheet {
                    page,
                    scale,
                    sprites: Vec::new(),
                    animations: Vec::new(),
                });
            }
        }
        for (id, sprite) in &index.sprites {
            let number = sheets.number_of(sprite);
            sheets.list[number].sprites.push((id, sprite));
        }
        for (name, animation) in &index.animations {
            let number = sheets.number_of_id(&animation.frames[0]);
            sheets.list[number].animations.push((name, animation));
        }
        sheets
    }

    /// The place of a sprite's page in the list.
    pub fn number_of(&self, sprite: &Sprite) -> usize {
        self.first_of_atlas[&*sprite.atlas] + sprite.page as usize
    }

    pub fn number_of_id(&self, id: &str) -> usize {
        self.number_of(&self.index.sprites[id])
    }

    /// Every page, and then those of each atlas and of each world.
    pub fn bundles(&self) -> Vec<Bundle<'a>> {
        let mut bundles = vec![Bundle { owner: None, sheets: (0..self.list.len()).collect() }];
        for (name, atlas) in &self.index.atlases {
            let first = self.first_of_atlas[&**name];
            let sheets = (first..first + atlas.pages.len()).collect();
            bundles.push(Bundle { owner: Some(("atlas", name)), sheets });
        }
        for (name, world) in &self.index.worlds {
            let mut sheets = Vec::new();
            for (atlas, pages) in &world.pages {
                sheets.extend(
                    pages.iter().map(|&page| self.first_of_atlas[&**atlas] + page as usize),
                );
            }
            bundles.push(Bundle { owner: Some(("world", name)), sheets });
        }
        bundles
    }

    pub fn of(&self, bundle: &Bundle<'_>) -> impl Iterator<Item = &Sheet<'a>> {
        bundle.sheets.iter().map(|&number| &self.list[number])
    }

    /// The sprites of a bundle, by id.
    pub fn sprites(&self, bundle: &Bundle<'_>) -> Vec<(&'a str, &'a Sprite)> {
        let mut sprites = Vec::from_iter(self.of(bundle).flat_map(|sheet| &sheet.sprites).copied());
        sprites.sort_unstable_by_key(|(id, _)| *id);
        sprites
    }

    /// The animations that have all their frames in a bundle, by name.
    pub fn animations(&self, bundle: &Bundle<'_>) -> Vec<(&'a str, &'a Animation)> {
        let is_loaded = |id: &String| bundle.sheets.binary_search(&self.number_of_id(id)).is_ok();
        let mut animations =
            Vec::from_iter(self.of(bundle).flat_map(|sheet| &sheet.animations).copied());
        animations.retain(|(_, animation)| animation.frames.iter().all(is_loaded));
        animations.sort_unstable_by_key(|(name, _)| *name);
        animations
    }
}

impl Bundle<'_> {
    /// Such as `world/forest`. The bundle of every page has none.
    pub fn name(&self) -> Option<String> {
        self.owner.map(|(kind, name)| format!("{kind}/{name}"))
    }

    /// Such as `phaser.world-forest.json`, or `phaser.json` for every page.
    pub fn file_name(&self, stem: &str, extension: &str) -> String {
        match self.owner {
            Some((kind, name)) => format!("{stem}.{kind}-{}.{extension}", file_stem(name)),
            None => format!("{stem}.{extension}"),
        }
    }
}
