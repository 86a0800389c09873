//! Checks what a `[world]` table says besides its files: its objects, layers and classes.

use std::collections::BTreeSet;
use std::ops::Range;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::YAxis;
use assetc_runtime::world::levels::PreviousNames;
use assetc_runtime::world::placement::PlacementError;
use rayon::prelude::*;

use super::Catalogue;
use super::levels::PlacedLevel;
use super::tree::SourceFile;
use super::world_files::FoundWorld;
use crate::hints::nearest;
use crate::import::canonical;
use crate::import::level::ClassSprites;
use crate::import::text::{Encoding, UTF_8};
use crate::manifest::WorldLayer;
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::placement::Object;
use crate::world_writer::{Batch, LayerSettings};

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
    pub layers: Vec<LayerSettings>,
    pub classes: ClassSprites,
    /// Whether a table with `{id}` in its name gives it.
    pub matches_pattern: bool,
    pub previous_names: PreviousNames,
}

pub fn check(
    name: String,
    found: FoundWorld<'_>,
    mut levels: Vec<PlacedLevel>,
    catalogue: &Catalogue,
    diagnostics: &mut Diagnostics<'_>,
) -> World {
    levels.par_iter_mut().for_each(|level| level.find_sprites(catalogue));
    let y_axis = found.get("y_axis", |table| &table.y_axis).map_or(YAxis::Down, |(axis, _)| *axis);
    let encoding = found.get("encoding", |table| &table.encoding).map_or(UTF_8, |(name, _)| name.0);
    let (inline, id_spans): (Batch, _) = match found.get("objects", |table| &table.objects) {
        Some((objects, location)) => check_objects(objects, &location, catalogue, diagnostics),
        None => Default::default(),
    };
    let layers = match found.get("layers", |table| &table.layers) {
        Some((layers, location)) => {
            // Other objects may give any layer, and most of a pattern's worlds lack some layers.
            if found.files.is_empty() && inline.len() == 0 && !found.matches_pattern {
                check_layer_spelling(layers, &location, &levels, diagnostics);
            }
            check_layers(layers, &location, diagnostics)
        }
        None => Vec::new(),
    };
    let classes = check_classes(&found, &levels, catalogue, diagnostics);
    World {
        name,
        y_axis,
        files: found.files,
        encoding,
        levels,
        inline,
        id_spans,
        layers,
        classes,
        matches_pattern: found.matches_pattern,
        previous_names: PreviousNames::default(),
    }
}

fn check_layers(
    tables: &[WorldLayer],
    location: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) -> Vec<LayerSettings> {
    let mut layers = Vec::new();
    let mut names = BTreeSet::new();
    for (number, table) in tables.iter().enumerate() {
        let location = location.item(number);
        let Some(name) = &table.name else {
            let error = Diagnostic::error("missing-key", "this layer has no `name`");
            diagnostics
                .add_missing(&location, error.hint("add a line such as `name = \"ground\"`"));
            continue;
        };
        if !names.insert(&name.0) {
            let error = Diagnostic::error(
                "duplicate-id",
                format!("the layer `{}` is listed twice", name.0),
            );
            diagnostics.add(&location.key("name").span, error.hint("merge the two tables"));
        }
        let mut properties = Vec::new();
        for (name, value) in table.properties.iter().flatten() {
            let json = serde_json::to_string(&value.0).expect("a value can be serialised");
            properties.push((name.clone(), json));
        }
        layers.push(LayerSettings {
            name: name.0.clone(),
            visible: table.visible,
            opacity: table.opacity.map(|opacity| opacity.0),
            tint: table.tint.map(|tint| tint.0),
            parallax: table.parallax.map(|parallax| parallax.0),
            sort: table.sort,
            solid: table.solid,
            properties,
        });
    }
    layers
}

fn check_layer_spelling(
    tables: &[WorldLayer],
    location: &Location<'_>,
    levels: &[PlacedLevel],
    diagnostics: &mut Diagnostics<'_>,
) {
    let known = BTreeSet::from_iter(levels.iter().flat_map(|level| &level.summary().layers));
    let listed = BTreeSet::from_iter(tables.iter().flat_map(|table| &table.name).map(|n| &n.0));
    for (number, table) in tables.iter().enumerate() {
        if let Some(name) = table.name.as_ref().map(|name| &name.0)
            && !known.contains(name)
            && let Some(spelling) = nearest(name, known.difference(&listed).map(|n| n.as_str()))
        {
            let warning = Diagnostic::warning("no-match", format!("no level has a layer `{name}`"));
            let span = location.item(number).key("name").span;
            diagnostics.add(&span, warning.hint(format!("did you mean `{spelling}`?")));
        }
    }
}

fn check_classes(
    found: &FoundWorld<'_>,
    levels: &[PlacedLevel],
    catalogue: &Catalogue,
    diagnostics: &mut Diagnostics<'_>,
) -> ClassSprites {
    let mut classes = ClassSprites::new();
    let Some((table, location)) = found.get("classes", |table| &table.classes) else {
        return classes;
    };
    let used = BTreeSet::from_iter(levels.iter().flat_map(|level| &level.summary().classes));
    for (class, sprite) in table {
        let location = location.key(class);
        let sprite = canonical(sprite).into_owned();
        if let Some(&first) = catalogue.frames_of(&sprite).first() {
            classes.insert(class.clone(), (sprite, catalogue.sprites[first].style.pivot));
        } else if let Some(error) = catalogue.unknown_name_error(&sprite) {
            diagnostics.add(&location.span, error);
        }
        // Of a pattern's worlds, most have only some of its classes.
        let others = used.iter().filter(|&&other| !table.contains_key(other));
        if !found.matches_pattern
            && !used.contains(class)
            && let Some(spelling) = nearest(class, others.map(|other| other.as_str()))
        {
            let warning =
                Diagnostic::warning("no-match", format!("no object has the class `{class}`"));
            diagnostics.add(&location.name, warning.hint(format!("did you mean `{spelling}`?")));
        }
    }
    classes
}

/// Returns the objects, and where the id of each is written.
fn check_objects(
    objects: &[Object],
    location: &Location<'_>,
    catalogue: &Catalogue,
    diagnostics: &mut Diagnostics<'_>,
) -> (Batch, Vec<Range<usize>>) {
    let mut inline = Batch::default();
    let mut id_spans = Vec::new();
    for (number, object) in objects.iter().enumerate() {
        let location = location.item(number);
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
    (inline, id_spans)
}
