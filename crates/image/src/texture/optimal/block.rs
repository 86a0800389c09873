//! A block of tokens with its own codes.

use crate::texture::huffman::{Bits, Code};
use crate::texture::symbols::{END_OF_BLOCK, HEADER_ORDER, distance_symbol, length_symbol};

/// Where the distances begin, after the literals and lengths.
pub const DISTANCES: usize = 286;

/// A literal if its length is 1, and otherwise a match.
#[derive(Clone, Copy)]
pub struct Token {
    pub length: u16,
    /// The byte or the distance.
    pub value: u16,
}

impl Token {
    pub fn literal(byte: u8) -> Self {
        Self { length: 1, value: byte.into() }
    }
}

/// How often each symbol occurs.
pub struct Counts(pub [u32; DISTANCES + 30]);

impl Default for Counts {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Counts {
    pub fn of(tokens: &[Token]) -> Self {
        let mut counts = [0; _];
        for token in tokens {
            if token.length == 1 {
                counts[usize::from(token.value)] += 1;
            } else {
                counts[length_symbol(token.length).0] += 1;
                counts[DISTANCES + distance_symbol(token.value).0] += 1;
            }
        }
        Self(counts)
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|symbol| self.0[symbol] + other.0[symbol]))
    }
}

/// Writes a block that is not the last.
pub fn write(bits: &mut Bits, tokens: &[Token], counts: &Counts) {
    let mut symbols: [u32; DISTANCES] = std::array::from_fn(|symbol| counts.0[symbol]);
    symbols[END_OF_BLOCK] = 1;
    let symbols = Code::fitting(&symbols, 15);
    let distances: [u32; 30] = std::array::from_fn(|symbol| counts.0[DISTANCES + symbol]);
    let distances = Code::fitting(&distances, 15);
    write_header(bits, without_unused(&symbols), without_unused(&distances));
    for token in tokens {
        if token.length == 1 {
            bits.put(symbols[usize::from(token.value)]);
        } else {
            let (length, length_extra) = length_symbol(token.length);
            let (distance, distance_extra) = distance_symbol(token.value);
            bits.put(
                symbols[length].then(length_extra).then(distances[distance]).then(distance_extra),
            );
        }
    }
    bits.put(symbols[END_OF_BLOCK]);
}

fn without_unused(codes: &[Code]) -> &[Code] {
    &codes[..codes.iter().rposition(|code| code.length > 0).map_or(0, |last| last + 1)]
}

/// Blocks are short here, so this uses every kind of run, unlike the quick header of `deflate.rs`.
fn write_header(bits: &mut Bits, symbols: &[Code], distances: &[Code]) {
    let lengths = Vec::from_iter(symbols.iter().chain(distances).map(|code| code.length as usize));
    let mut runs = Vec::new();
    for run in lengths.chunk_by(|a, b| a == b) {
        let mut left = run.len() as u64;
        while left > 0 {
            let can_repeat = left < run.len() as u64;
            let (symbol, count, extra) = match (run[0], left) {
                (0, 11..) => (18, left.min(138), Code::plain(left.min(138) - 11, 7)),
                (0, 3..) => (17, left, Code::plain(left - 3, 3)),
                (_, 3..) if can_repeat => (16, left.min(6), Code::plain(left.min(6) - 3, 2)),
                (length, _) => (length, 1, Code::default()),
            };
            runs.push((symbol, extra));
            left -= count;
        }
    }
    let mut counts = [0; 19];
    for &(symbol, _) in &runs {
        counts[symbol] += 1;
    }
    let codes = Code::fitting(&counts, 7);
    let ordered = HEADER_ORDER.map(|symbol| codes[symbol]);
    let ordered = without_unused(&ordered);
    let dynamic_block = Code::plain(0b100, 3);
    bits.put(dynamic_block);
    bits.put(Code::plain(symbols.len() as u64 - 257, 5));
    bits.put(Code::plain(distances.len() as u64 - 1, 5));
    bits.put(Code::plain(ordered.len() as u64 - 4, 4));
    for code in ordered {
        bits.put(Code::plain(code.length.into(), 3));
    }
    for (symbol, extra) in runs {
        bits.put(codes[symbol].then(extra));
    }
}
