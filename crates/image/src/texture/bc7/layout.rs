//! The eight modes, and where their fields lie in a block's 128 bits.

use wide::f32x16;

use super::partitions::{anchor, masks};
use crate::sprite::Texel;

/// A p-bit is one more low bit, which all the channels of an endpoint have in common.
#[derive(Clone, Copy, PartialEq)]
pub enum PBits {
    None,
    /// One for both endpoints.
    Shared,
    Each,
}

#[derive(Clone, Copy)]
pub struct Precision {
    /// Of each channel of an endpoint.
    pub bits: u32,
    pub p_bits: PBits,
    pub index_bits: u32,
}

pub struct Mode {
    pub subsets: usize,
    pub partition_bits: u32,
    /// How many channels lie on a subset's line.
    pub channels: usize,
    pub precision: Precision,
    /// Of the channel that has a line to itself.
    pub scalar: Option<Precision>,
}

const fn precision(bits: u32, p_bits: PBits, index_bits: u32) -> Precision {
    Precision { bits, p_bits, index_bits }
}

const fn mode(subsets: usize, partition_bits: u32, channels: usize, precision: Precision) -> Mode {
    Mode { subsets, partition_bits, channels, precision, scalar: None }
}

pub const MODES: [Mode; 8] = [
    mode(3, 4, 3, precision(4, PBits::Each, 3)),
    mode(2, 6, 3, precision(6, PBits::Shared, 3)),
    mode(3, 6, 3, precision(5, PBits::None, 2)),
    mode(2, 6, 3, precision(7, PBits::Each, 2)),
    Mode {
        scalar: Some(precision(6, PBits::None, 3)),
        ..mode(1, 0, 3, precision(5, PBits::None, 2))
    },
    Mode {
        scalar: Some(precision(8, PBits::None, 2)),
        ..mode(1, 0, 3, precision(7, PBits::None, 2))
    },
    mode(1, 0, 4, precision(7, PBits::Each, 4)),
    mode(2, 6, 4, precision(5, PBits::Each, 2)),
];

/// An endpoint's value from 0 to 255.
#[inline(always)]
pub fn expand(code: u32, p_bit: u32, precision: Precision) -> u32 {
    let extra = u32::from(precision.p_bits != PBits::None);
    let bits = precision.bits + extra;
    let high = (code << extra | p_bit) << (8 - bits);
    high | high >> bits
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    /// For each endpoint and channel.
    pub codes: [[u8; 4]; 2],
    pub p_bits: [u8; 2],
    pub indices: f32x16,
    pub error: f32,
}

impl Line {
    /// Reverses the line if the anchor's index has its top bit set, since that bit is not stored.
    fn orient(&mut self, anchor: usize, index_bits: u32) {
        let last = ((1 << index_bits) - 1) as f32;
        if 2.0 * self.indices.as_array()[anchor] > last {
            self.codes.reverse();
            self.p_bits.reverse();
            self.indices = last - self.indices;
        }
    }
}

/// A mode, and the choices that it offers.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub mode: usize,
    pub partition: usize,
    /// 1, 2 or 3 exchanges red, green or blue with alpha, which has a line to itself.
    pub rotation: usize,
    /// In mode 4, whether the scalar channel gives its wider indices to the others.
    pub swaps_indices: bool,
}

impl Shape {
    /// Of the subsets, and of the scalar channel.
    pub fn precisions(self) -> (Precision, Option<Precision>) {
        let Mode { mut precision, mut scalar, .. } = MODES[self.mode];
        if let Some(scalar) = &mut scalar
            && self.swaps_indices
        {
            std::mem::swap(&mut precision.index_bits, &mut scalar.index_bits);
        }
        (precision, scalar)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Candidate {
    pub shape: Shape,
    /// One for each subset, and then any for the scalar channel.
    pub lines: [Line; 3],
    pub error: f32,
}

impl Candidate {
    pub fn pack(mut self) -> u128 {
        let Shape { mode: number, partition, rotation, swaps_indices } = self.shape;
        let mode = &MODES[number];
        let (precision, scalar) = self.shape.precisions();
        let anchor = |subset| anchor(mode.subsets, partition, subset);
        for subset in 0..mode.subsets {
            self.lines[subset].orient(anchor(subset), precision.index_bits);
        }
        let mut bits = Bits::default();
        bits.put(1 << number, number as u32 + 1);
        bits.put(partition as u8, mode.partition_bits);
        if let Some(scalar) = scalar {
            self.lines[1].orient(0, scalar.index_bits);
            bits.put(rotation as u8, 2);
            bits.put(swaps_indices.into(), u32::from(number == 4));
        }

        let lines = &self.lines[..mode.subsets];
        for channel in 0..mode.channels {
            for codes in lines.iter().flat_map(|line| line.codes) {
                bits.put(codes[channel], precision.bits);
            }
        }
        if let Some(scalar) = scalar {
            for codes in self.lines[1].codes {
                bits.put(codes[0], scalar.bits);
            }
        }
        for line in lines {
            bits.put(line.p_bits[0], u32::from(precision.p_bits != PBits::None));
            bits.put(line.p_bits[1], u32::from(precision.p_bits == PBits::Each));
        }

        let masks = masks(mode.subsets, partition);
        let mut put_indices = |lines: &[Line], index_bits: u32| {
            for at in 0..16 {
                let subset = usize::from((masks[1] >> at & 1) + 2 * (masks[2] >> at & 1));
                let index = lines[subset].indices.as_array()[at] as u8;
                bits.put(index, index_bits - u32::from(at == anchor(subset)));
            }
        };
        // The narrower indices come first.
        match scalar {
            None => put_indices(lines, precision.index_bits),
            Some(scalar) if swaps_indices => {
                put_indices(&self.lines[1..], scalar.index_bits);
                put_indices(lines, precision.index_bits);
            }
            Some(scalar) => {
                put_indices(lines, precision.index_bits);
                put_indices(&self.lines[1..], scalar.index_bits);
            }
        }
        bits.bits
    }
}

/// A block of one texel, exactly. Mode 5 reaches every value at the first step between some two codes.
pub fn pack_constant(texel: Texel) -> u128 {
    let mut color = Line { indices: f32x16::ONE, ..Line::default() };
    for (channel, &value) in texel[..3].iter().enumerate() {
        let low = value / 2;
        let decoded = |high: u8| {
            let [low, high] = [low, high].map(|code| expand(code.into(), 0, MODES[5].precision));
            (43 * low + 21 * high + 32) >> 6
        };
        let high = (low.saturating_sub(1)..128).find(|&high| decoded(high) == u32::from(value));
        color.codes[0][channel] = low;
        color.codes[1][channel] = high.expect("every value has one");
    }
    let alpha = Line { codes: [[texel[3]; 4]; 2], ..Line::default() };
    let shape = Shape { mode: 5, ..Shape::default() };
    Candidate { shape, lines: [color, alpha, Line::default()], error: 0.0 }.pack()
}

#[derive(Default)]
struct Bits {
    bits: u128,
    length: u32,
}

impl Bits {
    /// Adds the low `count` bits of a value.
    fn put(&mut self, value: u8, count: u32) {
        self.bits |= (u128::from(value) & ((1 << count) - 1)) << self.length;
        self.length += count;
    }
}
