//! The cheapest sequence of literals and matches, as a shortest path from the end of a band.

use std::ops::Range;

use wide::i32x8;

use super::block::{Counts, DISTANCES, Token};
use super::matches::{MAX_LENGTH, MIN_LENGTH, Match};
use crate::texture::symbols::{distance_symbol, length_symbol};

/// How many lengths of a match are tried, up to its whole length. Cutting it shorter rarely helps,
/// and these fill a vector.
const CUTS: usize = 8;
/// Costs are in sixteenths of a bit, above low bits that say which cut has that cost.
const BIT: i32 = 16 * CUTS as i32;
/// More than a whole band can cost.
const IMPOSSIBLE: i32 = 1 << 30;

/// What each symbol would take to write.
pub struct Costs {
    literals: [i32; 256],
    /// By length, after `CUTS - 1` unused entries.
    lengths: [i32; MAX_LENGTH + CUTS],
    distances: [i32; 32],
}

impl Costs {
    /// Costs for a first parse, from how common each byte is.
    pub fn guess(bytes: &[u8]) -> Self {
        let mut counts = Counts::default();
        // Runs will become matches.
        for (byte, before) in bytes.iter().skip(4).zip(bytes) {
            counts.0[usize::from(*byte)] += u32::from(byte != before);
        }
        let literals: u32 = counts.0.iter().sum();
        // Later parses find more matches readily, but are slow to give up poor ones.
        counts.0[257..].fill(literals / 512 + 1);
        Self::of(&counts)
    }

    pub fn of(counts: &Counts) -> Self {
        let (symbols, distances) = counts.0.split_at(DISTANCES);
        let symbols = symbol_costs(symbols);
        let mut costs = Self {
            literals: std::array::from_fn(|byte| symbols[byte]),
            lengths: [IMPOSSIBLE; _],
            distances: [0; _],
        };
        for length in MIN_LENGTH..=MAX_LENGTH {
            let (symbol, extra) = length_symbol(length as u16);
            costs.lengths[length + CUTS - 1] = symbols[symbol] + extra.length as i32 * BIT;
        }
        for (symbol, cost) in symbol_costs(distances).into_iter().enumerate() {
            costs.distances[symbol] = cost + (symbol as i32 / 2 - 1).max(0) * BIT;
        }
        costs
    }
}

fn symbol_costs(counts: &[u32]) -> Vec<i32> {
    let total = counts.iter().sum::<u32>() as f32 + 1.0;
    // A symbol that is not used yet must have a chance, and no code is shorter than a bit.
    let bits = |count: u32| libm::log2f(total / (count as f32).max(0.5)).clamp(1.0, 15.0);
    counts.iter().map(|&count| (16.0 * bits(count) + 0.5) as i32 * (BIT / 16)).collect()
}

/// `blocks` covers the bytes in order, with the costs that hold in each range.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt", "x86_64+sse4.1"))]
pub fn cheapest(
    bytes: &[u8],
    mut matches: &[Match],
    blocks: &[(Range<usize>, Costs)],
) -> Vec<Token> {
    let lanes = |values: &[i32]| i32x8::from_array(*values.first_chunk().expect("it is padded"));
    let cuts = i32x8::from_array([7, 6, 5, 4, 3, 2, 1, 0]);
    // The cost from each byte to the end, after `CUTS - 1` unused entries.
    let mut remaining = vec![0; bytes.len() + CUTS];
    let mut choices = vec![Token::literal(0); bytes.len()];
    let mut best = 0;
    for (range, costs) in blocks.iter().rev() {
        for at in range.clone().rev() {
            best += costs.literals[usize::from(bytes[at])];
            let mut choice = Token::literal(bytes[at]);
            while let Some((found, earlier)) = matches.split_last()
                && found.start as usize == at
            {
                matches = earlier;
                let length = usize::from(found.length);
                let totals = lanes(&remaining[at + length..]) + lanes(&costs.lengths[length..]);
                let cheapest = (totals + cuts).reduce_min();
                let cut = cheapest & (CUTS as i32 - 1);
                let cost = cheapest - cut + costs.distances[distance_symbol(found.distance).0 % 32];
                let token = Token { length: found.length - cut as u16, value: found.distance };
                choice = std::hint::select_unpredictable(cost < best, token, choice);
                best = best.min(cost);
            }
            choices[at] = choice;
            remaining[at + CUTS - 1] = best;
        }
    }
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(&token) = choices.get(at) {
        tokens.push(token);
        at += usize::from(token.length);
    }
    tokens
}
