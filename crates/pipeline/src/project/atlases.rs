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

impl Atlas {
    /// `names` are the atlas's own, and then the one that its rule gives, which may have `{id}` in it.
    pub(super) fn new(
        names: [&str; 2],
        tables: &BTreeMap<String, manifest::Atlas>,
        profile: &Profile,
    ) -> Self {
        let no_table = manifest::Atlas::default();
        let table = names.iter().find_map(|&name| tables.get(name)).unwrap_or(&no_table);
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
        let in_profile = names.iter().find_map(|&name| profile.atlases.get(name));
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

/// Returns the atlases that have sprites, and reports the tables that are wrong or unused.
pub fn check(
    manifest: &Manifest,
    catalogue: &Catalogue,
    profile: &Profile,
    root: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) -> BTreeMap<String, Atlas> {
    let mut names_by_atlas = BTreeMap::new();
    let mut large_sides = BTreeMap::<&str, u32>::new();
    for Sprite { style, .. } in &catalogue.sprites {
        names_by_atlas.insert(&*style.atlas, style.atlas_names.each_ref().map(String::as_str));
        if let Some(side) = style.large_page_side {
            let largest = large_sides.entry(&style.atlas).or_default();
            *largest = side.max(*largest);
        }
    }

    let used = BTreeSet::from_iter(names_by_atlas.values().flatten().copied());
    let check_use = |name: &str, location: &Location<'_>, diagnostics: &mut Diagnostics<'_>| {
        if !used.contains(name) && !catalogue.is_partial {
            let message = format!("no sprite goes to the atlas `{name}`");
            let hint = format!(
                "add `atlas = \"{name}\"` to a rule, or name an atlas that is used: {}",
                suggest(name, used.iter().copied())
            );
            let warning = Diagnostic::warning("unused-atlas", message).hint(hint);
            diagnostics.add(&location.name, warning);
        }
    };
    for (name, table) in &manifest.atlas {
        let location = root.key("atlas").key(name);
        check_use(name, &location, diagnostics);
        // Without a format it follows each profile's, so its other keys may be meant for another profile.
        if table.format.is_some() {
            let keys = StorageKeys::of_atlas(table);
            check_storage(keys, keys.or(profile.storage_keys).resolve(), &location, diagnostics);
        }
    }
    let in_profile = manifest.profile.get(&profile.name).and_then(|own| own.atlas.as_ref());
    for (name, table) in in_profile.into_iter().flatten() {
        let location = root.key("profile").key(&profile.name).key("atlas").key(name);
        check_use(name, &location, diagnostics);
        let names = names_by_atlas.get(&**name).copied().unwrap_or([name; 2].map(String::as_str));
        let storage = Atlas::new(names, &manifest.atlas, profile).storage;
        check_storage(StorageKeys::of_profile_atlas(table), storage, &location, diagnostics);
    }

    let mut atlases = BTreeMap::new();
    for (name, names) in names_by_atlas {
        let mut atlas = Atlas::new(names, &manifest.atlas, profile);
        if let Some(&side) = large_sides.get(name) {
            atlas.packing.max_size = atlas.packing.max_size.max(side);
        }
        if let Err(error) = atlas.fit_to(profile) {
            diagnostics.add(&root.key("atlas").key(name).key("max_size").span, error);
        }
        if profile.premultiplied && atlas.storage.has_lossy_pages() {
            let message =
                "lossy WebP leaves colour in clear texels, which would glow if premultiplied";
            let hint = "set `premultiplied = false`, or `quality = \"lossless\"`";
            let error = Diagnostic::error("bad-profile", message).hint(hint);
            diagnostics.add(&profile.premultiplied_span, error);
        }
        atlases.insert(name.to_owned(), atlas);
    }
    atlases
}

fn check_storage(
    keys: StorageKeys,
    storage: Storage,
    location: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) {
    let codec_error = keys.codec_error(storage).map(|error| ("codec", error));
    for (key, error) in codec_error.into_iter().chain(keys.errors(storage)) {
        diagnostics.add(&location.key(key).span, error);
    }
}
