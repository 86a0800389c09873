//! A page that is drawn whole: one with mipmaps, or in a format that cannot be cut into bands.

use std::borrow::Cow;

use assetc_image::sprite::{Texel, bleed_planes, empty_material, mipmap, shrink};
use assetc_image::texture::{self, Codec, Effort, Plane, Spec, Target, level_size};
use assetc_runtime::index::Wrap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pages::{Page, PlacedImage, Textures};
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Step;
use crate::build::output::content::Content;
use crate::cache::Digest;

/// The rows of blocks that are encoded together, and are encoded again if any of them changes.
const STRIP_ROWS: usize = 32;

/// Known by its texels, so that what an edit leaves alone is not compressed again.
#[derive(Serialize, Deserialize)]
struct Compression {
    texels: Digest,
    width: u32,
    effort: Effort,
    target: Target,
    platform: Option<String>,
}

impl Step for Compression {
    const STAGE: &'static str = "compression";
    const VERSION: u32 = 7;
    type Output = Digest;

    fn blobs(blob: &Digest) -> Vec<Digest> {
        vec![*blob]
    }
}

/// One level of a KTX2 file.
#[derive(Serialize, Deserialize)]
struct Zstd {
    strips: Vec<Digest>,
    effort: Effort,
}

impl Step for Zstd {
    const STAGE: &'static str = "zstd";
    const VERSION: u32 = 1;
    type Output = Digest;

    fn blobs(blob: &Digest) -> Vec<Digest> {
        vec![*blob]
    }
}

/// A level's colour texels, and then its material's if it has any.
struct Level {
    size: [u32; 2],
    planes: Vec<Texel>,
}

impl Level {
    fn texels(&self, plane: &Plane, spec: &Spec) -> Cow<'_, [Texel]> {
        let (color, material) = self.planes.split_at((self.size[0] * self.size[1]) as usize);
        plane.texels(spec, color, material)
    }
}

pub fn build(context: &Context<'_>, page: &Page) -> Result<Textures, Stop> {
    let spec = &*page.canvas.spec;
    let levels = draw_levels(context, page)?;
    let file = |(plane, level): (&Plane, u32)| {
        if spec.format.is_container() {
            return container(context, spec, plane, &levels);
        }
        let level = &levels[level as usize];
        let file = compress(context, spec, plane, &level.texels(plane, spec), level.size[0])?;
        Content::from_parts(context.store, vec![file])
    };
    Vec::from_iter(spec.files()).into_par_iter().with_max_len(1).map(file).collect()
}

fn compress(
    context: &Context<'_>,
    spec: &Spec,
    plane: &Plane,
    texels: &[Texel],
    width: u32,
) -> Result<Digest, Stop> {
    let inputs = Compression {
        texels: Digest::of(texels.as_flattened()),
        width,
        effort: spec.effort,
        target: spec.target(plane),
        platform: spec.platform.clone(),
    };
    let work = || Ok(context.store.put(&inputs.target.encode(texels, width, spec.effort))?);
    Ok(context.memo(None, &inputs, work)?.output)
}

fn container(
    context: &Context<'_>,
    spec: &Spec,
    plane: &Plane,
    levels: &[Level],
) -> Result<Content, Stop> {
    let store = context.store;
    let container = spec.container(plane, levels[0].size);
    let encode_level = |level: &Level| {
        let (block, _) = container.encoding.block();
        let (texels, width) = in_whole_blocks(level.texels(plane, spec), level.size, block);
        let strips = texels.par_chunks(STRIP_ROWS * width as usize).with_max_len(1);
        let strips = strips.map(|strip| compress(context, spec, plane, strip, width));
        let strips = strips.collect::<Result<Vec<_>, _>>()?;
        if !spec.zstd {
            return Ok(strips);
        }
        let inputs = Zstd { strips, effort: spec.effort };
        let work = || {
            let mut data = Vec::new();
            for &strip in &inputs.strips {
                data.extend(store.get(strip)?);
            }
            Ok(store.put(&texture::zstd(&data, spec.effort))?)
        };
        Ok(vec![context.memo(None, &inputs, work)?.output])
    };
    let encoded: Vec<_> = levels.par_iter().map(encode_level).collect::<Result<_, Stop>>()?;
    let length = |parts: &Vec<Digest>| parts.iter().filter_map(|&part| store.size_of(part)).sum();
    let (head, order) = container.head(spec.format, &Vec::from_iter(encoded.iter().map(length)));
    let mut parts = vec![store.put(&head)?];
    parts.extend(order.into_iter().flat_map(|level| &encoded[level as usize]));
    Content::from_parts(store, parts)
}

