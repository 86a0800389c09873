//! The `[atlas]` tables, with their defaults filled in and fitted to the profile.

use std::collections::{BTreeMap, BTreeSet};

use assetc_image::atlas::Packing;
use assetc_image::texture::Format;
use assetc_runtime::diagnostic::Diagnostic;

use super::{Catalogue, Profile, Sprite};
use crate::hints::suggest;
use crate::manifest;
use crate::manifest::document::{Diagnostics, Location};

const MAX_PAGE_SIDE: usize = 16384;
const MAX_WEBP_SIDE: u32 = 16383;

#[derive(Clone, Copy)]
pub struct Atlas {
    pub packing: Packing,
    pub(super) trim: bool,
    pub bleed: u32,
}

impl Atlas {
    fn new(table: &manifest::Atlas) -> Self {
        let packing = Packing {
            max_size: table.max_size.map_or(2048, |size| size.0),
            padding: table.padding.map_or(2, |padding| padding.0),
            extrude: table.extrude.map_or(1, |extrude| extrude.0),
            rotate: table.rotate.unwrap_or(false),
            power_of_two: table.power_of_two.unwrap_or(false),
            texel_unit: 1,
            cell_unit: 1,
            page_unit: 1,
        };
        Self {
            packing,
            trim: table.trim.unwrap_or(true),
            bleed: table.bleed.map_or(1, |bleed| bleed.0),
        }
    }

    /// The `max_size` that a picture with this side needs, if that is more than the atlas has.
    pub(super) fn larger_page_side(mut self, side: usize, profile: &Profile) -> Option<u32> {
        // An error is reported when the atlas itself is checked.
        let _ = self.fit_to(profile);
        let is_larger = side > self.packing.page_side() as usize;
        is_larger.then(|| side.min(MAX_PAGE_SIDE).next_power_of_two() as u32)
    }

    /// Leaves the atlas usable even if it fails.
    fn fit_to(&mut self, profile: &Profile) -> Result<(), Diagnostic> {
        self.packing = self.packing.for_textures(profile.mipmaps, profile.block());
        if profile.format == Format::Webp {
            self.packing.max_size = self.packing.max_size.min(MAX_WEBP_SIDE);
        }
        let min_size = self.packing.page_unit;
        if self.packing.max_size >= min_size {
            return Ok(());
        }
        self.packing.max_size = min_size;
        let message =
            format!("the profile `{}` needs pages of at least {min_size} texels", profile.name);
        Err(Diagnostic::error("bad-profile", message).hint("raise `max_size`, or lower `mipmaps`"))
    }
}

impl Default for Atlas {
    fn default() -> Self {
        Self::new(&manifest::Atlas::default())
    }
}

/// The atlases that have a table in the manifest.
pub fn declared(tables: &BTreeMap<String, manifest::Atlas>) -> BTreeMap<String, Atlas> {
    tables.iter().map(|(name, table)| (name.clone(), Atlas::new(table))).collect()
}

/// Returns the atlases that have sprites, and warns of the tables that no sprite uses.
pub fn check(
    declared: &BTreeMap<String, Atlas>,
    catalogue: &Catalogue,
    profile: &Profile,
    location: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) -> BTreeMap<String, Atlas> {
    let mut table_by_atlas = BTreeMap::new();
    let mut large_sides = BTreeMap::<&str, u32>::new();
    for Sprite { style, .. } in &catalogue.sprites {
        table_by_atlas.insert(&*style.atlas, &*style.atlas_table);
        if let Some(side) = style.large_page_side {
            let largest = large_sides.entry(&style.atlas).or_default();
            *largest = side.max(*largest);
        }
    }
    let used = BTreeSet::from_iter(table_by_atlas.values().copied());
    for name in declared.keys() {
        if !used.contains(name.as_str()) && !catalogue.is_partial {
            let message = format!("no sprite goes to the atlas `{name}`");
            let hint = format!(
                "add `atlas = \"{name}\"` to a rule, or name an atlas that is used: {}",
                suggest(name, used.iter().copied())
            );
            let warning = Diagnostic::warning("unused-atlas", message).hint(hint);
            diagnostics.add(&location.key(name).name, warning);
        }
    }

    let mut atlases = BTreeMap::new();
    for (name, table) in table_by_atlas {
        let mut atlas = declared.get(table).copied().unwrap_or_default();
        if let Some(&side) = large_sides.get(name) {
            atlas.packing.max_size = atlas.packing.max_size.max(side);
        }
        if let Err(error) = atlas.fit_to(profile) {
            diagnostics.add(&location.key(name).key("max_size").span, error);
        }
        atlases.insert(name.to_owned(), atlas);
    }
    atlases
}
