//! Checks that each export's engine supports the project's settings and names.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;

use assetc_runtime::diagnostic::Diagnostic;

use super::{Atlas, Catalogue, Profile};
use crate::export::{Names, WholeBlocks};
use crate::manifest::document::{Diagnostics, Location};

/// Names past this many, for one export, are not listed.
const MAX_NAMES: usize = 20;

pub fn check(
    profile: &Profile,
    catalogue: &Catalogue,
    atlases: &BTreeMap<String, Atlas>,
    root: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) {
    let names = LazyCell::new(|| Names {
        sprites: catalogue.sprites.iter().map(|sprite| &*sprite.id).collect(),
        animations: catalogue.animations.keys().map(String::as_str).collect(),
        has_normals: catalogue.has_normals(),
    });
    for exporter in profile.exporters() {
        let mut report = |span: &Range<usize>, problem: &str, fix: &str| {
            let message = format!("{} {problem}", exporter.title);
            let hint = format!(
                "{fix}, or leave `{}` out of `exports` in the profile `{}`",
                exporter.key, profile.name
            );
            diagnostics.add(span, Diagnostic::error("bad-export", message).hint(hint));
        };
        for storage in atlases.values().map(|atlas| atlas.storage) {
            if !(exporter.takes)(storage.format, storage.codec) {
                let problem = format!("cannot load {}", storage.describe());
                report(&profile.exports_span, &problem, exporter.format_hint);
            } else if profile.premultiplied
                && let Some(problem) = (exporter.no_premultiplied)(storage.format)
            {
                report(&profile.exports_span, problem, "set `premultiplied = false`");
            } else if exporter.whole_blocks == WholeBlocks::All
                && profile.needs_full_chain()
                && profile.mipmaps > 0
                && storage.block() > 1
            {
                let problem = "cannot load the smallest mip levels, which another export needs";
                report(&profile.exports_span, problem, "give each engine its own profile");
            }
        }
        for (name, atlas) in atlases {
            if atlas.packing.rotate
                && let Some(problem) = exporter.no_rotation
            {
                let span = root.key("atlas").key(name).key("rotate").span;
                report(&span, problem, "set `rotate = false`");
            }
        }
        for problem in (exporter.check_names)(&names).iter().take(MAX_NAMES) {
            report(&profile.exports_span, problem, "rename the file");
        }
    }
}
