//! The ranges that weights and endpoints are quantised to, and how their values are packed.
//!
//! A value is stored as some low bits and, in most ranges, one digit in base 3 or 5.

use std::sync::LazyLock;

use wide::f32x16;

/// The base of the digit (1 for none) and the number of low bits, from 2 levels up to 256.
#[rustfmt::skip]
const SIZES: [(u32, u32); 21] = [
    (1, 1), (3, 0), (1, 2), (5, 0), (3, 1), (1, 3), (5, 1), (3, 2), (1, 4), (5, 2), (3, 3),
    (1, 5), (5, 3), (3, 4), (1, 6), (5, 4), (3, 5), (1, 7), (5, 5), (3, 6), (1, 8),
];

/// From 2 levels to 32, with values from 0 to 64. A block names one by its index.
pub static WEIGHT_RANGES: LazyLock<Vec<Range>> =
    LazyLock::new(|| SIZES[..12].iter().map(|&size| Range::new(size, weight_value)).collect());

/// From 6 levels to 256, with values from 0 to 255.
static COLOR_RANGES: LazyLock<Vec<Range>> =
    LazyLock::new(|| SIZES[4..].iter().map(|&size| Range::new(size, color_value)).collect());

/// The finest range in which `count` endpoint values fit in `bits`, which a decoder works out too.
pub fn color_range(count: usize, bits: u32) -> Option<&'static Range> {
    static TABLE: LazyLock<[[Option<&Range>; 128]; 19]> = LazyLock::new(|| {
        let finest = |count, bits| COLOR_RANGES.iter().rfind(|range| range.bits(count) <= bits);
        std::array::from_fn(|count| std::array::from_fn(|bits| finest(count, bits as u32)))
    });
    TABLE.get(count)?[bits as usize]
}

pub struct Range {
    pub levels: u32,
    base: u32,
    low_bits: u32,
    /// The nearest value to each interval of one half.
    nearest: [u8; 512],
    /// What is stored for each value.
    codes: [u8; 256],
}

impl Range {
    fn new((base, low_bits): (u32, u32), value_of: fn(u32, u32, u32) -> u32) -> Self {
        let levels = base << low_bits;
        let values = Vec::from_iter((0..levels).map(|code| value_of(base, low_bits, code)));
        let mut codes = [0; 256];
        for (code, &value) in values.iter().enumerate() {
            codes[value as usize] = code as u8;
        }
        let nearest = std::array::from_fn(|half| {
            let distance = |value: &&u32| (4 * **value).abs_diff(2 * half as u32 + 1);
            *values.iter().min_by_key(distance).expect("a range has levels") as u8
        });
        Self { levels, base, low_bits, nearest, codes }
    }

    pub fn nearest(&self, value: f32) -> u8 {
        self.nearest[((value * 2.0) as i32).clamp(0, 511) as usize]
    }

    pub fn nearest_16(&self, values: f32x16) -> [u8; 16] {
        let halves = (values * 2.0).fast_max(f32x16::ZERO).fast_min(f32x16::splat(511.0));
        halves.fast_trunc_int().to_array().map(|half| self.nearest[half as usize % 512])
    }

    /// The size of `count` packed values.
    pub fn bits(&self, count: usize) -> u32 {
        let count = count as u32;
        let digits = match self.base {
            3 => (8 * count).div_ceil(5),
            5 => (7 * count).div_ceil(3),
            _ => 0,
        };
        count * self.low_bits + digits
    }

    /// The digits of a group share a few bits, which are dealt out between the values' low bits.
    pub fn pack(&self, values: &[u8]) -> u128 {
        let shares: &[u32] = match self.base {
            3 => &[2, 2, 1, 2, 1],
            5 => &[3, 2, 2],
            _ => &[0],
        };
        let mut packed = 0;
        let mut at = 0;
        for group in values.chunks(shares.len()) {
            let code = |index| group.get(index).map_or(0, |&v| u32::from(self.codes[v as usize]));
            let mut digits = match self.base {
                3 => pack_trits(std::array::from_fn(|index| code(index) >> self.low_bits)),
                5 => pack_quints(std::array::from_fn(|index| code(index) >> self.low_bits)),
                _ => 0,
            };
            for (index, &share) in shares[..group.len()].iter().enumerate() {
                packed |= u128::from(code(index) % (1 << self.low_bits)) << at;
                packed |= u128::from(digits % (1 << share)) << (at + self.low_bits);
                digits >>= share;
                at += self.low_bits + share;
            }
        }
        packed
    }
}

fn pack_trits([a, b, c, d, e]: [u32; 5]) -> u32 {
    let low = match (c, b) {
        (2, 2) => 0b1100 | a,
        (2, _) => b << 4 | a << 2 | 0b11,
        _ => c << 4 | b << 2 | a,
    };
    match (e, d) {
        (2, 2) => (low >> 2) << 5 | 0b11100 | low & 0b11,
        (2, _) => d << 7 | 0b11 << 5 | low,
        _ => e << 7 | d << 5 | low,
    }
}

fn pack_quints([a, b, c]: [u32; 3]) -> u32 {
    let low = if b == 4 { a << 3 | 0b101 } else { b << 3 | a };
    match (c, b, a) {
        (4, 4, 4) => 0b111,
        (_, 4, 4) => c << 3 | 0b110,
        (4, _, _) => (!low & 0b110) << 4 | low & 0b11001 | 0b110,
        _ => c << 5 | low,
    }
}

fn color_value(base: u32, low_bits: u32, code: u32) -> u32 {
    let (step, pattern) = match (base, low_bits) {
        (1, _) => return repeat_bits(code, low_bits, 8),
        (3, 1) => (204, "........."),
        (3, 2) => (93, "1...1.11."),
        (3, 3) => (44, "21...2121"),
        (3, 4) => (22, "321...321"),
        (3, 5) => (11, "4321...43"),
        (3, _) => (5, "54321...5"),
        (_, 1) => (113, "........."),
        (_, 2) => (54, "1....11.."),
        (_, 3) => (26, "21....212"),
        (_, 4) => (13, "321....32"),
        (_, _) => (6, "4321....4"),
    };
    unscramble(code, low_bits, step, pattern)
}

fn weight_value(base: u32, low_bits: u32, code: u32) -> u32 {
    let value = match (base, low_bits) {
        (1, _) => repeat_bits(code, low_bits, 6),
        (_, 0) => return code * 64 / (base - 1),
        (3, 1) => unscramble(code, low_bits, 50, "......."),
        (3, 2) => unscramble(code, low_bits, 23, "1...1.1"),
        (3, _) => unscramble(code, low_bits, 11, "21...21"),
        (_, 1) => unscramble(code, low_bits, 28, "......."),
        (_, _) => unscramble(code, low_bits, 13, "1....1."),
    };
    value + u32::from(value > 32)
}

fn repeat_bits(code: u32, bits: u32, width: u32) -> u32 {
    (0..width).fold(0, |value, at| value << 1 | code >> (bits - 1 - at % bits) & 1)
}

/// The digit counts steps, to which `pattern` adds the code's bits of those numbers.
/// Bit 0 mirrors the result into the upper half of the range.
fn unscramble(code: u32, low_bits: u32, step: u32, pattern: &str) -> u32 {
    let mut offset = 0;
    for place in pattern.chars() {
        offset = offset << 1 | place.to_digit(10).map_or(0, |bit| code >> bit & 1);
    }
    let value = ((code >> low_bits) * step + offset) >> 2;
    if code & 1 == 0 { value } else { (1 << (pattern.len() - 1)) - 1 - value }
}
