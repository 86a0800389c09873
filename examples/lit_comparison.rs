//! Draws the README's picture: the rig lit from assetc's pages, beside the rig lit from a plain resize.
//!
//!     cargo run --release -- build
//!     cargo run --release --example lit_comparison

mod support;

use std::path::Path;

use assetc::index::Index;
use image::{RgbImage, imageops};
use support::{Result, Surface, Textures, Vector, to_pixel, unit};

const ZOOM: u32 = 3;
const MARGIN: u32 = 8;
/// A work lamp low on the left, at night.
const LIGHT: Vector = [-0.75, -0.45, 0.42];
const NIGHT: Vector = [0.006, 0.008, 0.016];

/// A sprite's whole frame.
struct Frame {
    width: u32,
    height: u32,
    surfaces: Vec<Surface>,
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let index = Index::open(root.join("build"))?;
    let ours = from_pages(&index, "rig")?;
    let plain = resized(&root.join("examples/outpost/art"), ours.width, ours.height)?;

    let panel = ours.width + 2 * MARGIN;
    let picture = RgbImage::from_fn(2 * panel * ZOOM, (ours.height + 2 * MARGIN) * ZOOM, |x, y| {
        let frame = if x / ZOOM < panel { &ours } else { &plain };
        let (x, y) = ((x / ZOOM % panel).wrapping_sub(MARGIN), (y / ZOOM).wrapping_sub(MARGIN));
        if x >= frame.width || y >= frame.height {
            return to_pixel(NIGHT);
        }
        to_pixel(frame.surfaces[(y * frame.width + x) as usize].lit(LIGHT, 0.05, NIGHT))
    });
    let path = root.join("docs/images/rig.png");
    picture.save(&path)?;
    println!("wrote {}", path.display());
    Ok(())
}

fn from_pages(index: &Index, id: &str) -> Result<Frame> {
    let sprite = &index.sprites[id];
    let page = &index.atlases[&sprite.atlas].pages[sprite.page as usize];
    let textures = Textures::load(index, page)?;
    let (width, height) = (sprite.frame_width, sprite.frame_height);
    let mut surfaces = vec![Surface::default(); (width * height) as usize];
    for y in 0..sprite.height {
        for x in 0..sprite.width {
            let (across, down) = if sprite.rotated { (sprite.height - 1 - y, x) } else { (x, y) };
            let u = ((sprite.x + across) as f32 + 0.5) / page.width as f32;
            let v = ((sprite.y + down) as f32 + 0.5) / page.height as f32;
            surfaces[((sprite.trim_y + y) * width + sprite.trim_x + x) as usize] =
                textures.sample([u, v]);
        }
    }
    Ok(Frame { width, height, surfaces })
}

/// The rig as an ordinary scaler leaves it: each channel of each render shrunk by itself.
fn resized(art: &Path, width: u32, height: u32) -> Result<Frame> {
    let layer = |name: &str| -> Result<_> {
        let render = image::open(art.join(format!("rig_{name}.png")))?.into_rgba8();
        Ok(imageops::thumbnail(&render, width, height))
    };
    let color = layer("color")?;
    let normal = layer("normal")?;
    let ao = layer("ao")?;
    let shininess = layer("shininess")?;
    let surfaces = color.enumerate_pixels().map(|(x, y, pixel)| {
        let fraction =
            |layer: &image::RgbaImage, channel: usize| f32::from(layer[(x, y)][channel]) / 255.0;
        let direction = unit([0, 1, 2].map(|axis| fraction(&normal, axis) * 2.0 - 1.0));
        let surface = Surface::new(pixel.0, direction, fraction(&shininess, 0));
        Surface { color: surface.color.map(|color| color * fraction(&ao, 0)), ..surface }
    });
    Ok(Frame { width, height, surfaces: surfaces.collect() })
}
