//! PixiJS 8: a spritesheet for each page. The first brings in the others.

use std::collections::BTreeMap;

use assetc_image::texture::Format;
use assetc_runtime::index::{Borders, Sprite};
use serde_json::{Map, Value, json};

use super::{Exporter, File, Input, Sheet, sheet_numbers, sheets};
use crate::cache::StoreError;

pub const EXPORTER: Exporter = Exporter {
    key: "pixi",
    title: "PixiJS",
    formats: &[Format::Png, Format::Webp],
    no_premultiplied: Some("multiplies each page by its alpha as it loads it"),
    check_names: |names| {
        let all = names.sprites.iter().chain(&names.animations);
        all.filter(|name| **name == "__proto__")
            .map(|name| format!("cannot keep anything under the name `{name}`"))
            .collect()
    },
    write,
    ..Exporter::DEFAULT
};

fn write(input: &Input<'_>) -> Result<Vec<File>, StoreError> {
    let index = input.index;
    let sheets = sheets(index);
    let number_of = sheet_numbers(index);
    let name =
        |number| if number == 0 { "pixi.json".to_owned() } else { format!("pixi-{number}.json") };
    // A sheet's own animations get `undefined` for a frame on another page, so those that span
    // pages are only in the first sheet's `meta`.
    let mut whole = vec![BTreeMap::new(); sheets.len()];
    for (name, animation) in &index.animations {
        let numbers: Vec<_> =
            animation.frames.iter().map(|id| number_of(&index.sprites[id])).collect();
        if numbers.iter().all(|number| *number == numbers[0]) {
            whole[numbers[0]].insert(name, &animation.frames);
        }
    }
    let file = |(number, Sheet { page, sprites }): (usize, &Sheet<'_>)| {
        let frames: Map<_, _> = sprites
            .iter()
            .map(|(id, sprite)| ((*id).to_owned(), frame(sprite, index.scale)))
            .collect();
        let mut meta = json!({
            "app": "assetc", "image": page.color, "format": "RGBA8888", "size": {"w": page.width, "h": page.height}, "scale": index.scale,
        });
        if number == 0 {
            meta["related_multi_packs"] = (1..sheets.len()).map(name).collect();
            meta["animations"] = json!(index.animations);
        }
        File::text(
            name(number),
            format!("{}\n", json!({"frames": frames, "animations": whole[number], "meta": meta})),
        )
    };
    Ok(sheets.iter().enumerate().map(file).collect())
}

fn frame(sprite: &Sprite, scale: f64) -> Value {
    let mut frame = geometry(sprite);
    frame["anchor"] = json!({"x": sprite.pivot[0], "y": sprite.pivot[1]});
    if let Some(Borders { left, top, right, bottom }) = sprite.borders {
        // These alone are not divided by the sheet's scale.
        let [left, top, right, bottom] =
            [left, top, right, bottom].map(|width| f64::from(width) / scale);
        frame["borders"] = json!({"left": left, "top": top, "right": right, "bottom": bottom});
    }
    frame
}

/// The fields that Phaser reads too.
pub fn geometry(sprite: &Sprite) -> Value {
    let &Sprite { x, y, width, height, rotated, trim_x, trim_y, frame_width, frame_height, .. } =
        sprite;
    json!({
        "frame": {"x": x, "y": y, "w": width, "h": height},
        "rotated": rotated,
        "trimmed": width != frame_width || height != frame_height,
        "spriteSourceSize": {"x": trim_x, "y": trim_y, "w": width, "h": height},
        "sourceSize": {"w": frame_width, "h": frame_height},
    })
}
