//! The `[atlas]` tables, with their defaults filled in and fitted to the profile.

use std::collections::{BTreeMap, BTreeSet};

use assetc_image::atlas::Packing;
use assetc_image::texture::Format;
use assetc_runtime::diagnostic::Diagnostic;

use super::storage::{Storage, StorageKeys};
use super::{Catalogue, Profile, Sprite};
use crate::hints::suggest;
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::{self, Group, Manifest};

const MAX_PAGE_SIDE: u32 = 16384;
const MAX_WEBP_SIDE: u32 = 16383;

#[derive(Clone, Copy)]
pub struct Atlas {
    pub packing: Packing,
    pub(super) trim: bool,
    pub bleed: u32,
    /// Without one, only the sprites that levels show are grouped.
    pub group: Option<Group>,
    pub storage: Storage,
    /// Texels for each world unit.
    pub scale: f64,
}

/// The settings of every atlas that a project could have.
pub struct AtlasTables {
    /// The atlases that have a table of their own, or one in the profile.
    named: BTreeMap<String, Atlas>,
    default: Atlas,
}

impl Atlas {
    fn new(name: Option<&str>, table: &manifest::Atlas, profile: &Profile) -> Self {
        let max_sizes = [table.max_size.map(|size| size.0), profile.max_size];
        let packing = Packing {
            max_size: max_sizes.into_iter().flatten().min().unwrap_or(2048),
            padding: table.padding.map_or(2, |padding| padding.0),
            extrude: table.extrude.map_or(1, |extrude| extrude.0),
            rotate: table.rotate.unwrap_or(false),
            power_of_two: table.power_of_two.unwrap_or(false),
            texel_unit: 1,
            cell_unit: 1,
            page_unit: 1,
        };
        let in_profile = name.and_then(|name| profile.atlases.get(name));
        let (keys, scale) = in_profile.copied().unwrap_or_default();
        let scale = scale.or(table.scale.map(|scale| scale.0)).unwrap_or(1.0);
        Self {
            packing,
            trim: table.trim.unwrap_or(true),
            bleed: table.bleed.map_or(1, |bleed| bleed.0),
            group: table.group,
            storage: keys.or(StorageKeys::of_atlas(table)).or(profile.storage_keys).resolve(),
            scale: profile.scale * scale,
        }
    }

    /// The longest side of a texture in its format.
    pub fn max_texture_side(&self) -> u32 {
        if self.storage.format == Format::Webp { MAX_WEBP_SIDE } else { MAX_PAGE_SIDE }
    }

    /// The `max_size` that a picture with this side needs, if that is more than the atlas has.
    pub(super) fn larger_page_side(mut self, side: usize, profile: &Profile) -> Option<u32> {
        // An error is reported when the atlas itself is checked.
        let _ = self.fit_to(profile);
        let is_larger = side > self.packing.page_side() as usize;
        is_larger.then(|| side.min(MAX_PAGE_SIDE as usize).next_power_of_two() as u32)
    }

    /// Leaves the atlas usable even if it fails.
    fn fit_to(&mut self, profile: &Profile) -> Result<(), Diagnostic> {
        self.packing = self.packing.for_textures(profile.mipmaps, self.storage.block());
        if self.storage.has_lossy_pages() {
            self.packing = self.packing.for_lossy_color();
        }
        self.packing.max_size = self.packing.max_size.min(self.max_texture_side());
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

impl AtlasTables {
    pub fn new(tables: &BTreeMap<String, manifest::Atlas>, profile: &Profile) -> Self {
        let no_table = manifest::Atlas::default();
        let mut named = BTreeMap::new();
        for name in tables.keys().chain(profile.atlases.keys()) {
            let table = tables.get(name).unwrap_or(&no_table);
            named.insert(name.clone(), Atlas::new(Some(name), table, profile));
        }
        Self { named, default: Atlas::new(None, &no_table, profile) }
    }

    pub fn has(&self, name: &str) -> bool {
        self.named.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Atlas {
        self.named.get(name).copied().unwrap_or(self.default)
    }
}

/// Returns the atlases that have sprites, and reports the tables that are wrong or unused.
pub fn check(
    manifest: &Manifest,
    tables: &AtlasTables,
    catalogue: &Catalogue,
    profile: &Profile,
    root: &Location<'_>,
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

    let mut written = Vec::new();
    for (name, table) in &manifest.atlas {
        written.push((name, StorageKeys::of_atlas(table), root.key("atlas").key(name)));
    }
    if let Some(own) = manifest.profile.get(&profile.name) {
        let location = root.key("profile").key(&profile.name).key("atlas");
        for (name, table) in own.atlas.iter().flatten() {
            written.push((name, StorageKeys::of_profile_atlas(table), location.key(name)));
        }
    }
    let used = BTreeSet::from_iter(table_by_atlas.values().copied());
    for (name, keys, location) in written {
        check_storage(keys, profile, &location, diagnostics);
        if !used.contains(name.as_str()) && !catalogue.is_partial {
            let message = format!("no sprite goes to the atlas `{name}`");
            let hint = format!(
                "add `atlas = \"{name}\"` to a rule, or name an atlas that is used: {}",
                suggest(name, used.iter().copied())
            );
            let warning = Diagnostic::warning("unused-atlas", message).hint(hint);
            diagnostics.add(&location.name, warning);
        }
    }

    let mut atlases = BTreeMap::new();
    for (name, table) in table_by_atlas {
        let mut atlas = tables.get(table);
        if let Some(&side) = large_sides.get(name) {
            atlas.packing.max_size = atlas.packing.max_size.max(side);
        }
        if let Err(error) = atlas.fit_to(profile) {
            diagnostics.add(&root.key("atlas").key(name).key("max_size").span, error);
        }
        atlases.insert(name.to_owned(), atlas);
    }
    atlases
}

/// A table without a format follows each profile's, so its other keys may be meant for another profile.
fn check_storage(
    keys: StorageKeys,
    profile: &Profile,
    location: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) {
    if !keys.has_format() {
        return;
    }
    let storage = keys.or(profile.storage_keys).resolve();
    let codec_error = keys.codec_error(storage).map(|error| ("codec", error));
    for (key, error) in codec_error.into_iter().chain(keys.errors(storage)) {
        diagnostics.add(&location.key(key).span, error);
    }
}
