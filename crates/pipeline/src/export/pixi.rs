//! PixiJS 8: a spritesheet for each page, one that brings in all the others, and a manifest of bundles.

use std::collections::BTreeMap;

use assetc_image::texture::{Codec, Format};
use assetc_runtime::index::{Borders, Index, Sprite, Wrap};
use serde_json::{Map, Value, json};

use super::sheets::{Sheet, Sheets};
use super::{Exporter, File, Input, Mipmaps, WholeBlocks};

pub const EXPORTER: Exporter = Exporter {
    key: "pixi",
    title: "PixiJS",
    takes: |format, codec| format != Format::Ktx2 || matches!(codec, Codec::None | Codec::Basis),
    format_hint: "set `codec = \"basis\"`",
    takes_srgb: |_| false,
    whole_blocks: WholeBlocks::All,
    mipmaps: Mipmaps::Generated,
    no_premultiplied: |format| {
        format.is_container().then_some("takes every KTX2 and DDS file for straight alpha")
    },
    check_names: |names| {
        let all = names.sprites.iter().chain(&names.animations);
        all.filter(|name| **name == "__proto__")
            .map(|name| format!("cannot keep anything under the name `{name}`"))
            .collect()
    },
    write,
    ..Exporter::DEFAULT
};

fn write(input: &Input<'_>) -> Vec<File> {
    let index = input.index;
    let sheets = Sheets::new(index);
    let mut files = Vec::new();
    for (number, sheet) in sheets.list.iter().enumerate() {
        let mut json = spritesheet(sheet, number, &sheets);
        if number == 0 {
            let mut first = json.clone();
            first["meta"]["related_multi_packs"] = (1..sheets.list.len()).map(file_name).collect();
            first["meta"]["animations"] = json!(index.animations);
            files.push(File::text("pixi.json", format!("{first}\n")));
        }
        json["meta"]["animations"] = json!(BTreeMap::from_iter(sheet.animations.iter().copied()));
        files.push(File::text(file_name(number), format!("{json}\n")));
    }

    let mut bundles = Vec::new();
    for bundle in sheets.bundles() {
        let name = bundle.name().unwrap_or("all".to_owned());
        let asset = |&number: &usize| {
            let options = texture_options(&sheets.list[number], index);
            // PixiJS warns if two bundles use one alias. It loads each `src` once all the same.
            let alias = format!("{name}#{number}");
            json!({"alias": alias, "src": file_name(number), "data": {"textureOptions": options}})
        };
        bundles
            .push(json!({"name": name, "assets": Vec::from_iter(bundle.sheets.iter().map(asset))}));
    }
    files.push(File::text("pixi-manifest.json", format!("{}\n", json!({"bundles": bundles}))));
    files
}

fn file_name(number: usize) -> String {
    format!("pixi-{number}.json")
}

fn spritesheet(sheet: &Sheet<'_>, number: usize, sheets: &Sheets<'_>) -> Value {
    let Sheet { page, scale, sprites, animations } = sheet;
    let frames: Map<_, _> =
        sprites.iter().map(|(id, sprite)| ((*id).to_owned(), frame(sprite, *scale))).collect();
    // A sheet's own animations get `undefined` for a frame on another page, so those that span
    // pages are only in `meta`.
    let mut whole = BTreeMap::new();
    for (name, animation) in animations {
        if animation.frames.iter().all(|id| sheets.number_of_id(id) == number) {
            whole.insert(name, &animation.frames);
        }
    }
    let meta = json!({
        "app": "assetc", "image": page.color, "format": "RGBA8888", "size": {"w": page.width, "h": page.height}, "scale": scale,
    });
    json!({"frames": frames, "animations": whole, "meta": meta})
}

/// A spritesheet has no place for these, so only a bundle sets them by itself.
fn texture_options(sheet: &Sheet<'_>, index: &Index) -> Value {
    let mut options = json!({});
    if index.premultiplied {
        options["alphaMode"] = json!("premultiplied-alpha");
    }
    if index.mipmaps > 0 {
        options["autoGenerateMipmaps"] = json!(true);
    }
    if sheet.page.wrap == Wrap::Repeat {
        options["addressMode"] = json!("repeat");
    }
    options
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
