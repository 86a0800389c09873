//! Where one block should end and the next begin, each with its own codes.

use std::ops::Range;

use super::block::{Counts, DISTANCES, Token};

const MIN_BLOCK_TOKENS: usize = 1024;
/// More than a header takes, since entropy promises more from a short block than its codes give.
const HEADER_BITS: f32 = 400.0;
const HEADER_BITS_PER_SYMBOL: f32 = 3.5;

pub struct Block {
    pub tokens: Range<usize>,
    pub bytes: Range<usize>,
    pub counts: Counts,
    bits: f32,
}

/// Starts from short blocks, and keeps joining the two neighbours that save the most.
pub fn blocks(tokens: &[Token]) -> Vec<Block> {
    let logs = Vec::from_iter((0..1024).map(|count| libm::log2f(count.max(1) as f32)));
    let mut blocks: Vec<Block> = Vec::new();
    for piece in tokens.chunks(MIN_BLOCK_TOKENS) {
        let (token, byte) = blocks.last().map_or((0, 0), |last| (last.tokens.end, last.bytes.end));
        let length: usize = piece.iter().map(|token| usize::from(token.length)).sum();
        let counts = Counts::of(piece);
        let bits = estimate(&counts, &logs);
        blocks.push(Block {
            tokens: token..token + piece.len(),
            bytes: byte..byte + length,
            counts,
            bits,
        });
    }
    let saving = |pair: &[Block]| {
        pair[0].bits + pair[1].bits - estimate(&pair[0].counts.plus(&pair[1].counts), &logs)
    };
    let mut savings = Vec::from_iter(blocks.windows(2).map(saving));
    while let Some(at) = (0..savings.len()).max_by(|&a, &b| savings[a].total_cmp(&savings[b]))
        && savings[at] > 0.0
    {
        let second = blocks.remove(at + 1);
        let first = &mut blocks[at];
        first.tokens.end = second.tokens.end;
        first.bytes.end = second.bytes.end;
        first.counts = first.counts.plus(&second.counts);
        first.bits += second.bits - savings.remove(at);
        for changed in at.saturating_sub(1)..savings.len().min(at + 1) {
            savings[changed] = saving(&blocks[changed..]);
        }
    }
    blocks
}

/// The entropy of a block's symbols, and a guess at its header, in bits. `logs` holds the
/// logarithms of small counts.
fn estimate(counts: &Counts, logs: &[f32]) -> f32 {
    let log =
        |count: u32| logs.get(count as usize).copied().unwrap_or_else(|| libm::log2f(count as f32));
    let mut bits = HEADER_BITS;
    for alphabet in [&counts.0[..DISTANCES], &counts.0[DISTANCES..]] {
        let total = log(alphabet.iter().sum());
        for &count in alphabet {
            bits += count as f32 * (total - log(count)).max(1.0)
                + count.min(1) as f32 * HEADER_BITS_PER_SYMBOL;
        }
    }
    bits
}