/// Repeats the last column and row to fill the last blocks. Returns the new width too.
fn in_whole_blocks(
    texels: Cow<'_, [Texel]>,
    size: [u32; 2],
    block: u32,
) -> (Cow<'_, [Texel]>, u32) {
    let padded_size @ [width, height] = size.map(|side| side.next_multiple_of(block));
    if padded_size == size {
        return (texels, width);
    }
    let mut padded = Vec::with_capacity((width * height) as usize);
    for y in 0..height {
        let row = y.min(size[1] - 1) * size[0];
        padded.extend((0..width).map(|x| texels[(row + x.min(size[0] - 1)) as usize]));
    }
    (padded.into(), width)
}

/// Every level that the page's files hold.
fn draw_levels(context: &Context<'_>, page: &Page) -> Result<Vec<Level>, Stop> {
    let spec = &page.canvas.spec;
    let count = match spec.files().last() {
        Some((_, last)) if !spec.format.is_container() => last + 1,
        _ => spec.levels(page.size()),
    };
    let wraps = page.standalone == Some(Wrap::Repeat);
    let mut levels = if page.standalone.is_some() {
        let mut planes = context.store.get(page.images[0].texels)?.as_chunks().0.to_vec();
        bleed_planes(&mut planes, page.size(), rings(spec, 0), wraps);
        if let Some(layout) = &spec.material {
            let texels = (page.canvas.width * page.height) as usize;
            planes.resize(2 * texels, empty_material(layout));
        }
        vec![Level { size: page.size(), planes }]
    } else {
        draw_packed_levels(context, page, count.min(spec.mipmaps + 1))?
    };

    let source = levels.last().expect("there is a first level");
    let shrunk = |level: u32| {
        let size = level_size(page.size(), level);
        let mut planes = shrink(&source.planes, source.size, size, spec.material.as_ref());
        bleed_planes(&mut planes, size, rings(spec, level), wraps);
        Level { size, planes }
    };
    let smaller: Vec<_> = (levels.len() as u32..count).into_par_iter().map(shrunk).collect();
    levels.extend(smaller);
    Ok(levels)
}

/// How deep to bleed at a level.
fn rings(spec: &Spec, level: u32) -> u32 {
    // A block is fitted to all of its texels, so the hidden ones should resemble the rest.
    if spec.codec == Codec::None { level.min(1) } else { 3 }
}

/// Each image is reduced by itself and then extruded, so no level mixes it with a neighbour.
fn draw_packed_levels(context: &Context<'_>, page: &Page, count: u32) -> Result<Vec<Level>, Stop> {
    let spec = &page.canvas.spec;
    let reduce = |&PlacedImage { region, texels }: &PlacedImage| {
        let full = region.orient(context.store.get(texels)?);
        let level = |level| {
            let size = [region.width, region.height];
            let mut planes = mipmap(full.as_chunks().0, size, level, spec.material.as_ref());
            let small = region.at_level(level);
            bleed_planes(&mut planes, [small.width, small.height], rings(spec, level), false);
            planes
        };
        Ok((0..count).map(level).collect())
    };
    let images: Vec<Vec<_>> = page.images.par_iter().map(reduce).collect::<Result<_, Stop>>()?;
    let draw = |level: u32| {
        let placed = page.images.iter().zip(&images);
        let placed = placed.map(|(placed, levels)| (placed.region, &levels[level as usize][..]));
        let [mut planes, material] = page.canvas.draw(level, 0..page.height >> level, placed);
        planes.extend(material);
        Level { size: level_size(page.size(), level), planes }
    };
    Ok((0..count).map(draw).collect())
}
