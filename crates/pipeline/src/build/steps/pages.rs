//! The page stage. The usual PNG is drawn and encoded in bands, each of which is a cached step.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use assetc_image::atlas;
use assetc_image::atlas::{Margin, Spot};
use assetc_image::sprite::{Texel, empty_material};
use assetc_image::texture::png::Checksum;
use assetc_image::texture::{Effort, Format, Plane, Spec, png};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Done, Label, Step};
use crate::build::output::content::Content;
use crate::cache::{Digest, Store};

/// Of both steps, because a page is made of bands.
const VERSION: u32 = 5;

#[derive(Serialize, Deserialize)]
pub struct Page {
    pub canvas: Canvas,
    pub height: u32,
    pub tiles: Vec<Placed>,
}

/// What all the bands of a page have in common.
#[derive(Clone, Serialize, Deserialize)]
pub struct Canvas {
    pub width: u32,
    pub margin: Margin,
    pub spec: Arc<Spec>,
}

impl Canvas {
    /// Draws oriented tiles on some rows of a level. Returns the colour, and the material if any.
    pub fn draw<'t>(
        &self,
        level: u32,
        rows: Range<u32>,
        tiles: impl Iterator<Item = (Spot, &'t [Texel])> + Clone,
    ) -> [Vec<Texel>; 2] {
        let draw = |plane: usize, empty: Texel, transparent: bool| {
            let mut band = atlas::Band::new(self.width >> level, rows.clone(), empty);
            let margin = Margin { texels: self.margin.texels >> level, transparent };
            for (spot, texels) in tiles.clone() {
                let spot = spot.at_level(level);
                let mut planes = texels.chunks((spot.width * spot.height) as usize);
                planes.nth(plane).into_iter().for_each(|texels| band.draw(&spot, texels, margin));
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
pub struct Placed {
    pub spot: Spot,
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
    tiles: Vec<Placed>,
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

/// `ids` names a sprite for each of the page's tiles.
pub fn build(
    context: &Context<'_>,
    name: &str,
    page: &Page,
    ids: &[&str],
) -> Result<Done<Textures>, Stop> {
    let describe = |changes: &[Change]| {
        let repainted = |change: &Change| match change.path()[..] {
            ["tiles", tile, "texels"] => {
                Some(format!("{} changed", ids.get(tile.parse::<usize>().ok()?)?))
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
        let Spec { format, effort, mipmaps, .. } = *page.canvas.spec;
        if format != Format::Png || effort == Effort::Best || mipmaps > 0 {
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

/// A tile's texels, held from the first band that needs them until the last is done.
#[derive(Default)]
struct Slot {
    texels: Option<Arc<Vec<u8>>>,
    bands_left: usize,
}

fn encode_bands(context: &Context<'_>, page: &Page) -> Result<Vec<Chunks>, Stop> {
    let mut bands: Vec<(Range<u32>, Vec<usize>)> =
        png::bands(page.canvas.width, page.height).map(|rows| (rows, vec![])).collect();
    let mut slots = Vec::new();
    for (number, tile) in page.tiles.iter().enumerate() {
        let rows = tile.spot.rows(page.canvas.margin);
        let first = bands.partition_point(|(band, _)| band.end <= rows.start);
        let end = bands.partition_point(|(band, _)| band.start < rows.end);
        bands[first..end].iter_mut().for_each(|(_, tiles)| tiles.push(number));
        slots.push(Mutex::new(Slot { texels: None, bands_left: end - first }));
    }
    let slot = |number: usize| slots[number].lock().expect("nothing panics with the lock");
    let load = |&number: &usize| {
        let (mut slot, Placed { spot, texels }) = (slot(number), page.tiles[number]);
        match &slot.texels {
            Some(texels) => Ok(texels.clone()),
            None => {
                Ok(slot.texels.insert(Arc::new(spot.orient(context.store.get(texels)?))).clone())
            }
        }
    };
    let encode = |(rows, numbers): (Range<u32>, Vec<usize>)| {
        let band = Band {
            canvas: page.canvas.clone(),
            rows,
            tiles: numbers.iter().map(|&number| page.tiles[number]).collect(),
        };
        let chunks = context.memo(None, &band, || {
            band.encode(context, &numbers.iter().map(load).collect::<Result<Vec<_>, Stop>>()?)
        });
        for mut slot in numbers.into_iter().map(slot) {
            slot.bands_left -= 1;
            if slot.bands_left == 0 {
                slot.texels = None;
            }
        }
        Ok(chunks?.output)
    };
    bands.into_par_iter().with_max_len(1).map(encode).collect()
}

impl Band {
    fn encode(&self, context: &Context<'_>, tiles: &[Arc<Vec<u8>>]) -> Result<Chunks, Stop> {
        let tiles = self
            .tiles
            .iter()
            .zip(tiles)
            .map(|(placed, texels)| (placed.spot, texels.as_chunks().0));
        let ([color, material], spec) =
            (self.canvas.draw(0, self.rows.clone(), tiles), &self.canvas.spec);
        let encode = |plane: &Plane| {
            let texels = plane.texels(spec, &color, &material);
            let (chunk, checksum) =
                png::encode_band(&texels, self.canvas.width as usize, spec.effort);
            Ok((context.store.put(&chunk)?, checksum))
        };
        spec.planes.iter().map(encode).collect()
    }
}
