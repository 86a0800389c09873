//! PNGs that store texels in as few bytes as they allow: with a palette, or with no alpha.
//!
//! None is grey, since some engines take a grey picture for an alpha mask.

use libdeflater::{CompressionLvl, Compressor};
use rustc_hash::{FxHashMap, FxHashSet};
use zlib_rs::adler32::adler32;

use super::{ZLIB_HEADER, adaptive, chunk, order, signature_and_header, stream_end};
use crate::sprite::Texel;
use crate::texture::Effort;
use crate::texture::optimal::{self, Rows};

const RGB: u8 = 2;
const INDEXED: u8 = 3;
pub const RGBA: u8 = 6;
/// A smaller picture gains more from having its opaque entries last.
const MIN_TEXELS_TO_REORDER: usize = 1 << 16;

/// A file whose rows are filtered, but not yet compressed.
pub struct Draft {
    /// All that comes before the rows.
    head: Vec<u8>,
    rows: Vec<u8>,
    stride: usize,
    pixel_bytes: usize,
    /// About how long the file will be.
    estimate: usize,
}

/// The smallest file that keeps every texel.
pub fn smallest(texels: &[Texel], width: u32) -> Vec<u8> {
    let mut drafts = vec![direct(texels, width)];
    if let Some(palette) = palette(texels) {
        drafts.push(indexed(texels, width, palette));
    }
    // Only a close contest is worth compressing both.
    let lowest = drafts.iter().fold(usize::MAX, |lowest, draft| lowest.min(draft.estimate));
    drafts.retain(|draft| draft.estimate <= lowest + lowest / 8);
    let files = drafts.into_iter().map(|draft| draft.finish(Effort::Best));
    files.min_by_key(Vec::len).expect("the lowest is left")
}

fn direct(texels: &[Texel], width: u32) -> Draft {
    let head = |color_type| signature_and_header(width, texels.len() as u32 / width, 8, color_type);
    if texels.iter().all(|texel| texel[3] == 255) {
        let colors = Vec::from_iter(texels.iter().map(|&[r, g, b, _]| [r, g, b]));
        Draft::new(head(RGB), colors.as_flattened(), 3 * width as usize, 3)
    } else {
        Draft::new(head(RGBA), texels.as_flattened(), 4 * width as usize, 4)
    }
}

/// The different texels, unless there are more than 256. Opaque ones come last, where they need
/// no alpha in the file. They are in order of brightness, so that filters find small differences.
pub fn palette(texels: &[Texel]) -> Option<Vec<Texel>> {
    let mut seen = FxHashSet::default();
    for run in texels.chunk_by(|a, b| a == b) {
        if seen.insert(run[0]) && seen.len() > 256 {
            return None;
        }
    }
    let mut palette = Vec::from_iter(seen);
    palette.sort_by_key(|&texel| {
        let [r, g, b, alpha] = texel.map(u32::from);
        (alpha, 3 * r + 6 * g + b, texel)
    });
    Some(palette)
}

pub fn indexed(texels: &[Texel], width: u32, mut palette: Vec<Texel>) -> Draft {
    let depth = match palette.len() {
        ..=2 => 1,
        3..=4 => 2,
        5..=16 => 4,
        _ => 8,
    };
    let per_byte = 8 / usize::from(depth);
    let index_of = FxHashMap::from_iter(palette.iter().copied().zip(0..=255u8));
    let mut bytes = Vec::from_iter(texels.iter().map(|texel| index_of[texel]));
    if depth < 8 {
        let groups = bytes.chunks(width as usize).flat_map(|row| row.chunks(per_byte));
        let pack = |group: &[u8]| {
            group.iter().zip(1..).map(|(index, place)| index << (8 - place * depth)).sum::<u8>()
        };
        bytes = groups.map(pack).collect();
    } else if texels.len() >= MIN_TEXELS_TO_REORDER {
        let order = order::by_adjacency(&bytes, width as usize, palette.len());
        let mut new_indices = [0; 256];
        for (new, &old) in order.iter().enumerate() {
            new_indices[old] = new as u8;
        }
        for index in &mut bytes {
            *index = new_indices[usize::from(*index)];
        }
        palette = order.iter().map(|&old| palette[old]).collect();
    }

    let mut head = signature_and_header(width, texels.len() as u32 / width, depth, INDEXED);
    let colors = Vec::from_iter(palette.iter().flat_map(|&[r, g, b, _]| [r, g, b]));
    head.extend(chunk(b"PLTE", &colors));
    if let Some(last) = palette.iter().rposition(|texel| texel[3] < 255) {
        let alphas = Vec::from_iter(palette[..=last].iter().map(|texel| texel[3]));
        head.extend(chunk(b"tRNS", &alphas));
    }
    Draft::new(head, &bytes, (width as usize).div_ceil(per_byte), 1)
}

impl Draft {
    fn new(head: Vec<u8>, bytes: &[u8], row_bytes: usize, pixel_bytes: usize) -> Self {
        let (rows, size) = adaptive::filter(bytes, row_bytes, pixel_bytes);
        Self { estimate: head.len() + size, head, rows, stride: row_bytes + 1, pixel_bytes }
    }

