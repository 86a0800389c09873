//! Large projects, made from the example's renders and a seeded generator.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgba, RgbaImage, imageops};
use rayon::prelude::*;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const LAYERS: [&str; 6] = ["color", "normal", "ao", "shininess", "translucency", "reflectivity"];
pub const PLAIN_RULE: &str = "[[sprites]]\ncolor = \"art/{id}.png\"\n";

pub fn encode(picture: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(
        &mut bytes,
        CompressionType::Default,
        FilterType::Adaptive,
    ))?;
    Ok(bytes)
}

/// Different six-layer sprites at 4×: each render moved by up to three pixels each way, and tinted.
pub fn lit(folder: &Path, count: usize) -> Result<()> {
    let art = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/outpost/art");
    let names =
        fs::read_dir(&art)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut props: Vec<_> =
        names.filter_map(|name| Some(name.strip_suffix("_color.png")?.to_owned())).collect();
    props.sort();
    fs::create_dir_all(folder.join("art"))?;
    let variants = 16 * props.len();
    (0..variants.min(count)).into_par_iter().try_for_each(|variant| -> Result<()> {
        let prop = &props[variant % props.len()];
        let shift = (variant / props.len()) as i64;
        for layer in LAYERS {
            let render = image::open(art.join(format!("{prop}_{layer}.png")))?.into_rgba8();
            let mut moved = RgbaImage::new(render.width(), render.height());
            imageops::replace(&mut moved, &render, shift % 4, shift / 4);
            let untinted = encode(&moved)?;
            for number in (variant..count).step_by(variants) {
                let bytes =
                    if layer == "color" { &encode(&tinted(&moved, number))? } else { &untinted };
                fs::write(folder.join(format!("art/s{number:05}x_{layer}.png")), bytes)?;
            }
        }
        Ok(())
    })?;
    lit_manifest(folder)
}

/// Forty different six-layer sprites of 8192² pixels.
pub fn large(folder: &Path) -> Result<()> {
    let art = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/outpost/art");
    fs::create_dir_all(folder.join("art"))?;
    LAYERS.into_par_iter().try_for_each(|layer| -> Result<()> {
        let render = image::open(art.join(format!("crate_{layer}.png")))?.into_rgba8();
        let (width, height) = render.dimensions();
        let mut picture =
            RgbaImage::from_fn(8192, 8192, |x, y| render[(x * width / 8192, y * height / 8192)]);
        let file = |number: u8| folder.join(format!("art/s{number:02}x_{layer}.png"));
        picture.save(file(0))?;
        for number in 1..40 {
            if layer == "color" {
                imageops::replace(
                    &mut picture,
                    &RgbaImage::from_pixel(8, 8, Rgba([number, 0, 0, 255])),
                    4096,
                    4096,
                );
                picture.save(file(number))?;
            } else {
                fs::hard_link(file(0), file(number))?;
            }
        }
        Ok(())
    })?;
    lit_manifest(folder)
}

fn lit_manifest(folder: &Path) -> Result<()> {
    let layers: String =
        LAYERS.map(|layer| format!("{layer} = \"art/{{id}}_{layer}.png\"\n")).concat();
    Ok(fs::write(folder.join("assets.toml"), format!("[[sprites]]\n{layers}supersample = 4\n"))?)
}

fn tinted(picture: &RgbaImage, seed: usize) -> RgbaImage {
    let mut picture = picture.clone();
    let mut rng = Rng::with_seed(seed as u64);
    let tint = [(); 3].map(|()| rng.u16(128..=256));
    for pixel in picture.pixels_mut() {
        for channel in 0..3 {
            pixel[channel] = (u16::from(pixel[channel]) * tint[channel] / 256) as u8;
        }
    }
    picture
}

/// Small pixel-art blobs from 12 to 40 pixels across, a thousand to a folder.
pub fn many(folder: &Path, count: usize) -> Result<()> {
    (0..count).into_par_iter().try_for_each(|number| -> Result<()> {
        let mut rng = Rng::with_seed(number as u64);
        let width = rng.u32(12..=40);
        let height = rng.u32(12..=40);
        let picture = blob(&mut rng, width, height);
        let folder = folder.join(format!("art/{:03}", number / 1000));
        fs::create_dir_all(&folder)?;
        Ok(fs::write(folder.join(format!("s{number:06}x.png")), encode(&picture)?)?)
    })?;
    Ok(fs::write(folder.join("assets.toml"), PLAIN_RULE)?)
}

/// A shaded ellipse of four random colours.
pub fn blob(rng: &mut Rng, width: u32, height: u32) -> RgbaImage {
    let palette = [(); 4].map(|()| Rgba([rng.u8(..), rng.u8(..), rng.u8(..), 255]));
    RgbaImage::from_fn(width, height, |x, y| {
        let [u, v] = [(x, width), (y, height)]
            .map(|(at, side)| 2.2 * ((at as f32 + 0.5) / side as f32 - 0.5));
        let shade = ((u - v + 1.5 + rng.f32() * 0.4) as usize).min(3);
        if u * u + v * v < 1.0 { palette[shade] } else { Rgba([0; 4]) }
    })
}

/// Copies a real game's pictures, to be packed with no padding or extrusion.
pub fn game(folder: &Path, pictures: &Path) -> Result<()> {
    for file in files_under(pictures, "png") {
        let copy = folder.join("art").join(file.strip_prefix(pictures)?);
        fs::create_dir_all(copy.parent().ok_or("a file has a folder")?)?;
        fs::copy(&file, copy)?;
    }
    tight_manifest(folder)
}

/// A picture of its own colour for each `width height` line of a set.
pub fn rectangles(folder: &Path, set: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("art"))?;
    for (line, number) in fs::read_to_string(set)?.lines().zip(0u32..) {
        let (width, height) = line.split_once(' ').ok_or("a line has two numbers")?;
        let picture = RgbaImage::from_pixel(
            width.parse()?,
            height.parse()?,
            Rgba((number << 8 | 255).to_be_bytes()),
        );
        fs::write(folder.join(format!("art/r{number:05}x.png")), encode(&picture)?)?;
    }
    tight_manifest(folder)
}

fn tight_manifest(folder: &Path) -> Result<()> {
    Ok(fs::write(
        folder.join("assets.toml"),
        format!("{PLAIN_RULE}\n[atlas.main]\npadding = 0\nextrude = 0\n"),
    )?)
}

pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}
