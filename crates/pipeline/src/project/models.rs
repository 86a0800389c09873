//! A .blend file gives a sprite for each frame in each direction.

use std::sync::Arc;

use assetc_image::sprite::{AO, COLOR, HEIGHT, NORMAL};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::{Material, NORMAL_X, NORMAL_Y};

use super::discover::FoundSprite;
use super::parts::{MAX_PARTS, Metadata, Numbering, Parts};
use super::rules::Table;
use super::style::TableStack;
use super::tree::Tree;
use crate::blender::Settings;
use crate::manifest::document::Diagnostics;
use crate::manifest::values::FrameRange;

/// One of a model's pictures.
#[derive(Clone)]
pub struct Shot {
    /// The shots of one model share it.
    pub settings: Arc<Settings>,
    pub number: usize,
}

pub fn is_model(stack: &TableStack<'_, '_>) -> bool {
    stack.get(|settings| settings.model.blend.as_ref()).is_some()
}

/// Reports the keys of a table that can have no effect.
pub fn check(table: &Table<'_>, reaches_a_model: bool, diagnostics: &mut Diagnostics<'_>) {
    let keys = &table.settings.model;
    for key in keys.given() {
        let span = table.location.key(key).name;
        if !reaches_a_model {
            let message = format!("`{key}` is for models, and this table applies to none");
            let hint = "write it in a rule that has `blend`, or under the id of a whole model";
            diagnostics.add(&span, Diagnostic::error("unknown-key", message).hint(hint));
        } else if keys.camera.is_some() && ["elevation", "pixels_per_unit"].contains(&key) {
            let message = format!("`{key}` has no effect beside `camera`");
            diagnostics
                .add(&span, Diagnostic::error("unknown-key", message).hint("remove one of them"));
        }
    }
}

pub fn parts(
    found: &FoundSprite,
    stack: &TableStack<'_, '_>,
    material: &Material,
    tree: &mut Tree,
) -> Result<Parts, Diagnostic> {
    let settings = Arc::new(settings(stack, material));
    if stack.grid().is_some() {
        let error = Diagnostic::error("bad-grid", "a model cannot be cut by a `grid`");
        return Err(error.hint("remove it; `frames` and `directions` give a model many sprites"));
    }
    if settings.pictures() as u64 > MAX_PARTS {
        let error = Diagnostic::error("bad-value", "this model would give over 65,536 sprites");
        return Err(error.hint("ask for fewer `frames` or `directions`"));
    }
    let mut layers = Vec::new();
    if material.field(NORMAL_X).is_some() && !stack.layers().contains_key(HEIGHT) {
        layers.push(NORMAL.to_owned());
    }
    layers.push(AO.to_owned());
    layers.extend_from_slice(&settings.fields);

    let directions = match &settings.turns[..] {
        [_] => vec![String::new()],
        turns => turns.iter().map(|degrees| format!("_{:03}", degrees.round())).collect(),
    };
    let frames = match &settings.frames[..] {
        [] | [_] => vec![String::new()],
        frames => frames.iter().map(|frame| format!("_{frame:04}")).collect(),
    };
    let numbering = if settings.pictures() > 1 { Numbering::Frame } else { Numbering::Sequence };
    let mut parts = Parts::default();
    for direction in &directions {
        for frame in &frames {
            let shot = Some(Shot { settings: settings.clone(), number: parts.sprites.len() });
            let metadata =
                Metadata { shot, layers: layers.clone(), numbering, ..Metadata::default() };
            parts.sprites.push((format!("{direction}{frame}"), metadata));
        }
    }

    // An override may name another file than the one that its rule found.
    let overridden = stack.overrides().find_map(|table| table.layers.get(COLOR)?.pattern.as_ref());
    if let Some(pattern) = overridden {
        let path = pattern.fill(&found.id);
        parts.file = Some(tree.require(&path, "give the path of a .blend file")?);
    }
    Ok(parts)
}

fn settings(stack: &TableStack<'_, '_>, material: &Material) -> Settings {
    let step = stack.get(|keys| keys.model.frame_step).map_or(1, |step| step.0 as usize);
    let directions = stack.get(|keys| keys.model.directions).map_or(1, |count| count.0);
    let frames = match stack.get(|keys| keys.model.frames) {
        Some(FrameRange([first, last])) => (first..=last).step_by(step).collect(),
        None => Vec::new(),
    };
    let fields = material.fields().iter().map(|field| field.name.clone());
    Settings {
        size: stack.get(|keys| Some(keys.model.size.as_ref()?.0.clone())).unwrap_or_default(),
        supersample: stack.get(|keys| keys.supersample).map_or(4, |factor| factor.0),
        camera: stack.get(|keys| keys.model.camera.clone()),
        elevation: stack.get(|keys| keys.model.elevation).map_or(0.0, |degrees| degrees.0),
        pixels_per_unit: stack.get(|keys| Some(keys.model.pixels_per_unit?.0)),
        frames,
        turns: (0..directions).map(|n| f64::from(360 * n) / f64::from(directions)).collect(),
        samples: stack.get(|keys| keys.model.samples).map_or(16, |count| count.0),
        ao_distance: stack.get(|keys| keys.model.ao_distance).map_or(1.0, |distance| distance.0),
        fields: fields.filter(|name| ![NORMAL_X, NORMAL_Y, AO].contains(&&**name)).collect(),
    }
}
