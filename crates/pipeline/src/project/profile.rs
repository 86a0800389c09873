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
    /// Pages, bytes on the GPU and bytes of files, each with its place in the manifest.
    pub budget: [Option<(u64, Range<usize>)>; 3],
    /// Where the exports were asked for.
    pub(super) exports_span: Range<usize>,
}

/// A profile's own table and then those that it inherits from. Built-in profiles may have none.
struct Lineage<'a>(Vec<(&'a str, Option<&'a manifest::Profile>, Location<'a>)>);

impl<'a> Lineage<'a> {
    fn new(
        name: &'a str,
        tables: &'a BTreeMap<String, manifest::Profile>,
        location: &Location<'a>,
    ) -> Result<Self, Diagnostic> {
        let (mut lineage, mut next) = (Vec::<(&str, _, _)>::new(), Some(name));
        while let Some(name) = next {
            if !names(tables).any(|known| known == name) {
                let error =
                    Diagnostic::error("unknown-profile", format!("there is no profile `{name}`"));
                return Err(error.hint(suggest(name, names(tables))));
            }
            if lineage.iter().any(|(seen, ..)| *seen == name) {
                let error = Diagnostic::error(
                    "bad-profile",
                    format!("the profile `{name}` inherits from itself"),
                );
                return Err(error
                    .hint("remove an `inherits`; without one, a profile inherits from `default`"));
            }
            let table = tables.get(name);
            lineage.push((name, table, location.key(name)));
            next = table
                .and_then(|table| table.inherits.as_deref())
                .or((name != DEFAULT).then_some(DEFAULT));
        }
        Ok(Self(lineage))
    }

    fn get<T>(&self, setting: impl Fn(&manifest::Profile) -> Option<T>) -> Option<T> {
        self.0.iter().find_map(|(_, table, _)| setting((*table)?))
    }

    /// Where the setting at a path of keys is written.
    fn span(&self, path: &[&str]) -> Range<usize> {
        let mut locations = self.0.iter().map(|(.., location)| {
            path.iter().fold(location.clone(), |location, key| location.key(key))
        });
        locations.find(Location::is_written).map(|location| location.span).unwrap_or_default()
    }

    fn profile(&self) -> Profile {
        let effort = |(name, table, _): &(&str, Option<&manifest::Profile>, _)| {
            table.and_then(|table| table.effort).or((*name == RELEASE).then_some(Effort::Best))
        };
        let limits = [
            ("pages", self.get(|table| Some(u64::from(table.budget.as_ref()?.pages?.0)))),
            ("gpu_memory", self.get(|table| Some(table.budget.as_ref()?.gpu_memory?.0))),
            ("bytes", self.get(|table| Some(table.budget.as_ref()?.bytes?.0))),
        ];
        Profile {
            name: self.0[0].0.to_owned(),
            scale: self.get(|table| table.scale).map_or(1.0, |scale| scale.0),
            filter: self.get(|table| table.filter).unwrap_or_default(),
            premultiplied: self.get(|table| table.premultiplied).unwrap_or(false),
            effort: self.0.iter().find_map(effort).unwrap_or_default(),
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
    errors: &mut Diagnostics<'_>,
) -> Profile {
    if let Some(name) = tables.keys().nth(MAX_PROFILES) {
        let error =
            Diagnostic::error("bad-profile", "there are more profiles than the limit of 100");
        errors.add(&location.key(name).name, error.hint("remove some"));
        return Lineage(vec![(DEFAULT, None, location.clone())]).profile();
    }
    for name in tables.keys() {
        // It becomes part of a folder's name, on systems that ignore letter case too.
        if name.is_empty()
            || name.len() > 64
            || !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
        {
            let error = Diagnostic::error("bad-profile", format!("`{name}` cannot name a profile"));
            errors.add(
                &location.key(name).name,
                error.hint("use up to 64 small letters, digits, `-` and `_`"),
            );
        }
        match Lineage::new(name, tables, location) {
            Ok(lineage) => lineage
                .profile()
                .mismatch()
                .into_iter()
                .for_each(|error| errors.add(&lineage.span(&["codec"]), error)),
            Err(error) => errors.add(&location.key(name).key("inherits").span, error),
        }
    }
    let lineage = Lineage::new(wanted, tables, location).unwrap_or_else(|error| {
        errors.found.extend((!names(tables).any(|name| name == wanted)).then_some(error));
        Lineage(vec![(DEFAULT, None, location.clone())])
    });
    lineage.profile()
}

impl Profile {
    fn mismatch(&self) -> Option<Diagnostic> {
        let (codec, format) = (self.codec.name()?, self.format.extension());
        let fits =
            self.format == Format::Ktx2 || (self.format, self.codec) == (Format::Dds, Codec::Bc7);
        let error =
            Diagnostic::error("bad-profile", format!("a `{format}` file cannot hold `{codec}`"));
        (!fits).then(|| {
            error.hint("set `format = \"ktx2\"` in the same profile, or `codec = \"none\"`")
        })
    }

    /// The side of a block of texels.
    pub fn block(&self) -> u32 {
        if self.codec == Codec::None { 1 } else { 4 }
    }

    /// Words for the settings that decide where sprites go. Profiles with the same share a locked layout.
    pub fn geometry(&self) -> String {
        let marks = [
            (self.filter == Filter::Nearest, ", nearest".to_owned()),
            (self.mipmaps > 0, format!(", {} mipmaps", self.mipmaps)),
            (self.block() > 1, ", blocks".to_owned()),
        ];
        marks
            .into_iter()
            .filter(|(applies, _)| *applies)
            .fold(format!("scale {}", self.scale), |words, (_, mark)| words + &mark)
    }
}
