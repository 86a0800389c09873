//! A page that is drawn whole: one with mipmaps, or in a format that cannot be cut into bands.

use assetc_image::sprite::{Texel, mipmap};
use assetc_image::texture;
use assetc_image::texture::{Codec, Container, Effort, Encoding, Format, Plane};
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
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Target {
    Picture(Format),
    Blocks { encoding: Encoding, is_srgb: bool },
}

impl Step for Compression {
    const STAGE: &'static str = "compression";
    const VERSION: u32 = 5;
    type Output = Digest;

    fn blobs(blob: &Digest) -> Vec<Digest> {
        vec![*blob]
    }
}

pub fn build(context: &Context<'_>, page: &Page) -> Result<Textures, Stop> {
    let spec = &*page.canvas.spec;
    let levels = draw_levels(context, page)?;
    let compress = |texels: &[Texel], width, target| {
        let digest = Digest::of(texels.as_flattened());
        let effort = spec.effort;
        let work = || {
            Ok(context.store.put(&match target {
                Target::Picture(format) => texture::encode_picture(format, effort, texels, width),
                Target::Blocks { encoding, is_srgb } => {
                    encoding.encode(texels, width, effort, is_srgb)
                }
            })?)
        };
        context
            .memo(None, &Compression { texels: digest, width, effort, target }, work)
            .map(|done| done.output)
    };
    let file = |(plane, level): (&Plane, u32)| {
        let texels = |level: u32| {
            let [color, material] = &levels[level as usize];
            (plane.texels(spec, color, material), page.canvas.width >> level)
        };
        if !spec.format.is_container() {
            let (texels, width) = texels(level);
            return Content::from_parts(
                context.store,
                vec![compress(&texels, width, Target::Picture(spec.format))?],
            );
        }
        let container @ Container { encoding, is_srgb, .. } =
            spec.container(plane, [page.canvas.width, page.height]);
        let (head, order) = container.head(spec.format);
        let mut parts = vec![context.store.put(&head)?];
        let target = Target::Blocks { encoding, is_srgb };
        for (texels, width) in order.into_iter().map(texels) {
            let strips = texels.par_chunks(STRIP_ROWS * width as usize).with_max_len(1);
            parts.extend(
                strips
                    .map(|strip| compress(strip, width, target))
                    .collect::<Result<Vec<_>, _>>()?,
            );
        }
        Content::from_parts(context.store, parts)
    };
    Vec::from_iter(spec.files()).into_par_iter().with_max_len(1).map(file).collect()
}

/// Each image is reduced by itself and then extruded, so no level mixes it with a neighbour.
fn draw_levels(context: &Context<'_>, page: &Page) -> Result<Vec<[Vec<Texel>; 2]>, Stop> {
    let spec = &page.canvas.spec;
    let reduce = |&PlacedImage { region, texels }: &PlacedImage| {
        let planes = region.orient(context.store.get(texels)?);
        // A block is fitted to all of its texels, so the hidden ones should resemble the rest.
        let rings = |level: u32| if spec.codec == Codec::None { level.min(1) } else { 3 };
        let level = |level| {
            mipmap(
                planes.as_chunks().0,
                [region.width, region.height],
                level,
                spec.material.as_ref(),
                rings(level),
            )
        };
        Ok((0..=spec.mipmaps).map(level).collect())
    };
    let images: Vec<Vec<_>> = page.images.par_iter().map(reduce).collect::<Result<_, Stop>>()?;
    let draw = |level: u32| {
        let images = page
            .images
            .iter()
            .zip(&images)
            .map(|(placed, levels)| (placed.region, &levels[level as usize][..]));
        page.canvas.draw(level, 0..page.height >> level, images)
    };
    Ok((0..=spec.mipmaps).map(draw).collect())
}