    pub fn finish(self, effort: Effort) -> Vec<u8> {
        let Self { head, rows, stride, pixel_bytes, .. } = self;
        let stream = if effort == Effort::Fast {
            let mut compressor = Compressor::new(CompressionLvl::default());
            let mut stream = vec![0; compressor.zlib_compress_bound(rows.len())];
            let length = compressor.zlib_compress(&rows, &mut stream).expect("it has room");
            stream.truncate(length);
            stream
        } else {
            let blocks = optimal::compress(Rows { bytes: &rows, stride, pixel_bytes });
            [&ZLIB_HEADER[..], &blocks, &stream_end(adler32(1, &rows))].concat()
        };
        [head, chunk(b"IDAT", &stream), chunk(b"IEND", &[])].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::{INDEXED, RGB, RGBA};
    use crate::sprite::Texel;
    use crate::texture::{Effort, png};

    const COLOR_TYPE: usize = 25;

    fn decode(file: &[u8]) -> Vec<Texel> {
        image::load_from_memory(file).unwrap().into_rgba8().as_chunks().0.to_vec()
    }

    /// Runs, copies of earlier texels, and gradients if there are no `colors` to choose from.
    fn picture(rng: &mut fastrand::Rng, count: usize, colors: &[Texel]) -> Vec<Texel> {
        let mut texels = vec![colors.first().copied().unwrap_or_default()];
        let longest = 1 << rng.usize(..10);
        while texels.len() < count {
            let kind = rng.u8(..3);
            let distance = rng.usize(1..=texels.len().min(9000));
            for _ in 0..rng.usize(1..=longest) {
                let last = texels[texels.len() - 1];
                texels.push(match (kind, rng.choice(colors)) {
                    (0, _) => last,
                    (1, _) => texels[texels.len() - distance],
                    (_, Some(&color)) => color,
                    (_, None) => last.map(|byte| byte.wrapping_add(rng.u8(..3))),
                });
            }
        }
        texels.truncate(count);
        texels
    }

    #[test]
    fn another_decoder_gives_back_every_texel() {
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..240 {
            // Some have several bands, or rows that are longer than the window.
            let (width, height) = match round {
                0..4 => (8190 + round, 40),
                4..8 => (601, 900),
                8..24 => (rng.usize(1..3), rng.usize(1..3)),
                _ => (rng.usize(1..90), rng.usize(1..50)),
            };
            let count =
                if round % 2 == 0 { 0 } else { [1, 2, 3, 4, 5, 16, 17, 256][rng.usize(..8)] };
            let colors = Vec::from_iter((0..count).map(|_| rng.u32(..).to_le_bytes()));
            let mut texels = picture(&mut rng, width * height, &colors);
            if round % 4 < 2 {
                for texel in &mut texels {
                    texel[3] = 255;
                }
            }
            let file = png::encode(&texels, width as u32, Effort::Best);
            assert!(decode(&file) == texels, "round {round}");
            if count > 0 {
                let effort = [Effort::Fast, Effort::Normal, Effort::Best][round % 3];
                let file = png::encode_indexed(&texels, width as u32, effort);
                assert_eq!(file[COLOR_TYPE], INDEXED);
                assert!(decode(&file) == texels, "round {round}");
            }
        }
    }

    #[test]
    fn the_smallest_color_type_is_chosen_but_never_grey() {
        let mut rng = fastrand::Rng::with_seed(2);
        let color_type = |texels: &[Texel]| png::encode(texels, 4, Effort::Best)[COLOR_TYPE];
        let greys = Vec::from_iter((0..40_000).map(|_| rng.u8(..)).map(|v| [v, v, v, 255]));
        assert_eq!(color_type(&greys), INDEXED);
        // A palette would cost more than it saves.
        assert_eq!(color_type(&greys[..4]), RGB);
        let faint = Vec::from_iter(greys.iter().map(|&[v, ..]| [v, v, v, rng.u8(..)]));
        assert_eq!(color_type(&faint), RGBA);
    }

    #[test]
    fn a_large_picture_keeps_its_texels_and_gets_a_palette_in_the_order_of_its_ramp() {
        let mut rng = fastrand::Rng::with_seed(4);
        let ramp = Vec::from_iter((0..40).map(|_| rng.u32(..).to_le_bytes()));
        let texels = Vec::from_iter((0..300 * 300).map(|at| ramp[at / 300 / 8 + rng.usize(..2)]));
        let file = png::encode_indexed(&texels, 300, Effort::Normal);
        assert!(decode(&file) == texels);
        let start = file.windows(4).position(|name| name == b"PLTE").unwrap() + 4;
        let place = |color: &[u8]| ramp.iter().position(|texel| &texel[..3] == color).unwrap();
        let places = Vec::from_iter(file[start..].chunks(3).take(39).map(place));
        assert!(places.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1), "{places:?}");
    }

    #[test]
    fn the_best_effort_is_smaller_than_the_default() {
        let texels = picture(&mut fastrand::Rng::with_seed(3), 200 * 200, &[]);
        let [normal, best] =
            [Effort::Normal, Effort::Best].map(|effort| png::encode(&texels, 200, effort));
        assert!(best.len() < normal.len());
    }
}
