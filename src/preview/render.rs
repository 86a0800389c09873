//! A sprite from a built output, lit as the preview lights it, as a PNG.

use std::collections::BTreeMap;
use std::path::Path;

use assetc_image::sprite::{Picture, Texel, empty_material, srgb};
use assetc_pipeline::hints::suggest;
use assetc_pipeline::import::{canonical, picture};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::{Index, Sprite};
use assetc_runtime::world::Rect;
use rayon::prelude::*;

use super::light::{Daylight, Surface, mix};

/// A day and a night take this long, at this rate unless an animation has its own.
const CYCLE_SECONDS: f64 = 6.0;
const CYCLE_FPS: f64 = 12.0;
const MAX_PIXELS: f64 = (1u64 << 28) as f64;

pub struct Shot {
    pub time: f32,
    pub cycle: bool,
    pub light: Option<[f32; 3]>,
    pub light_color: [u8; 3],
    pub background: Option<[u8; 3]>,
    pub zoom: u32,
}

struct Scene<'a> {
    index: &'a Index,
    pages: BTreeMap<&'a str, Picture>,
    shot: &'a Shot,
    /// The box around all the frames, relative to their pivots.
    around: Rect,
    size: [u32; 2],
}

/// The PNG of a sprite or an animation, and its number of frames.
pub fn render(folder: &Path, name: &str, shot: &Shot) -> Result<(Vec<u8>, usize), Diagnostic> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Diagnostic::error("unreadable", format!("cannot read the output: {error}"))
            .hint("another build may be replacing it; try again")
    };
    let (index, name) = (Index::open(folder).map_err(|error| unreadable(&error))?, canonical(name));
    let (sprites, fps) = match (
        index.sprites.get(&*name),
        index.animations.get(&*name).map(assetc_runtime::index::Animation::with_constant_rate),
    ) {
        (Some(sprite), _) => (vec![sprite], CYCLE_FPS),
        (_, Some(animation)) => {
            (animation.frames.iter().map(|id| &index.sprites[id]).collect(), animation.fps)
        }
        _ => {
            let hint = suggest(
                &name,
                index.sprites.keys().chain(index.animations.keys()).map(String::as_str),
            );
            return Err(Diagnostic::error(
                "unknown-sprite",
                format!("there is no sprite `{name}`"),
            )
            .hint(hint));
        }
    };
    let around = Rect::around(sprites.iter().map(|sprite| frame(sprite)));
    let size = [around.max_x - around.min_x, around.max_y - around.min_y]
        .map(|side| (side - 1e-6).ceil() as u32);
    // A cycle holds whole loops of the animation, so that it repeats without a jump.
    let count = sprites.len()
        * if shot.cycle { (CYCLE_SECONDS * fps / sprites.len() as f64).ceil() as usize } else { 1 };
    if size.iter().map(|&side| f64::from(side) * f64::from(shot.zoom)).product::<f64>()
        * count as f64
        > MAX_PIXELS
    {
        return Err(Diagnostic::error(
            "picture-too-large",
            "that would be more than 268 million pixels",
        )
        .hint("lower `--zoom`"));
    }

    let mut pages = BTreeMap::new();
    for page in
        sprites.iter().map(|sprite| &index.atlases[&sprite.atlas].pages[sprite.page as usize])
    {
        for file in [&page.color].into_iter().chain(&page.material) {
            if !pages.contains_key(&**file) {
                pages.insert(
                    &**file,
                    picture::decode(
                        &assetc_pipeline::disk::read(&folder.join(file))
                            .map_err(|error| unreadable(&error))?,
                    )?,
                );
            }
        }
    }
    let scene = Scene { index: &index, pages, shot, around, size };
    let hour = |number: usize| {
        (shot.time + if shot.cycle { 24.0 * number as f32 / count as f32 } else { 0.0 }) % 24.0
    };
    let frames: Vec<_> = (0..count)
        .into_par_iter()
        .map(|number| scene.draw(sprites[number % sprites.len()], hour(number)))
        .collect();
    Ok((
        encode(&frames, size.map(|side| side * shot.zoom), fps).expect("frames of the stated size"),
        count,
    ))
}

