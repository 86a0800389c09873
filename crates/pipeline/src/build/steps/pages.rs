//! The page stage. The usual PNG is drawn and encoded in bands, each of which is a cached step.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use assetc_image::atlas;
use assetc_image::atlas::{Margin, Region};
use assetc_image::sprite::{Texel, empty_material};
use assetc_image::texture::png::Checksum;
use assetc_image::texture::{Effort, Spec, Target, png};
use assetc_runtime::index::Wrap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Done, Label, Step};
use crate::build::output::content::Content;
use crate::cache::{Digest, Store};

/// The version of both steps, because a page is made of bands.
const VERSION: u32 = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Page {
    pub canvas: Canvas,
    pub height: u32,
    pub images: Vec<PlacedImage>,
    /// Set if the page is one whole image.
    pub standalone: Option<Wrap>,
}

impl Page {
    pub fn size(&self) -> [u32; 2] {
        [self.canvas.width, self.height]
    }
}

/// What all the bands of a page have in common.
#[derive(Clone, Serialize, Deserialize)]
pub struct Canvas {
    pub width: u32,
    pub margin: Margin,
    pub spec: Arc<Spec>,
}

impl Canvas {
    /// Draws oriented images on some rows of a level. Returns the colour, and the material if any.
    pub fn draw<'t>(
        &self,
        level: u32,
        rows: Range<u32>,
        images: impl Iterator<Item = (Region, &'t [Texel])> + Clone,
    ) -> [Vec<Texel>; 2] {
        let draw = |plane: usize, empty: Texel, transparent: bool| {
            let mut band = atlas::Band::new(self.width >> level, rows.clone(), empty);
            let margin = Margin { texels: self.margin.texels >> level, transparent };
            for (region, texels) in images.clone() {
                let region = region.at_level(level);
                let mut planes = texels.chunks((region.width * region.height) as usize);
                if let Some(texels) = planes.nth(plane) {
                    band.draw(&region, texels, margin);
                }
            }
            band.texels
        };
        // In a material texel, alpha is data.
        let material =
            self.spec.material.as_ref().map(|layout| draw(1, empty_material(layout), false));
        [draw(0, [0; 4], self.margin.transparent), material.unwrap_or_default()]
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PlacedImage {
    pub region: Region,
    pub texels: Digest,
}

/// In the order of [`Spec::files`].
pub type Textures = Vec<Content>;

impl Step for Page {
    const STAGE: &'static str = "page";
    const VERSION: u32 = VERSION;
    const IS_SHARED: bool = true;
    type Output = Textures;

    fn blobs(textures: &Textures) -> Vec<Digest> {
        Content::blobs(textures)
    }

    fn validate(&self, textures: &Textures, store: &Store) -> bool {
        textures.len() == self.canvas.spec.files().count()
            && textures.iter().all(|file| file.is_in(store))
    }
}

#[derive(Serialize, Deserialize)]
struct Band {
    canvas: Canvas,
    rows: Range<u32>,
    images: Vec<PlacedImage>,
}

/// A chunk for each texture.
type Chunks = Vec<(Digest, Checksum)>;

impl Step for Band {
    const STAGE: &'static str = "band";
    const VERSION: u32 = VERSION;
    type Output = Chunks;

    fn blobs(chunks: &Chunks) -> Vec<Digest> {
        chunks.iter().map(|(chunk, _)| *chunk).collect()
    }

    fn validate(&self, chunks: &Chunks, _: &Store) -> bool {
        chunks.len() == self.canvas.spec.planes.len()
    }
}

/// `ids` names a sprite for each of the page's images.
pub fn build(
    context: &Context<'_>,
    name: &str,
    page: &Page,
    ids: &[&str],
) -> Result<Done<Textures>, Stop> {
    let describe = |changes: &[Change]| {
        let repainted = |change: &Change| match change.path()[..] {
            ["images", image, "texels"] => {
                Some(format!("{} changed", ids.get(image.parse::<usize>().ok()?)?))
            }
            ["canvas", "spec", "material" | "planes", ..] => {
                Some("the material changed".to_owned())
            }
            ["canvas", "spec", setting] => Some(format!("the profile's {setting} changed")),
            _ => None,
        };
        changes
            .iter()
            .map(repainted)
            .collect::<Option<_>>()
            .unwrap_or(vec!["the layout changed".to_owned()])
    };
    context.memo(Some(Label { name, describe: &describe }), page, || {
        let spec = &page.canvas.spec;
        let is_plain = |(plane, level)| level == 0 && spec.target(plane) == Target::Png;
        if spec.effort == Effort::Best || !spec.files().all(is_plain) {
            return super::textures::build(context, page);
        }
        let bands = encode_bands(context, page)?;
        let texture = |plane: usize| {
            let head = context.store.put(&png::head(page.canvas.width, page.height))?;
            let tail = context.store.put(&png::tail(bands.iter().map(|band| band[plane].1)))?;
            let chunks = bands.iter().map(|band| band[plane].0);
            Content::from_parts(
                context.store,
                [head].into_iter().chain(chunks).chain([tail]).collect(),
            )
        };
        (0..bands[0].len()).into_par_iter().map(texture).collect()
    })
}

/// An image's texels, held from the first band that needs them until the last is done.
#[derive(Default)]
struct Slot {
    texels: Option<Arc<Vec<u8>>>,
    bands_left: usize,
}

fn encode_bands(context: &Context<'_>, page: &Page) -> Result<Vec<Chunks>, Stop> {
    let band_rows: Vec<_> = png::bands(page.canvas.width, page.height).collect();
    let mut images_of_band = vec![Vec::new(); band_rows.len()];
    let mut slots = Vec::new();
    for (number, image) in page.images.iter().enumerate() {
        let rows = image.region.rows(page.canvas.margin);
        let first = band_rows.partition_point(|band| band.end <= rows.start);
        let end = band_rows.partition_point(|band| band.start < rows.end);
        for images in &mut images_of_band[first..end] {
            images.push(number);
        }
        slots.push(Mutex::new(Slot { texels: None, bands_left: end - first }));
    }

    let slot = |number: usize| slots[number].lock().expect("nothing panics with the lock");
    let load = |&number: &usize| {
        let mut slot = slot(number);
        if let Some(texels) = &slot.texels {
            return Ok(texels.clone());
        }
        let image = page.images[number];
        let texels = Arc::new(image.region.orient(context.store.get(image.texels)?));
        slot.texels = Some(texels.clone());
        Ok(texels)
    };
    let encode = |(rows, numbers): (Range<u32>, Vec<usize>)| {
        let images = numbers.iter().map(|&number| page.images[number]).collect();
        let band = Band { canvas: page.canvas.clone(), rows, images };
        let chunks = context.memo(None, &band, || {
            let texels: Vec<_> = numbers.iter().map(load).collect::<Result<_, Stop>>()?;
            band.encode(context, &texels)
        });
        for mut slot in numbers.into_iter().map(slot) {
            slot.bands_left -= 1;
            if slot.bands_left == 0 {
                slot.texels = None;
            }
        }
        Ok(chunks?.output)
    };
    band_rows.into_par_iter().zip(images_of_band).with_max_len(1).map(encode).collect()
}

impl Band {
    /// `texels` has those of each of its images, oriented.
    fn encode(&self, context: &Context<'_>, texels: &[Arc<Vec<u8>>]) -> Result<Chunks, Stop> {
        let spec = &self.canvas.spec;
        let images = self
            .images
            .iter()
            .zip(texels)
            .map(|(image, texels)| (image.region, texels.as_chunks().0));
        let [color, material] = self.canvas.draw(0, self.rows.clone(), images);
        let mut chunks = Vec::new();
        for plane in &spec.planes {
            let texels = plane.texels(spec, &color, &material);
            let (chunk, checksum) =
                png::encode_band(&texels, self.canvas.width as usize, spec.effort);
            chunks.push((context.store.put(&chunk)?, checksum));
        }
        Ok(chunks)
    }
}
