//! `assetc world quads`.

use std::io::Write;

use assetc_runtime::draw::{Camera, DrawList, Quad};
use assetc_runtime::world::Rect;
use serde_json::json;

use super::open_world::OpenWorld;
use crate::cli::{CommandResult, print};

pub fn run(mut opened: OpenWorld, area: Rect, seconds: f64, out: &mut impl Write) -> CommandResult {
    let mut list = DrawList::new(&opened.take_index()?);
    let camera = Camera::new(area);
    let updated = match &opened.save {
        Some((_, save)) => list.update(save, camera, seconds),
        None => list.update(&*opened.world, camera, seconds),
    };
    updated.map_err(|error| opened.error(error))?;
    for &Quad { corners, uv, color, page, sprite, layer, object } in list.quads() {
        let object = (object != Quad::NO_OBJECT).then(|| object.to_string());
        let sprite = list.sprites().id(sprite);
        let line = json!({
            "sprite": sprite, "page": page, "corners": corners, "uv": uv, "color": color,
            "layer": layer, "object": object,
        });
        print::json(out, &line)?;
    }
    Ok(())
}
