//! Some layers of a frame, drawn over one another as Aseprite shows them.

use std::io::Read;

use assetc_image::sprite::{Picture, Samples, Texel};
use assetc_runtime::diagnostic::Diagnostic;

use super::blend::{blend, mul_u8};
use super::{AsepriteLayer, Cel, Content, Document, LayerKind};
use crate::import::picture::{MAX_PIXELS, check_size, damaged};

pub(super) struct Patch {
    at: [i32; 2],
    width: usize,
    pub pixels: Vec<Texel>,
}

impl Document<'_> {
    /// The layers of this name, shown or not, with what is shown within them.
    pub fn draw_named(&self, frame: usize, name: &str) -> Result<Picture, Diagnostic> {
        self.draw(frame, |layer| self.is_within(layer, name))
    }

    /// All that is shown, but for the layers of these names.
    pub fn draw_others(&self, frame: usize, names: &[&str]) -> Result<Picture, Diagnostic> {
        self.draw(frame, |layer| self.is_shown_without(layer, names))
    }

    pub(super) fn is_within(&self, layer: usize, name: &str) -> bool {
        let depth = self.self_and_ancestors(layer).position(|layer| layer.is_named(name));
        depth.is_some_and(|depth| {
            self.self_and_ancestors(layer).take(depth).all(|layer| layer.is_visible)
        })
    }

    pub(super) fn is_shown_without(&self, layer: usize, names: &[&str]) -> bool {
        self.self_and_ancestors(layer)
            .all(|layer| layer.is_visible && !names.iter().any(|name| layer.is_named(name)))
    }

    /// A layer, and then each group that it is in.
    fn self_and_ancestors(&self, layer: usize) -> impl Iterator<Item = &AsepriteLayer> {
        std::iter::successors(Some(&self.layers[layer]), |layer| Some(&self.layers[layer.parent?]))
    }

    fn draw(&self, frame: usize, is_chosen: impl Fn(usize) -> bool) -> Result<Picture, Diagnostic> {
        let frame =
            self.frames.get(frame).ok_or_else(|| damaged("it changed while it was read"))?;
        let is_drawn = |cel: &&Cel<'_>| {
            self.layers[cel.layer].kind != LayerKind::Reference && is_chosen(cel.layer)
        };
        let mut cels: Vec<_> = frame.cels.iter().filter(is_drawn).collect();
        cels.sort_by_key(|cel| (cel.layer as i32 + cel.z_index, cel.z_index));
        let pixels = self.compose(&cels, None)?.pixels.into_flattened();
        Ok(Picture::rgba(self.size[0], self.size[1], Samples::Eight(pixels))
            .stretch(self.pixel_size))
    }

    /// Draws the cels that are `within` a group. One with a mode or an opacity is drawn apart first.
    fn compose(&self, cels: &[&Cel<'_>], within: Option<usize>) -> Result<Patch, Diagnostic> {
        let [width, height] = self.size.map(|side| side as usize);
        let mut canvas = Patch { at: [0; 2], width, pixels: vec![[0; 4]; width * height] };
        let group_of = |cel: &Cel<'_>| {
            let groups = std::iter::successors(self.layers[cel.layer].parent, |&group| {
                self.layers[group].parent
            });
            let blends =
                |&group: &usize| (self.layers[group].mode, self.layers[group].opacity) != (0, 255);
            groups.take_while(|&group| Some(group) != within).filter(blends).last()
        };
        for run in cels.chunk_by(|a, b| group_of(a).is_some() && group_of(a) == group_of(b)) {
            let (patch, layer, opacity) = match group_of(run[0]) {
                Some(group) => (self.compose(run, Some(group))?, group, 255),
                None => (self.patch(run[0])?, run[0].layer, run[0].opacity),
            };
            let layer = &self.layers[layer];
            canvas.draw_over(&patch, layer.mode, mul_u8(opacity, layer.opacity));
        }
        Ok(canvas)
    }

    pub(super) fn patch(&self, cel: &Cel<'_>) -> Result<Patch, Diagnostic> {
        let layer = &self.layers[cel.layer];
        let (size, masks, data) = match cel.content {
            Content::Pixels { size, data, is_deflated } => {
                let pixels = self.pixels(size, data, is_deflated, layer)?;
                return Ok(Patch { at: cel.at, width: size[0] as usize, pixels });
            }
            Content::Tiles { size, masks, data } => (size, masks, data),
        };
        let tileset =
            self.tilesets.iter().find(|tileset| layer.kind == LayerKind::Tiles(tileset.id));
        let tileset = tileset.ok_or_else(|| damaged("the tiles of a layer are not in the file"))?;
        let [tile_width, tile_height] = tileset.tile.map(|side| side as usize);
        let area = u32::try_from(tile_width * tile_height).unwrap_or(u32::MAX);
        let tiles = self.pixels([area, tileset.count], tileset.data, true, layer)?;
        check_size([0, 1].map(|axis| size[axis] * tileset.tile[axis]))?;
        let [columns, rows] = size.map(|side| side as usize);
        let map = inflate(data, 4 * columns * rows)?;
        let width = columns * tile_width;
        let pixel = |at: usize| {
            let (x, y) = (at % width, at / width);
            let tile =
                u32::from_le_bytes(map.as_chunks().0[y / tile_height * columns + x / tile_width]);
            let [number, flip_x, flip_y, diagonal] = masks.map(|mask| (tile & mask) as usize);
            let flipped = |at: usize, side: usize, flip| {
                if flip == 0 { at % side } else { side - 1 - at % side }
            };
            let (x, y) = (flipped(x, tile_width, flip_x), flipped(y, tile_height, flip_y));
            let (x, y) = if diagonal == 0 { (x, y) } else { (y, x) };
            if x >= tile_width || y >= tile_height {
                return [0; 4];
            }
            tiles.get((number * tile_height + y) * tile_width + x).copied().unwrap_or_default()
        };
        Ok(Patch {
            at: cel.at,
            width,
            pixels: (0..width * rows * tile_height).map(pixel).collect(),
        })
    }

    fn pixels(
        &self,
        size: [u32; 2],
        data: &[u8],
        is_deflated: bool,
        layer: &AsepriteLayer,
    ) -> Result<Vec<Texel>, Diagnostic> {
        let count = u64::from(size[0]) * u64::from(size[1]);
        if count > MAX_PIXELS {
            return Err(damaged("a cel is far larger than any picture"));
        }
        let length = count as usize * self.bytes_per_pixel;
        let bytes = if is_deflated {
            inflate(data, length)?
        } else {
            data.get(..length).ok_or_else(|| damaged("a cel ends too soon"))?.to_vec()
        };
        let color = |pixel: &[u8]| match *pixel {
            [index] if index == self.transparent_index && !layer.is_background => [0; 4],
            [index] => self.palette[usize::from(index)],
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => pixel.as_chunks().0[0],
        };
        Ok(bytes.chunks(self.bytes_per_pixel).map(color).collect())
    }
}

impl Patch {
    fn draw_over(&mut self, over: &Self, mode: u16, opacity: u8) {
        let [left, top] = over.at.map(|at| at.max(0) as usize);
        let [cut_left, cut_top] = over.at.map(|at| (-at).max(0) as usize);
        let rows = self.pixels.chunks_mut(self.width).skip(top);
        for (row, over) in rows.zip(over.pixels.chunks(over.width.max(1)).skip(cut_top)) {
            for (pixel, &over) in row.iter_mut().skip(left).zip(over.iter().skip(cut_left)) {
                *pixel = blend(mode, *pixel, over, opacity);
            }
        }
    }
}

fn inflate(data: &[u8], length: usize) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    // Asking for one more makes the decoder go on to the checksum.
    flate2::bufread::ZlibDecoder::new(data)
        .take(length as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(damaged)?;
    if bytes.len() == length { Ok(bytes) } else { Err(damaged("a cel is not of its stated size")) }
}
