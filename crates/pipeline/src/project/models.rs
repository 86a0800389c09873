//! A .blend file gives a sprite for each frame in each direction.

use std::sync::Arc;

use assetc_image::sprite::{AO, COLOR, HEIGHT, NORMAL};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::{Material, NORMAL_X, NORMAL_Y};

use super::discover::Found;
use super::parts::{MAX_PARTS, Numbering, Parts, Traits};
use super::rules::{Stack, Table};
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

pub fn is_model(stack: &Stack<'_, '_>) -> bool {
    stack.get(|settings| settings.model.blend.as_ref()).is_some()
}

/// Reports the keys of a table that can have no effect.
pub fn check(table: &Table<'_>, reaches_a_model: bool, errors: &mut Diagnostics<'_>) {
    let keys = &table.settings.model;
    for key in keys.given() {
        let (message, hint) = match key {
            _ if !reaches_a_model => (
                format!("`{key}` is for models, and this table applies to none"),
                "write it in a rule that has `blend`, or under the id of a whole model",
            ),
            "elevation" | "pixels_per_unit" if keys.camera.is_some() => {
                (format!("`{key}` has no effect beside `camera`"), "remove one of them")
            }
            _ => continue,
        };
        errors.add(
            &table.location.key(key).name,
            Diagnostic::error("unknown-key", message).hint(hint),
        );
    }
}

pub fn parts(
    found: &Found,
    stack: &Stack<'_, '_>,
    material: &Material,
    tree: &mut Tree,
) -> Result<Parts, Diagnostic> {
    let given = stack.layers();
    let settings = Arc::new(settings(stack, material));
    if stack.grid().is_some() {
        let error = Diagnostic::error("bad-grid", "a model cannot be cut by a `grid`");
        return Err(error.hint("remove it; `frames` and `directions` give a model many sprites"));
    }
    if settings.pictures() as u64 > MAX_PARTS {
        let error = Diagnostic::error("bad-value", "this model would give over 65,536 sprites");
        return Err(error.hint("ask for fewer `frames` or `directions`"));
    }
    let normal =
        (material.field(NORMAL_X).is_some() && !given.contains_key(HEIGHT)).then_some(NORMAL);
    let layers = Vec::from_iter(normal.into_iter().chain([AO]).map(str::to_owned));
    let layers = [layers, settings.fields.clone()].concat();

    let directions = match &settings.turns[..] {
        [_] => vec![String::new()],
        turns => turns.iter().map(|degrees| format!("_{:03}", degrees.round())).collect(),
    };
    let frames = match &settings.frames[..] {
        [] | [_] => vec![String::new()],
        frames => frames.iter().map(|frame| format!("_{frame:04}")).collect(),
    };
    let endings =
        directions.iter().flat_map(|way| frames.iter().map(move |frame| format!("{way}{frame}")));
    let numbering = if settings.pictures() > 1 { Numbering::Frame } else { Numbering::Loose };
    let sprite = |(number, ending)| {
        let shot = Some(Shot { settings: settings.clone(), number });
        (ending, Traits { shot, layers: layers.clone(), numbering, ..Traits::default() })
    };

    // An override may name another file than the one that its rule found.
    let own = stack.0[1..].iter().rev().find_map(|table| table.layers.get(COLOR)?.pattern.as_ref());
    let find = |path: String| {
        let hint = "give the path of a .blend file";
        tree.find(&path, false).map_err(|miss| miss.explain(&path, || tree.respell(&path), hint))
    };
    let file = own.map(|pattern| pattern.fill(&found.id)).map(find).transpose()?;
    Ok(Parts { sprites: endings.enumerate().map(sprite).collect(), file, ..Parts::default() })
}

fn settings(stack: &Stack<'_, '_>, material: &Material) -> Settings {
    let step = stack.get(|keys| keys.model.frame_step).map_or(1, |step| step.0 as usize);
    let directions = stack.get(|keys| keys.model.directions).map_or(1, |count| count.0);
    let fields = material.fields().iter().map(|field| field.name.clone());
    Settings {
        size: stack.get(|keys| Some(keys.model.size.as_ref()?.0.clone())).unwrap_or_default(),
        supersample: stack.get(|keys| keys.supersample).map_or(4, |factor| factor.0),
        camera: stack.get(|keys| keys.model.camera.clone()),
        elevation: stack.get(|keys| keys.model.elevation).map_or(0.0, |degrees| degrees.0),
        pixels_per_unit: stack.get(|keys| Some(keys.model.pixels_per_unit?.0)),
        frames: stack
            .get(|keys| keys.model.frames)
            .map_or(Vec::new(), |FrameRange([first, last])| (first..=last).step_by(step).collect()),
        turns: (0..directions).map(|n| f64::from(360 * n) / f64::from(directions)).collect(),
        samples: stack.get(|keys| keys.model.samples).map_or(16, |count| count.0),
        ao_distance: stack.get(|keys| keys.model.ao_distance).map_or(1.0, |distance| distance.0),
        fields: fields.filter(|name| ![NORMAL_X, NORMAL_Y, AO].contains(&&**name)).collect(),
    }
}
