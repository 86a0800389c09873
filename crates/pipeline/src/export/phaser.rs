//! Phaser 3 and 4: a multi-atlas and its animations, for every page and for each atlas and world.

use assetc_image::texture::Plane;
use assetc_runtime::index::{Animation, Borders, Sprite};
use serde_json::{Value, json};

use super::sheets::{Sheet, Sheets};
use super::{Exporter, File, Input, Mipmaps, pixi};

/// An animation names the texture of each frame, so the atlas must be loaded under a known key.
const TEXTURE_KEY: &str = "sprites";
/// Phaser keeps frames in a plain object, beside one of its own.
const TAKEN: [&str; 3] = ["__BASE", "__proto__", "hasOwnProperty"];

pub const EXPORTER: Exporter = Exporter {
    key: "phaser",
    title: "Phaser",
    takes: |format, _| !format.is_container(),
    mipmaps: Mipmaps::Generated,
    no_rotation: Some("draws rotated frames wrongly in WebGL"),
    no_premultiplied: |_| Some("multiplies each page by its alpha as it loads it"),
    normals: Some(&Plane::Normal),
    check_names: |names| {
        let taken =
            names.sprites.iter().chain(&names.animations).filter(|name| TAKEN.contains(name));
        taken.map(|name| format!("has its own use for the name `{name}`")).collect()
    },
    write,
    ..Exporter::DEFAULT
};

fn write(input: &Input<'_>) -> Vec<File> {
    let sheets = Sheets::new(input.index);
    let mut files = Vec::new();
    for bundle in sheets.bundles() {
        let key = bundle.name().unwrap_or(TEXTURE_KEY.to_owned());
        let textures = Vec::from_iter(sheets.of(&bundle).map(texture));
        let atlas = json!({"textures": textures, "meta": {"app": "assetc"}});
        // Animations are global, and two bundles may each have the same one under their own key.
        let prefix = bundle.name().map_or(String::new(), |name| name + "/");
        let animations = sheets.animations(&bundle).into_iter();
        let animations = Vec::from_iter(
            animations.map(|(name, own)| animation(&format!("{prefix}{name}"), own, &key)),
        );
        let animations = json!({"anims": animations, "globalTimeScale": 1});
        files.push(File::text(bundle.file_name("phaser", "json"), format!("{atlas}\n")));
        let name = bundle.file_name("phaser-animations", "json");
        files.push(File::text(name, format!("{animations}\n")));
    }
    files
}

fn texture(Sheet { page, scale, sprites, .. }: &Sheet<'_>) -> Value {
    let frames: Vec<_> = sprites.iter().map(|(id, sprite)| frame(id, sprite, *scale)).collect();
    let mut texture = json!({
        "image": page.color, "format": "RGBA8888", "size": {"w": page.width, "h": page.height}, "scale": scale, "frames": frames,
    });
    if let Some(normal) = &page.normal {
        texture["normalMap"] = json!(normal);
    }
    texture
}

fn animation(name: &str, Animation { frames, fps, repeat, .. }: &Animation, key: &str) -> Value {
    let frames: Vec<_> = frames.iter().map(|id| json!({"key": key, "frame": id})).collect();
    // Phaser counts the plays after the first.
    let repeat = repeat.map_or(-1, |plays| i64::from(plays) - 1);
    json!({"key": name, "type": "frame", "frames": frames, "frameRate": fps, "repeat": repeat})
}

fn frame(id: &str, sprite: &Sprite, scale: f64) -> Value {
    let mut frame = pixi::geometry(sprite);
    frame["filename"] = json!(id);
    // Phaser keeps only the last page's own `scale`, and atlases may differ in theirs.
    frame["scale"] = json!(scale);
    frame["pivot"] = json!({"x": sprite.pivot[0], "y": sprite.pivot[1]});
    if let Some(Borders { left, top, right, bottom }) = sprite.borders {
        let [width, height] =
            [sprite.frame_width - left - right, sprite.frame_height - top - bottom];
        frame["scale9Borders"] = json!({"x": left, "y": top, "w": width, "h": height});
    }
    frame
}
