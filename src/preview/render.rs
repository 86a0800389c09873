//! Rendering a sprite from a built output to a PNG, lit as in the preview.

use std::collections::BTreeMap;
use std::path::Path;

use assetc_image::sprite::{Picture, Texel, empty_material, srgb};
use assetc_pipeline::import::{canonical, picture};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::{Index, Sprite};
use assetc_runtime::world::Rect;
use rayon::prelude::*;

use super::light::{Daylight, Surface, mix};
use crate::hints::suggest_sprite;

/// The length of a day and a night, and their frame rate unless an animation has its own.
const CYCLE_SECONDS: f64 = 6.0;
const CYCLE_FPS: f64 = 12.0;
const MAX_PIXELS: f64 = (1u64 << 28) as f64;

pub struct RenderOptions {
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
    options: &'a RenderOptions,
    /// The box around all the frames, relative to their pivots.
    around: Rect,
    size: [u32; 2],
}

/// Returns the PNG of a sprite or an animation, and its number of frames.
pub fn render(
    folder: &Path,
    name: &str,
    options: &RenderOptions,
) -> Result<(Vec<u8>, usize), Diagnostic> {
    let index = Index::open(folder).map_err(unreadable)?;
    let (sprites, fps) = find_frames(&index, &canonical(name))?;
    let around = Rect::around(sprites.iter().map(|sprite| frame(sprite)));
    let size = [around.max_x - around.min_x, around.max_y - around.min_y]
        .map(|side| (side - 1e-6).ceil() as u32);
    let mut count = sprites.len();
    if options.cycle {
        // A cycle holds whole loops of the animation, so that it repeats without a jump.
        count *= (CYCLE_SECONDS * fps / sprites.len() as f64).ceil() as usize;
    }
    let [width, height] = size.map(|side| f64::from(side) * f64::from(options.zoom));
    if width * height * count as f64 > MAX_PIXELS {
        let message = "that would be more than 268 million pixels";
        return Err(Diagnostic::error("picture-too-large", message).hint("lower `--zoom`"));
    }

    let pages = load_pages(folder, &index, &sprites)?;
    let scene = Scene { index: &index, pages, options, around, size };
    let draw = |number: usize| {
        let elapsed = if options.cycle { 24.0 * number as f32 / count as f32 } else { 0.0 };
        scene.draw(sprites[number % sprites.len()], (options.time + elapsed) % 24.0)
    };
    let frames: Vec<_> = (0..count).into_par_iter().map(draw).collect();
    let png = encode(&frames, size.map(|side| side * options.zoom), fps);
    Ok((png.expect("frames of the stated size"), count))
}

/// Returns the frames of a sprite or an animation, and their rate.
fn find_frames<'a>(index: &'a Index, name: &str) -> Result<(Vec<&'a Sprite>, f64), Diagnostic> {
    if let Some(sprite) = index.sprites.get(name) {
        return Ok((vec![sprite], CYCLE_FPS));
    }
    let Some(animation) = index.animations.get(name) else {
        let message = format!("there is no sprite `{name}`");
        return Err(Diagnostic::error("unknown-sprite", message).hint(suggest_sprite(name, index)));
    };
    let animation = animation.with_constant_rate();
    Ok((animation.frames.iter().map(|id| &index.sprites[id]).collect(), animation.fps))
}

/// Decodes the colour and material files that these sprites use, by name.
fn load_pages<'a>(
    folder: &Path,
    index: &'a Index,
    sprites: &[&Sprite],
) -> Result<BTreeMap<&'a str, Picture>, Diagnostic> {
    let mut pages = BTreeMap::new();
    for sprite in sprites {
        let page = &index.atlases[&sprite.atlas].pages[sprite.page as usize];
        for file in [&page.color].into_iter().chain(&page.material) {
            if !pages.contains_key(file.as_str()) {
                let bytes = assetc_pipeline::disk::read(&folder.join(file)).map_err(unreadable)?;
                pages.insert(file.as_str(), picture::decode(&bytes)?);
            }
        }
    }
    Ok(pages)
}

fn unreadable(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("unreadable", format!("cannot read the output: {error}"))
        .hint("another build may be replacing it; try again")
}

fn frame(sprite: &Sprite) -> Rect {
    Rect::frame([sprite.frame_width, sprite.frame_height], sprite.pivot)
}

impl Scene<'_> {
    fn draw(&self, sprite: &Sprite, hour: f32) -> Vec<Texel> {
        let RenderOptions { light, light_color, background, zoom, .. } = self.options;
        let [width, height] = self.size;
        let page = &self.index.atlases[&sprite.atlas].pages[sprite.page as usize];
        let texel =
            |file: &str, at: u32| self.pages[file].bytes().expect("pages have 8 bits")[at as usize];
        let linear = |codes: [u8; 3]| codes.map(|code| srgb::DECODE_8[usize::from(code)] / 255.0);
        let day = Daylight::at(hour);
        let material = &self.index.material;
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
            let surface = Surface::new(linear([r, g, b]), packed, material);
            let to_lamp = [lamp[0] - (column as f32 + 0.5), row as f32 + 0.5 - lamp[1], lamp[2]];
            let [r, g, b] = surface
                .shade(&day, to_lamp, linear(*light_color))
                .map(|value| srgb::ENCODER.encode(value * 255.0));
            [r, g, b, alpha]
        };
        // Blend in sRGB, as a browser and most 2D engines do.
        let over_background = |[r, g, b, alpha]: Texel| {
            let Some(behind) = background else { return [r, g, b, alpha] };
            let [r, g, b] =
                mix(behind.map(f32::from), [r, g, b].map(f32::from), f32::from(alpha) / 255.0)
                    .map(|code| (code + 0.5) as u8);
            [r, g, b, 255]
        };
        let zoom = *zoom as usize;
        let mut pixels = Vec::new();
        for row in 0..height {
            let mut line = Vec::new();
            for column in 0..width {
                line.extend(std::iter::repeat_n(over_background(lit(column, row)), zoom));
            }
            pixels.extend(line.repeat(zoom));
        }
        pixels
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
    for frame in frames {
        writer.write_image_data(frame.as_flattened())?;
    }
    writer.finish()?;
    Ok(bytes)
}
