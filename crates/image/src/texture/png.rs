//! A PNG made of bands of rows that are compressed apart, so that they can be encoded on all
//! cores and a small edit encodes only the bands that it touches.
//!
//! Each band is one IDAT chunk that ends on a byte boundary and refers to nothing before it.

mod adaptive;
mod compact;
mod order;

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zlib_rs::adler32::{adler32, adler32_combine};

use super::{Effort, deflate, filter};
use crate::sprite::Texel;

/// Enough for the 32 KiB window to pay off: 32 rows of a page that is 2048 wide.
const BAND_TEXELS: u32 = 1 << 16;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5E];

/// A whole file. At the best effort it may have a palette, or no alpha if all is opaque.
pub fn encode(texels: &[Texel], width: u32, effort: Effort) -> Vec<u8> {
    let height = texels.len() as u32 / width;
    if effort == Effort::Best {
        return compact::smallest(texels, width);
    }
    let band = |rows: Range<u32>| {
        encode_band(
            &texels[(rows.start * width) as usize..(rows.end * width) as usize],
            width as usize,
            effort,
        )
    };
    let (chunks, checksums): (Vec<_>, Vec<_>) =
        Vec::from_iter(bands(width, height)).into_par_iter().map(band).unzip();
    [head(width, height), chunks.concat(), tail(checksums)].concat()
}

/// A whole file with a palette. There must be at most 256 different texels.
pub fn encode_indexed(texels: &[Texel], width: u32, effort: Effort) -> Vec<u8> {
    let palette = compact::palette(texels).expect("the texels were reduced to a palette");
    compact::indexed(texels, width, palette).finish(effort)
}

/// The rows of each band of a page.
pub fn bands(width: u32, height: u32) -> impl Iterator<Item = Range<u32>> {
    let rows = BAND_TEXELS.div_ceil(width).max(16);
    (0..height).step_by(rows as usize).map(move |top| top..height.min(top + rows))
}

/// What the end of the file needs to know of a band.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Checksum {
    adler: u32,
    length: u64,
}

/// Encodes whole rows as one chunk.
pub fn encode_band(texels: &[Texel], width: usize, effort: Effort) -> (Vec<u8>, Checksum) {
    let is_smooth = filter::is_smooth(texels, width);
    let rows = filter::rows(texels.as_flattened(), 4 * width, is_smooth);
    let checksum = Checksum { adler: adler32(1, &rows), length: rows.len() as u64 };
    (
        chunk(b"IDAT", &deflate::compress(&rows, width, is_smooth, effort.pick(deflate::TRIES))),
        checksum,
    )
}

/// The bytes that come before the first band.
pub fn head(width: u32, height: u32) -> Vec<u8> {
    [signature_and_header(width, height, 8, compact::RGBA), chunk(b"IDAT", &ZLIB_HEADER)].concat()
}

/// The bytes that come after the last band.
pub fn tail(bands: impl IntoIterator<Item = Checksum>) -> Vec<u8> {
    let adler =
        bands.into_iter().fold(1, |adler, band| adler32_combine(adler, band.adler, band.length));
    [chunk(b"IDAT", &stream_end(adler)), chunk(b"IEND", &[])].concat()
}

fn signature_and_header(width: u32, height: u32, depth: u8, color_type: u8) -> Vec<u8> {
    let format = [depth, color_type, 0, 0, 0];
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &format].concat();
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunk(b"IHDR", &header)].concat()
}

fn stream_end(adler: u32) -> Vec<u8> {
    const EMPTY_LAST_BLOCK: [u8; 2] = [0x03, 0x00];
    [&EMPTY_LAST_BLOCK[..], &adler.to_be_bytes()].concat()
}

fn chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut chunk = Vec::with_capacity(data.len() + 12);
    for part in [&(data.len() as u32).to_be_bytes(), kind, data] {
        chunk.extend_from_slice(part);
    }
    chunk.extend(crc32fast::hash(&chunk[4..]).to_be_bytes());
    chunk
}
