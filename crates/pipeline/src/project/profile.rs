//! `[profile]` tables become the one profile that a build is for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use assetc_image::texture::Effort;
use assetc_runtime::diagnostic::Diagnostic;

use super::budget::{Budget, Limit, Limits};
use super::storage::{Storage, StorageKeys};
use crate::export::{Export, Exporter};
use crate::hints::suggest;
use crate::manifest;
use crate::manifest::Filter;
use crate::manifest::document::{Diagnostics, Location};

pub const DEFAULT: &str = "default";
pub const RELEASE: &str = "release";
const MAX_PROFILES: usize = 100;

pub struct Profile {
    pub name: String,
    pub scale: f64,
    pub filter: Filter,
    pub premultiplied: bool,
    pub effort: Effort,
    /// For the atlases that do not say otherwise.
    pub storage: Storage,
    pub(super) storage_keys: StorageKeys,
    /// The storage and the scale that it gives single atlases.
    pub(super) atlases: BTreeMap<String, (StorageKeys, Option<f64>)>,
    pub max_size: Option<u32>,
    pub mipmaps: u32,
    pub mipmap_files: Option<bool>,
    pub lossless_material: bool,
    pub normal_pages: bool,
    pub exports: BTreeSet<Export>,
    pub budget: Budget,
    /// Where the exports were asked for.
    pub(super) exports_span: Range<usize>,
    pub(super) premultiplied_span: Range<usize>,
}

/// A profile and then those that it inherits from.
struct InheritanceChain<'a>(Vec<Link<'a>>);

struct Link<'a> {
    name: &'a str,
    /// A built-in profile may have no table.
    table: Option<&'a manifest::Profile>,
    location: Location<'a>,
}

impl<'a> InheritanceChain<'a> {
    fn new(
        mut name: &'a str,
        tables: &'a BTreeMap<String, manifest::Profile>,
        location: &Location<'a>,
    ) -> Result<Self, Diagnostic> {
        let mut links: Vec<Link<'a>> = Vec::new();
        loop {
            if !names(tables).any(|known| known == name) {
                let message = format!("there is no profile `{name}`");
                let hint = suggest(name, names(tables));
                return Err(Diagnostic::error("unknown-profile", message).hint(hint));
            }
            if links.iter().any(|link| link.name == name) {
                let message = format!("the profile `{name}` inherits from itself");
                let hint = "remove an `inherits`; without one, a profile inherits from `default`";
                return Err(Diagnostic::error("bad-profile", message).hint(hint));
            }
            let table = tables.get(name);
            links.push(Link { name, table, location: location.key(name) });
            name = match table.and_then(|table| table.inherits.as_deref()) {
                Some(parent) => parent,
                None if name == DEFAULT => return Ok(Self(links)),
                None => DEFAULT,
            };
        }
    }

    /// What is built in place of a profile that has an error.
    fn fallback(location: &Location<'a>) -> Self {
        Self(vec![Link { name: DEFAULT, table: None, location: location.clone() }])
    }

    fn get<T>(&self, setting: impl Fn(&manifest::Profile) -> Option<T>) -> Option<T> {
        self.tables().find_map(setting)
    }

    /// Where the setting at a path of keys is written.
    fn span(&self, path: &[&str]) -> Range<usize> {
        for link in &self.0 {
            let mut location = link.location.clone();
            for key in path {
                location = location.key(key);
            }
            if location.is_written() {
                return location.span;
            }
        }
        0..0
    }

    fn effort(&self) -> Effort {
        for link in &self.0 {
            if let Some(effort) = link.table.and_then(|table| table.effort) {
                return effort;
            }
            if link.name == RELEASE {
                return Effort::Best;
            }
        }
        Effort::default()
    }

