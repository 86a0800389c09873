//! Deflate's symbols, for both the quick compressor and the optimal one.

use super::huffman::Code;
use super::lz77::bucket;

pub const END_OF_BLOCK: usize = 256;
/// The order in which a block's header lists its own codes.
pub const HEADER_ORDER: [usize; 19] =
    [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A length's symbol and its extra bits.
#[inline]
pub fn length_symbol(length: u16) -> (usize, Code) {
    if length == 258 {
        return (285, Code::default());
    }
    let (symbol, extra) = symbol_and_extra(length - 3, 2);
    (257 + symbol, extra)
}

/// A distance's symbol and its extra bits.
#[inline]
pub fn distance_symbol(distance: u16) -> (usize, Code) {
    symbol_and_extra(distance - 1, 1)
}

#[inline]
fn symbol_and_extra(number: u16, kept: u32) -> (usize, Code) {
    let (symbol, extra_bits) = bucket(number, kept);
    (symbol.into(), Code::plain((number & ((1 << extra_bits) - 1)).into(), extra_bits))
}
