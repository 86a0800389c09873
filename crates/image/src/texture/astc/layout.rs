//! Where the parts of a block go in its 128 bits.

use super::endpoints::Endpoints;
use super::grids::Grid;
use super::partitions::Partitioning;
use super::ranges::{Range, WEIGHT_RANGES, color_range};
use crate::sprite::Texel;

/// Which texels share a pair of endpoints, and which channels share a weight.
#[derive(Clone, Copy)]
pub struct Shape {
    pub partitioning: &'static Partitioning,
    /// The channel that has a second plane of weights to itself.
    pub dual: Option<usize>,
    pub grid: &'static Grid,
}

impl Shape {
    pub fn planes(self) -> usize {
        1 + usize::from(self.dual.is_some())
    }

    /// Indices in [`WEIGHT_RANGES`]. A block's weights must take from 24 to 96 bits.
    pub fn weight_ranges(self) -> impl Iterator<Item = usize> {
        (0..WEIGHT_RANGES.len()).filter(move |&range| (24..=96).contains(&self.weight_bits(range)))
    }

    fn weight_bits(self, weight_range: usize) -> u32 {
        WEIGHT_RANGES[weight_range].bits(self.grid.count() * self.planes())
    }

    /// Endpoints get the bits that are left. `is_mixed` says that partitions differ in their modes.
    pub fn color_range(
        self,
        weight_range: usize,
        values: usize,
        is_mixed: bool,
    ) -> Option<&'static Range> {
        let end = self.tail_start(weight_range, is_mixed) - 2 * u32::from(self.dual.is_some());
        color_range(values, end.checked_sub(self.colors_start())?)
    }

    fn colors_start(self) -> u32 {
        if self.partitioning.count == 1 { 17 } else { 29 }
    }

    /// The tail is the weights and, below them, what the header has no room for of mixed modes.
    fn tail_start(self, weight_range: usize, is_mixed: bool) -> u32 {
        let mode_bits = if is_mixed { 3 * self.partitioning.count as u32 - 4 } else { 0 };
        128 - self.weight_bits(weight_range) - mode_bits
    }
}

/// All that a block stores.
#[derive(Clone, Copy)]
pub struct Encoded {
    pub shape: Shape,
    pub weight_range: usize,
    pub endpoints: [Endpoints; 3],
    /// For each plane, from 0 to 64.
    pub weights: [[u8; 16]; 2],
}

impl Encoded {
    pub fn pack(&self) -> u128 {
        let Shape { partitioning, dual, grid } = self.shape;
        let endpoints = &self.endpoints[..partitioning.count];
        let is_mixed = endpoints.iter().any(|pair| pair.mode != endpoints[0].mode);
        let tail_start = self.shape.tail_start(self.weight_range, is_mixed);

        // The "block mode" is the size of the grid and the range of its weights.
        let precision = self.weight_range as u128 % 6 + 2;
        let mut bits = precision >> 1 | (precision & 1) << 4;
        bits |= (grid.height as u128 - 2) << 5;
        if grid.width == 3 {
            bits |= 0b11 << 7 | 0b11 << 2;
        }
        bits |= u128::from(self.weight_range >= 6) << 9;
        bits |= (partitioning.count as u128 - 1) << 11;
        if let Some(channel) = dual {
            bits |= 1 << 10 | (channel as u128) << (tail_start - 2);
        }

        if partitioning.count == 1 {
            bits |= u128::from(endpoints[0].mode) << 13;
        } else {
            let modes =
                if is_mixed { mixed_modes(endpoints) } else { u128::from(endpoints[0].mode) << 2 };
            bits |= u128::from(partitioning.seed) << 13;
            bits |= (modes % 64) << 23 | (modes / 64) << tail_start;
        }

        let values = Vec::from_iter(endpoints.iter().flat_map(Endpoints::values).copied());
        let range = self.shape.color_range(self.weight_range, values.len(), is_mixed);
        bits |=
            range.expect("the search chose what fits").pack(&values) << self.shape.colors_start();

        let planes = self.shape.planes();
        let weights = Vec::from_iter(
            (0..grid.count() * planes).map(|at| self.weights[at % planes][at / planes]),
        );
        bits | WEIGHT_RANGES[self.weight_range].pack(&weights).reverse_bits()
    }
}

/// A mode's class is its upper two bits. Those of a block are at most one apart.
fn mixed_modes(endpoints: &[Endpoints]) -> u128 {
    let base_class = endpoints.iter().map(|pair| pair.mode / 4).fold(2, u8::min);
    let mut bits = u128::from(base_class + 1);
    for (index, pair) in endpoints.iter().enumerate() {
        bits |= u128::from(pair.mode / 4 - base_class) << (2 + index);
        bits |= u128::from(pair.mode % 4) << (2 + endpoints.len() + 2 * index);
    }
    bits
}

/// A block of one colour: a "void extent", with 16 bits for each channel.
pub fn pack_constant(color: Texel) -> u128 {
    let mut bits = 0xFFFF_FFFF_FFFF_FDFC;
    for (channel, code) in color.into_iter().enumerate() {
        bits |= (u128::from(code) * 257) << (64 + 16 * channel);
    }
    bits
}