    fn tables(&self) -> impl Iterator<Item = &'a manifest::Profile> {
        self.0.iter().filter_map(|link| link.table)
    }

    fn budget(&self) -> Budget {
        let limit = |path: &[&str], get: &dyn Fn(&manifest::Budget) -> Option<u64>| {
            let amount = self.get(|table| get(table.budget.as_ref()?))?;
            Some(Limit { amount, span: self.span(&[&["budget"], path].concat()) })
        };
        Budget {
            output: Limits {
                pages: limit(&["pages"], &|budget| Some(budget.pages?.0.into())),
                gpu_memory: limit(&["gpu_memory"], &|budget| Some(budget.gpu_memory?.0)),
                bytes: limit(&["bytes"], &|budget| Some(budget.bytes?.0)),
            },
            view: Limits {
                pages: limit(&["view", "pages"], &|budget| {
                    Some(budget.view.as_ref()?.pages?.0.into())
                }),
                gpu_memory: limit(&["view", "gpu_memory"], &|budget| {
                    Some(budget.view.as_ref()?.gpu_memory?.0)
                }),
                bytes: limit(&["view", "bytes"], &|budget| Some(budget.view.as_ref()?.bytes?.0)),
            },
            view_size: self.get(|table| Some(table.budget.as_ref()?.view.as_ref()?.size?.0)),
        }
    }

    fn atlases(&self) -> BTreeMap<String, (StorageKeys, Option<f64>)> {
        let mut atlases = BTreeMap::<_, (StorageKeys, Option<f64>)>::new();
        for (name, table) in self.tables().flat_map(|table| table.atlas.iter().flatten()) {
            let (keys, scale) = atlases.entry(name.clone()).or_default();
            *keys = keys.or(StorageKeys::of_profile_atlas(table));
            *scale = scale.or(table.scale.map(|scale| scale.0));
        }
        atlases
    }

    /// Reports the keys that do not go together.
    fn check(&self, diagnostics: &mut Diagnostics<'_>) {
        let profile = self.profile();
        if let Some(error) = profile.storage_keys.codec_error(profile.storage) {
            diagnostics.add(&self.span(&["codec"]), error);
        }
        // A profile may change the format, and leave the other keys that it inherits unused.
        let own_keys = self.0[0].table.map(StorageKeys::of_profile).unwrap_or_default();
        for (key, error) in own_keys.errors(profile.storage) {
            diagnostics.add(&self.span(&[key]), error);
        }
        // A size that is written but wrong has been reported already.
        if !profile.budget.view.is_empty() && self.span(&["budget", "view", "size"]).is_empty() {
            let error = Diagnostic::error("missing-key", "the view budget has no `size`");
            let hint = "add the size of the game's view, such as `size = [1920, 1080]`";
            diagnostics.add(&self.span(&["budget", "view"]), error.hint(hint));
        }
    }

    fn profile(&self) -> Profile {
        let storage_keys = self
            .tables()
            .map(StorageKeys::of_profile)
            .fold(StorageKeys::default(), StorageKeys::or);
        Profile {
            name: self.0[0].name.to_owned(),
            scale: self.get(|table| table.scale).map_or(1.0, |scale| scale.0),
            filter: self.get(|table| table.filter).unwrap_or_default(),
            premultiplied: self.get(|table| table.premultiplied).unwrap_or(false),
            effort: self.effort(),
            storage: storage_keys.resolve(),
            storage_keys,
            atlases: self.atlases(),
            max_size: self.get(|table| table.max_size).map(|size| size.0),
            mipmap_files: self.get(|table| table.mipmap_files),
            mipmaps: self.get(|table| table.mipmaps).map_or(0, |levels| levels.0),
            lossless_material: self.get(|table| table.lossless_material).unwrap_or(false),
            normal_pages: self.get(|table| table.normal_pages).unwrap_or(false),
            exports: self.get(|table| table.exports.clone()).into_iter().flatten().collect(),
            budget: self.budget(),
            exports_span: self.span(&["exports"]),
            premultiplied_span: self.span(&["premultiplied"]),
        }
    }
}

pub fn names(tables: &BTreeMap<String, manifest::Profile>) -> impl Iterator<Item = &str> + Clone {
    [DEFAULT, RELEASE]
        .into_iter()
        .chain(tables.keys().map(String::as_str).filter(|name| ![DEFAULT, RELEASE].contains(name)))
}

/// Checks every profile, so that an error in one for releases shows before the day of the release.
pub fn check<'a>(
    wanted: &'a str,
    tables: &'a BTreeMap<String, manifest::Profile>,
    location: &Location<'a>,
    diagnostics: &mut Diagnostics<'_>,
) -> Profile {
    if let Some(name) = tables.keys().nth(MAX_PROFILES) {
        let error =
            Diagnostic::error("bad-profile", "there are more profiles than the limit of 100");
        diagnostics.add(&location.key(name).name, error.hint("remove some"));
        return InheritanceChain::fallback(location).profile();
    }
    for name in tables.keys() {
        if !is_valid_name(name) {
            let error = Diagnostic::error("bad-profile", format!("`{name}` cannot name a profile"));
            let hint = "use up to 64 small letters, digits, `-` and `_`";
            diagnostics.add(&location.key(name).name, error.hint(hint));
        }
        match InheritanceChain::new(name, tables, location) {
            Ok(chain) => chain.check(diagnostics),
            Err(error) => diagnostics.add(&location.key(name).key("inherits").span, error),
        }
    }
    match InheritanceChain::new(wanted, tables, location) {
        Ok(chain) => chain.profile(),
        Err(error) => {
            // The error of a profile that exists was reported above.
            if !names(tables).any(|name| name == wanted) {
                diagnostics.list.push(error);
            }
            InheritanceChain::fallback(location).profile()
        }
    }
}

/// The name becomes part of a folder's name, on systems that ignore letter case too.
fn is_valid_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

impl Profile {
    pub fn exporters(&self) -> impl Iterator<Item = &'static Exporter> {
        self.exports.iter().map(|export| export.exporter())
    }

    /// Whether an export's engine takes only containers with every mip level.
    pub fn needs_full_chain(&self) -> bool {
        self.exporters().any(|exporter| exporter.needs_full_chain)
    }

    /// Describes the settings that decide where sprites go. Profiles that agree on them share a locked layout.
    pub fn geometry(&self) -> String {
        let mut text = format!("scale {}", self.scale);
        if self.filter == Filter::Nearest {
            text += ", nearest";
        }
        if self.mipmaps > 0 {
            text += &format!(", {} mipmaps", self.mipmaps);
        }
        text += self.storage.geometry();
        if let Some(size) = self.max_size {
            text += &format!(", pages of {size}");
        }
        text
    }
}