fn frame(sprite: &Sprite) -> Rect {
    Rect::frame([sprite.frame_width, sprite.frame_height], sprite.pivot)
}

impl Scene<'_> {
    fn draw(&self, sprite: &Sprite, hour: f32) -> Vec<Texel> {
        let (Shot { light, light_color, background, zoom, .. }, [width, height]) =
            (self.shot, self.size);
        let page = &self.index.atlases[&sprite.atlas].pages[sprite.page as usize];
        let texel =
            |file: &str, at: u32| self.pages[file].bytes().expect("pages have 8 bits")[at as usize];
        let linear = |codes: [u8; 3]| codes.map(|code| srgb::DECODE_8[usize::from(code)] / 255.0);
        let (day, material) = (Daylight::at(hour), &self.index.material);
        let lamp = light.unwrap_or([
            0.2 * width as f32,
            0.3 * height as f32,
            0.35 * width.max(height) as f32,
        ]);
        let left = (frame(sprite).min_x - self.around.min_x).round() as u32 + sprite.trim_x;
        let top = (frame(sprite).min_y - self.around.min_y).round() as u32 + sprite.trim_y;

        let lit = |column: u32, row: u32| {
            let (x, y) = (column.wrapping_sub(left), row.wrapping_sub(top));
            if x >= sprite.width || y >= sprite.height {
                return [0; 4];
            }
            let (across, down) = if sprite.rotated { (sprite.height - 1 - y, x) } else { (x, y) };
            let at = (sprite.y + down) * page.width + sprite.x + across;
            let [r, g, b, alpha] = texel(&page.color, at);
            let packed =
                page.material.as_ref().map_or(empty_material(material), |file| texel(file, at));
            let [shininess, translucency, reflectivity] =
                ["shininess", "translucency", "reflectivity"]
                    .map(|name| material.field(name).map_or(0.0, |field| field.value(packed)));
            let surface = Surface {
                albedo: linear([r, g, b]),
                normal: material.normal(packed),
                shininess,
                translucency,
                reflectivity,
            };
            let to_lamp = [lamp[0] - (column as f32 + 0.5), row as f32 + 0.5 - lamp[1], lamp[2]];
            let [r, g, b] = surface
                .shade(&day, to_lamp, linear(*light_color))
                .map(|value| srgb::ENCODER.encode(value * 255.0));
            [r, g, b, alpha]
        };
        // Mixed as codes, which is how a browser and most 2D engines blend.
        let over_background = |[r, g, b, alpha]: Texel| {
            let Some(behind) = background else { return [r, g, b, alpha] };
            let [r, g, b] =
                mix(behind.map(f32::from), [r, g, b].map(f32::from), f32::from(alpha) / 255.0)
                    .map(|code| (code + 0.5) as u8);
            [r, g, b, 255]
        };
        let rows = (0..height).map(|row| {
            let texels = (0..width).flat_map(|column| {
                std::iter::repeat_n(over_background(lit(column, row)), *zoom as usize)
            });
            texels.collect::<Vec<_>>().repeat(*zoom as usize)
        });
        rows.flatten().collect()
    }
}

fn encode(
    frames: &[Vec<Texel>],
    [width, height]: [u32; 2],
    fps: f64,
) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    if frames.len() > 1 {
        encoder.set_animated(frames.len() as u32, 0)?;
        let ticks_in_second = if fps < 0.1 { 10 } else { 1000 };
        encoder
            .set_frame_delay((f64::from(ticks_in_second) / fps).round() as u16, ticks_in_second)?;
    }
    let mut writer = encoder.write_header()?;
    frames.iter().try_for_each(|frame| writer.write_image_data(frame.as_flattened()))?;
    writer.finish()?;
    Ok(bytes)
}
