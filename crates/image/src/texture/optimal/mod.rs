//! Deflate with an optimal parse, for the smallest PNGs.
//!
//! libdeflate's highest levels search for matches at every byte, on one core. This searches only
//! where a pixel starts, and compresses bands of rows on all cores.

mod block;
mod matches;
mod parse;
mod split;

use std::ops::Range;

use rayon::prelude::*;

use self::parse::Costs;
use super::huffman::{Bits, Code};

/// No block spans two bands, so a band must be long enough to pay for a block's header.
const BAND_BYTES: usize = 1 << 19;
/// How many parses follow the first.
const REFINEMENTS: usize = 2;

/// A PNG's filtered rows.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub bytes: &'a [u8],
    /// The bytes of a row, with its filter byte.
    pub stride: usize,
    pub pixel_bytes: usize,
}

/// Blocks that end on a byte. None is marked as the last.
pub fn compress(rows: Rows<'_>) -> Vec<u8> {
    let size = rows.bytes.len();
    let band_bytes = size.div_ceil(size.div_ceil(BAND_BYTES));
    let starts = (0..size).into_par_iter().step_by(band_bytes);
    let bands = starts.map(|start| compress_band(rows, start..size.min(start + band_bytes)));
    bands.collect::<Vec<_>>().concat()
}

fn compress_band(rows: Rows<'_>, band: Range<usize>) -> Vec<u8> {
    let matches = matches::find(rows, band.clone());
    let bytes = &rows.bytes[band];

    // A parse decides the codes and the codes decide the best parse, so the two take turns.
    let mut tokens = parse::cheapest(bytes, &matches, &[(0..bytes.len(), Costs::guess(bytes))]);
    let mut blocks = split::blocks(&tokens);
    for _ in 0..REFINEMENTS {
        let costs = blocks.iter().map(|block| (block.bytes.clone(), Costs::of(&block.counts)));
        tokens = parse::cheapest(bytes, &matches, &Vec::from_iter(costs));
        blocks = split::blocks(&tokens);
    }

    let mut bits = Bits::with_room(6 * tokens.len() + 1024 * blocks.len());
    for block in &blocks {
        block::write(&mut bits, &tokens[block.tokens.clone()], &block.counts);
    }
    // An empty stored block is the way to reach the end of a byte.
    bits.put(Code::plain(0, 3));
    let mut bytes = bits.finish();
    bytes.extend([0, 0, 0xFF, 0xFF]);
    bytes.shrink_to_fit();
    bytes
}
