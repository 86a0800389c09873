//! `[profile]` tables become the one profile that a build is for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use assetc_image::texture::{Codec, Effort, Format};
use assetc_runtime::diagnostic::Diagnostic;

use crate::export::Export;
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
    pub format: Format,
    pub codec: Codec,
    pub mipmaps: u32,
    pub lossless_material: bool,
    pub normal_pages: bool,
    pub exports: BTreeSet<Export>,
    /// The limits on pages, GPU memory and file bytes, each with its span in the manifest.
    pub budget: [Option<(u64, Range<usize>)>; 3],
    /// Where the exports were asked for.
    pub(super) exports_span: Range<usize>,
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
        self.0.iter().find_map(|link| setting(link.table?))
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

    fn profile(&self) -> Profile {
        let limits = [
            ("pages", self.get(|table| Some(u64::from(table.budget.as_ref()?.pages?.0)))),
            ("gpu_memory", self.get(|table| Some(table.budget.as_ref()?.gpu_memory?.0))),
            ("bytes", self.get(|table| Some(table.budget.as_ref()?.bytes?.0))),
        ];
        Profile {
            name: self.0[0].name.to_owned(),
            scale: self.get(|table| table.scale).map_or(1.0, |scale| scale.0),
            filter: self.get(|table| table.filter).unwrap_or_default(),
            premultiplied: self.get(|table| table.premultiplied).unwrap_or(false),
            effort: self.effort(),
            format: self.get(|table| table.format).unwrap_or_default(),
            codec: self.get(|table| table.codec).unwrap_or_default(),
            mipmaps: self.get(|table| table.mipmaps).map_or(0, |levels| levels.0),
            lossless_material: self.get(|table| table.lossless_material).unwrap_or(false),
            normal_pages: self.get(|table| table.normal_pages).unwrap_or(false),
            exports: self.get(|table| table.exports.clone()).into_iter().flatten().collect(),
            budget: limits.map(|(key, limit)| Some((limit?, self.span(&["budget", key])))),
            exports_span: self.span(&["exports"]),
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
            Ok(chain) => {
                if let Err(error) = chain.profile().check_codec() {
                    diagnostics.add(&chain.span(&["codec"]), error);
                }
            }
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
    fn check_codec(&self) -> Result<(), Diagnostic> {
        let Some(codec) = self.codec.name() else { return Ok(()) };
        if self.format == Format::Ktx2 || (self.format == Format::Dds && self.codec == Codec::Bc7) {
            return Ok(());
        }
        let message = format!("a `{}` file cannot hold `{codec}`", self.format.extension());
        let hint = "set `format = \"ktx2\"` in the same profile, or `codec = \"none\"`";
        Err(Diagnostic::error("bad-profile", message).hint(hint))
    }

    /// The side of a block of texels.
    pub fn block(&self) -> u32 {
        if self.codec == Codec::None { 1 } else { 4 }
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
        if self.block() > 1 {
            text += ", blocks";
        }
        text
    }
}
