//! Phaser 3 and 4: one multi-atlas, and its animations.

use assetc_image::texture::{Format, Plane};
use assetc_runtime::index::{Animation, Borders, Sprite};
use serde_json::{Value, json};

use super::{Exporter, File, Input, Sheet, pixi, sheets};
use crate::cache::StoreError;

/// An animation names the texture of each frame, so the atlas must be loaded under a known key.
const TEXTURE_KEY: &str = "sprites";
/// Phaser keeps frames in a plain object, beside one of its own.
const TAKEN: [&str; 3] = ["__BASE", "__proto__", "hasOwnProperty"];

pub const EXPORTER: Exporter = Exporter {
    key: "phaser",
    title: "Phaser",
    formats: &[Format::Png, Format::Webp],
    no_rotation: Some("draws rotated frames wrongly in WebGL"),
    no_premultiplied: Some("multiplies each page by its alpha as it loads it"),
    normals: Some(&Plane::Normal),
    check_names: |names| {
        let taken =
            names.sprites.iter().chain(&names.animations).filter(|name| TAKEN.contains(name));
        taken.map(|name| format!("has its own use for the name `{name}`")).collect()
    },
    write,
};

fn write(input: &Input<'_>) -> Result<Vec<File>, StoreError> {
    let index = input.index;
    let texture = |Sheet { page, sprites }: &Sheet<'_>| {
        let frames: Vec<_> = sprites.iter().map(|(id, sprite)| frame(id, sprite)).collect();
        let mut texture = json!({
            "image": page.color, "format": "RGBA8888", "size": {"w": page.width, "h": page.height}, "scale": index.scale, "frames": frames,
        });
        if let Some(normal) = &page.normal {
            texture["normalMap"] = json!(normal);
        }
        texture
    };
    let animation = |(name, Animation { frames, fps, repeat, .. }): (&String, &Animation)| {
        let frames: Vec<_> =
            frames.iter().map(|id| json!({"key": TEXTURE_KEY, "frame": id})).collect();
        // Phaser counts the plays after the first.
        let repeat = repeat.map_or(-1, |plays| i64::from(plays) - 1);
        json!({"key": name, "type": "frame", "frames": frames, "frameRate": fps, "repeat": repeat})
    };
    let atlas = json!({"textures": Vec::from_iter(sheets(index).iter().map(texture)), "meta": {"app": "assetc"}});
    let animations = json!({"anims": Vec::from_iter(index.animations.iter().map(animation)), "globalTimeScale": 1});
    Ok(vec![
        File::text("phaser.json", format!("{atlas}\n")),
        File::text("phaser-animations.json", format!("{animations}\n")),
    ])
}

fn frame(id: &str, sprite: &Sprite) -> Value {
    let mut frame = pixi::geometry(sprite);
    frame["filename"] = json!(id);
    frame["pivot"] = json!({"x": sprite.pivot[0], "y": sprite.pivot[1]});
    if let Some(Borders { left, top, right, bottom }) = sprite.borders {
        let [width, height] =
            [sprite.frame_width - left - right, sprite.frame_height - top - bottom];
        frame["scale9Borders"] = json!({"x": left, "y": top, "w": width, "h": height});
    }
    frame
}
