//! Whether a project's settings and names are ones that its exports' engines can take.

use std::collections::BTreeMap;

use assetc_runtime::diagnostic::Diagnostic;

use super::{Atlas, Catalogue, Profile};
use crate::export::Names;
use crate::manifest::document::{Diagnostics, Location};

/// Names past this many, for one export, are not listed.
const MAX_NAMES: usize = 20;

pub fn check(
    profile: &Profile,
    (catalogue, atlases): (&Catalogue, &BTreeMap<String, Atlas>),
    root: &Location<'_>,
    errors: &mut Diagnostics<'_>,
) {
    let names = std::cell::LazyCell::new(|| Names {
        sprites: catalogue.sprites.iter().map(|sprite| &*sprite.id).collect(),
        animations: catalogue.animations.keys().map(String::as_str).collect(),
        has_normals: catalogue.has_normals(),
    });
    for exporter in profile.exports.iter().map(|export| export.exporter()) {
        let mut refuse = |span, trouble: &str, fix: &str| {
            let error = Diagnostic::error("bad-export", format!("{} {trouble}", exporter.title));
            errors.add(
                &span,
                error.hint(format!(
                    "{fix}, or leave `{}` out of `exports` in the profile `{}`",
                    exporter.key, profile.name
                )),
            );
        };
        let here = || profile.exports_span.clone();
        if !exporter.formats.contains(&profile.format) {
            refuse(
                here(),
                &format!("cannot load `{}` pages from this export", profile.format.extension()),
                "set `format = \"png\"`",
            );
        }
        if let Some(trouble) = exporter.no_premultiplied.filter(|_| profile.premultiplied) {
            refuse(here(), trouble, "set `premultiplied = false`");
        }
        for (name, _) in atlases.iter().filter(|(_, atlas)| atlas.packing.rotate) {
            let span = root.key("atlas").key(name).key("rotate").span;
            exporter
                .no_rotation
                .into_iter()
                .for_each(|trouble| refuse(span.clone(), trouble, "set `rotate = false`"));
        }
        for trouble in (exporter.check_names)(&names).iter().take(MAX_NAMES) {
            refuse(here(), trouble, "rename the file");
        }
    }
}
