//! `[world]` tables become lists of placement files, and batches of the objects in levels and in
//! the manifest.

use std::ops::Range;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::YAxis;
use assetc_runtime::world::placement::PlacementError;

use super::discover::{missing_folder, no_match, wrong_case_warning};
use super::levels::{Levels, PlacedLevel};
use super::pattern::WILDCARDS;
use super::tree::{SourceFile, Tree};
use super::{Catalogue, pattern};
use crate::hints::nearest;
use crate::import::canonical;
use crate::import::text::{Encoding, UTF_8};
use crate::manifest;
use crate::manifest::document::{Diagnostics, Location};
use crate::world_writer::Batch;

pub struct World {
    pub name: String,
    pub y_axis: YAxis,
    /// Its CSV and JSON Lines files.
    pub files: Vec<SourceFile>,
    /// The encoding of its CSV files.
    pub encoding: &'static Encoding,
    pub levels: Vec<PlacedLevel>,
    /// The objects in the manifest. The origin of each is its index in `id_spans`.
    pub inline: Batch,
    pub id_spans: Vec<Range<usize>>,
}

/// The files that a world's `placements` name.
pub fn find_files(
    table: &manifest::World,
    location: &Location<'_>,
    tree: &mut Tree,
    diagnostics: &mut Diagnostics<'_>,
) -> Vec<SourceFile> {
    let mut files = Vec::new();
    for (number, written) in table.placements.iter().flat_map(|list| &list.0).enumerate() {
        let span = location.key("placements").item(number).span;
        match matching_files(written, tree, |warning| diagnostics.add(&span, warning)) {
            Ok(matched) => files.extend(matched),
            Err(error) => diagnostics.add(&span, error),
        }
    }
    files.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    files.dedup_by(|a, b| a.path == b.path);
    files
}

pub fn check(
    name: &str,
    table: &manifest::World,
    location: &Location<'_>,
    files: Vec<SourceFile>,
    levels: Levels,
    catalogue: &Catalogue,
    diagnostics: &mut Diagnostics<'_>,
) -> World {
    let y_axis = table.y_axis.unwrap_or_default();
    let levels = levels.with_sprites(catalogue);
    let mut inline = Batch::default();
    let mut id_spans = Vec::new();
    for (number, object) in table.objects.iter().flatten().enumerate() {
        let location = location.key("objects").item(number);
        id_spans.push(location.key("id").span);
        let sprite = canonical(object.sprite.as_deref().unwrap_or_default());
        if !sprite.is_empty()
            && catalogue.frames_of(&sprite).is_empty()
            && let Some(error) = catalogue.unknown_name_error(&sprite)
        {
            diagnostics.add(&location.key("sprite").span, error);
        }
        for (key, value) in [("x", object.x), ("y", object.y)] {
            if value.is_none() {
                let error = Diagnostic::error("missing-key", format!("this object has no `{key}`"));
                let hint = format!("add a line such as `{key} = 0`");
                diagnostics.add_missing(&location, error.hint(hint));
            }
        }
        let mut placement = object.placement();
        placement.sprite = &sprite;
        if let Err(PlacementError { key, message, hint }) = inline.push(placement, number as u32)
            && (location.key(key).is_written() || !diagnostics.has_rejected_key(&location))
        {
            let error = Diagnostic::error("bad-object", message).hint(hint);
            diagnostics.add(&location.key(key).span, error);
        }
    }
    let encoding = table.encoding.map_or(UTF_8, |encoding| encoding.0);
    World { name: name.to_owned(), y_axis, files, encoding, levels, inline, id_spans }
}

/// The files that a path or a glob names.
fn matching_files(
    written: &str,
    tree: &mut Tree,
    mut warn: impl FnMut(Diagnostic),
) -> Result<Vec<SourceFile>, Diagnostic> {
    let text = pattern::normalise(written)?;
    let Some(wildcard) = text.find(WILDCARDS) else {
        return Ok(vec![tree.require(&text, "paths are relative to the manifest")?]);
    };
    let (folder, start) = pattern::split(&text[..wildcard]);
    let depth =
        if text.contains("**") { usize::MAX } else { text[wildcard..].matches('/').count() + 1 };
    let files = tree
        .walk(folder, start, depth)
        .map_err(|not_found| missing_folder(&text, folder, not_found, tree))?;

    let glob = pattern::glob(&lower_extension(&text), false)?;
    let (matched, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| glob.is_match(lower_extension(&file.name)));
    if matched.is_empty() {
        let (stem, extension) = text.rsplit_once('.').unwrap_or((&text, ""));
        let extensions = others.iter().filter_map(|file| Some(file.name.rsplit_once('.')?.1));
        let similar = nearest(extension, extensions).filter(|similar| *similar != extension);
        return Err(no_match(&text, similar.map(|similar| format!("{stem}.{similar}"))));
    }
    let ignoring_case = pattern::glob(&text.to_lowercase(), false)?;
    for file in &others {
        if ignoring_case.is_match(file.name.to_lowercase()) {
            warn(wrong_case_warning(&file.name));
        }
    }
    for file in &matched {
        tree.mark_as_source(file);
    }
    Ok(matched)
}

fn lower_extension(path: &str) -> String {
    match path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')) {
        Some((stem, extension)) => format!("{stem}.{}", extension.to_ascii_lowercase()),
        None => path.to_owned(),
    }
}
