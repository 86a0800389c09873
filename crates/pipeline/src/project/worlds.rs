//! `[world]` tables become lists of placement files, and batches of the objects in levels and in
//! the manifest.

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::Details;
use assetc_runtime::world::placement::{Placement, Refusal};

use super::discover::{left_out_by_case, missing_folder, no_match};
use super::levels::Levels;
use super::pattern::WILDCARDS;
use super::tree::{SourceFile, Tree};
use super::{Catalogue, World, pattern};
use crate::hints::nearest;
use crate::import::canonical;
use crate::import::text::UTF_8;
use crate::manifest;
use crate::manifest::document::{Diagnostics, Location};
use crate::world_writer::Batch;

/// The files that a world's `placements` name.
pub fn find_files(
    table: &manifest::World,
    location: &Location<'_>,
    tree: &mut Tree,
    errors: &mut Diagnostics<'_>,
) -> Vec<SourceFile> {
    let mut files = Vec::new();
    for (number, written) in table.placements.iter().flat_map(|list| &list.0).enumerate() {
        let span = location.key("placements").item(number).span;
        match matches(written, tree, |warning| errors.add(&span, warning)) {
            Ok(matched) => files.extend(matched),
            Err(error) => errors.add(&span, error),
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
    errors: &mut Diagnostics<'_>,
) -> World {
    let y_axis = table.y_axis.unwrap_or_default();
    let levels = levels.with_sprites(catalogue);
    let (mut inline, mut id_spans) = (Batch::default(), Vec::new());
    for (number, object) in table.objects.iter().flatten().enumerate() {
        let location = location.key("objects").item(number);
        id_spans.push(location.key("id").span);
        let sprite = canonical(object.sprite.as_deref().unwrap_or_default());
        if !sprite.is_empty() && catalogue.frames_of(&sprite).is_empty() {
            catalogue
                .unknown_name_error(&sprite)
                .into_iter()
                .for_each(|error| errors.add(&location.key("sprite").span, error));
        }
        for (key, _) in
            [("x", object.x), ("y", object.y)].iter().filter(|(_, number)| number.is_none())
        {
            let error = Diagnostic::error("missing-key", format!("this object has no `{key}`"));
            errors.missing(&location, error.hint(format!("add a line such as `{key} = 0`")));
        }
        if let Err(Refusal { key, message, hint }) =
            inline.push(placement(object, &sprite), number as u32)
            && (location.key(key).is_written() || !errors.explains(&location))
        {
            errors
                .add(&location.key(key).span, Diagnostic::error("bad-object", message).hint(hint));
        }
    }
    let encoding = table.encoding.map_or(UTF_8, |encoding| encoding.0);
    World { name: name.to_owned(), y_axis, files, encoding, levels, inline, id_spans }
}

fn placement<'a>(object: &'a manifest::Object, sprite: &'a str) -> Placement<'a> {
    let &manifest::Object { id, shape, rotation, scale, scale_x, scale_y, width, height, .. } =
        object;
    let properties = object
        .properties
        .iter()
        .flatten()
        .map(|(name, value)| (&**name, value.0.clone()))
        .collect();
    let points = object.points.iter().flatten().map(|point| point.0).collect();
    let details = Details::new(object.name.as_deref().unwrap_or_default(), points, properties);
    let [x, y] = [object.x, object.y].map(Option::unwrap_or_default);
    let flip = [object.flip_x, object.flip_y].map(Option::unwrap_or_default);
    let layer = object.layer.as_ref().map_or("", |layer| &layer.0);
    Placement {
        id,
        sprite,
        shape,
        x,
        y,
        rotation,
        scale,
        scale_x,
        scale_y,
        width,
        height,
        flip,
        layer,
        details,
    }
}

fn matches(
    written: &str,
    tree: &mut Tree,
    warn: impl FnMut(Diagnostic),
) -> Result<Vec<SourceFile>, Diagnostic> {
    let text = pattern::normalise(written)?;
    let Some(wildcard) = text.find(WILDCARDS) else {
        let hint = "paths are relative to the manifest";
        return tree
            .find(&text, false)
            .map(|file| vec![file])
            .map_err(|miss| miss.explain(&text, || tree.respell(&text), hint));
    };
    let (folder, start) = pattern::split(&text[..wildcard]);
    let depth =
        if text.contains("**") { usize::MAX } else { text[wildcard..].matches('/').count() + 1 };
    let files = tree
        .walk(folder, start, depth)
        .map_err(|miss| missing_folder(&text, folder, miss, tree))?;

    let glob = pattern::glob(&lower_extension(&text), false)?;
    let (matched, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| glob.is_match(lower_extension(&file.name)));
    if matched.is_empty() {
        let (stem, extension) = text.rsplit_once('.').unwrap_or((&text, ""));
        let right = nearest(
            extension,
            others.iter().filter_map(|file| Some(file.name.rsplit_once('.')?.1)),
        );
        return Err(no_match(
            &text,
            right.filter(|right| *right != extension).map(|right| format!("{stem}.{right}")),
        ));
    }
    let caseless = pattern::glob(&text.to_lowercase(), false)?;
    let near_misses = others.iter().filter(|file| caseless.is_match(file.name.to_lowercase()));
    near_misses.map(|file| left_out_by_case(&file.name)).for_each(warn);
    matched.iter().for_each(|file| tree.mark(file));
    Ok(matched)
}

fn lower_extension(path: &str) -> String {
    match path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')) {
        Some((stem, extension)) => format!("{stem}.{}", extension.to_ascii_lowercase()),
        None => path.to_owned(),
    }
}
