//! The format's ways to divide a block into subsets, and a guess at which suit a block.

use std::array::from_fn;

use wide::f32x16;

use super::block::Block;

/// For each partition into two, a bit for each texel of the second subset.
const SECOND_OF_TWO: [u16; 64] = [
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800,
    0xFFE8, 0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE,
    0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA, 0xF0F0, 0x5A5A, 0x33CC,
    0x3C3C, 0x55AA, 0x9696, 0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660,
    0x0272, 0x04E4, 0x4E40, 0x2720, 0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718,
    0xCCF0, 0x0FCC, 0x7744, 0xEE22,
];
const SECOND_OF_THREE: [u16; 64] = [
    0x08CC, 0x8CC8, 0xCC80, 0xEC00, 0x3300, 0x00CC, 0xFF00, 0xCCCC, 0x0F00, 0x0FF0, 0x00F0, 0x4444,
    0x6666, 0x2222, 0x136C, 0x008C, 0x36C8, 0x08CE, 0x3330, 0xF000, 0x00EE, 0x8888, 0x22C0, 0x4430,
    0x0C22, 0x0344, 0x6996, 0x9960, 0x0330, 0x0066, 0xC22C, 0x8C00, 0x1300, 0xC400, 0x004C, 0x2222,
    0x00F0, 0x2492, 0x2942, 0xC30C, 0xC03C, 0x00AA, 0xAA00, 0x3030, 0xC0C0, 0x9090, 0xA00A, 0xAAA0,
    0x0AAA, 0xE0E0, 0x7070, 0x6660, 0x0EE0, 0x0770, 0x0666, 0x6600, 0x0066, 0x0CC0, 0x0330, 0x6000,
    0x8080, 0x1010, 0x000A, 0x08CE,
];
const THIRD_OF_THREE: [u16; 64] = [
    0xF600, 0x7300, 0x3310, 0x00CE, 0xCC00, 0xCC00, 0x00CC, 0x3300, 0xF000, 0xF000, 0xFF00, 0x8888,
    0x8888, 0xCCCC, 0xEC80, 0x7310, 0xC800, 0x3100, 0xCCC0, 0x0CCC, 0xEE00, 0x7700, 0xCC00, 0x3300,
    0x00CC, 0xFC88, 0x0660, 0x6600, 0xC88C, 0xF900, 0x0CC0, 0x7310, 0xEC80, 0x08CE, 0xEC80, 0x4444,
    0x0F00, 0x4924, 0x4294, 0x0C30, 0x03C0, 0xFF00, 0x5500, 0xCCCC, 0x0C0C, 0x6666, 0x0FF0, 0x5550,
    0xF000, 0x0E0E, 0x8888, 0x9990, 0xE00E, 0x8888, 0xF000, 0x9900, 0xFF00, 0xC00C, 0xCCCC, 0x9000,
    0x0808, 0xEEEE, 0xFFF0, 0x7310,
];

/// The texel of each of those subsets whose index is stored without its top bit.
const ANCHORS: [[u8; 64]; 3] = [
    [
        15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2, 8, 2, 2, 8, 8, 15,
        2, 8, 2, 2, 8, 8, 2, 2, 15, 15, 6, 8, 2, 8, 15, 15, 2, 8, 2, 2, 2, 15, 15, 6, 6, 2, 6, 8,
        15, 15, 2, 2, 15, 15, 15, 15, 15, 2, 2, 15,
    ],
    [
        3, 3, 15, 15, 8, 3, 15, 15, 8, 8, 6, 6, 6, 5, 3, 3, 3, 3, 8, 15, 3, 3, 6, 10, 5, 8, 8, 6,
        8, 5, 15, 15, 8, 15, 3, 5, 6, 10, 8, 15, 15, 3, 15, 5, 15, 15, 15, 15, 3, 15, 5, 5, 5, 8,
        5, 10, 5, 10, 8, 13, 15, 12, 3, 3,
    ],
    [
        15, 8, 8, 3, 15, 15, 3, 8, 15, 15, 15, 15, 15, 15, 15, 8, 15, 8, 15, 3, 15, 8, 15, 8, 3,
        15, 6, 10, 15, 15, 10, 8, 15, 3, 15, 10, 10, 8, 9, 10, 6, 15, 8, 15, 3, 6, 6, 8, 15, 3, 15,
        15, 15, 15, 15, 15, 15, 15, 15, 15, 3, 15, 15, 8,
    ],
];

/// A bit for each texel of each subset.
pub const fn masks(subsets: usize, partition: usize) -> [u16; 3] {
    let [second, third] = match subsets {
        1 => [0, 0],
        2 => [SECOND_OF_TWO[partition], 0],
        _ => [SECOND_OF_THREE[partition], THIRD_OF_THREE[partition]],
    };
    [!(second | third), second, third]
}

pub fn anchor(subsets: usize, partition: usize, subset: usize) -> usize {
    if subset == 0 { 0 } else { ANCHORS[subsets + subset - 3][partition].into() }
}

/// For the subsets after the first, in the order of `ANCHORS`: for each 16 partitions and each
/// texel, 1 in the lanes of the partitions where the subset has that texel.
static MEMBERS: [[[f32x16; 16]; 4]; 3] =
    [members(SECOND_OF_TWO), members(SECOND_OF_THREE), members(THIRD_OF_THREE)];

const fn members(masks: [u16; 64]) -> [[f32x16; 16]; 4] {
    let mut members = [[f32x16::ZERO; 16]; 4];
    let mut at = 0;
    while at < 64 {
        let mut lanes = [0.0; 16];
        let mut lane = 0;
        while lane < 16 {
            lanes[lane] = (masks[at / 16 * 16 + lane] >> (at % 16) & 1) as f32;
            lane += 1;
        }
        members[at / 16][at % 16] = f32x16::from_array(lanes);
        at += 1;
    }
    members
}

/// Alpha counts for more than a channel of colour does.
const ALPHA_SCALE: f32 = 1.4;

/// For each partition, the squared distances of the texels across and along their subsets' lines.
pub struct Spread {
    across: [f32x16; 4],
    along: [f32x16; 4],
}

impl Spread {
    /// Looks at the first `N` channels, for 16 partitions at a time.
    pub fn new<const N: usize>(block: &Block, subsets: usize) -> Self {
        let mut spread = Self { across: [f32x16::ZERO; 4], along: [f32x16::ZERO; 4] };
        let weights = block.weights[0].sqrt();
        // Small numbers keep the sums of squares precise.
        let values: [f32x16; N] = from_fn(|channel| {
            let values = block.values[channel];
            (values - values.as_array()[5]) * if channel == 3 { ALPHA_SCALE } else { 1.0 }
        });
        let whole = Moments::new(&values, weights, &[f32x16::ONE; 16]);
        let others = if subsets == 2 { &MEMBERS[..1] } else { &MEMBERS[1..] };
        for group in 0..4 {
            let mut first = whole;
            for members in others {
                let moments = Moments::new(&values, weights, &members[group]);
                first.subtract(&moments);
                spread.add(group, &moments);
            }
            spread.add(group, &first);
        }
        spread
    }

    fn add<const N: usize>(&mut self, group: usize, moments: &Moments<N>) {
        let means = moments.sums.map(|sum| sum / moments.weight);
        let covariance: [[f32x16; N]; N] = from_fn(|a| {
            from_fn(|b| {
                moments.products[a.max(b)][a.min(b)] - means[a.max(b)] * moments.sums[a.min(b)]
            })
        });
        let total = (0..N).fold(f32x16::ZERO, |total, a| total + covariance[a][a]);
        // The largest eigenvalue dominates the traces of a matrix's powers.
        let scale = 1.0 / (total + 1.0);
        let covariance = covariance.map(|row| row.map(|value| value * scale));
        let mut fourth_powers = f32x16::ZERO;
        for a in 0..N {
            for b in 0..=a {
                let mut square = f32x16::ZERO;
                for (left, right) in covariance[a].iter().zip(&covariance[b]) {
                    square += *left * *right;
                }
                fourth_powers += square * square * if a == b { 1.0 } else { 2.0 };
            }
        }
        let along = fourth_powers.sqrt().sqrt() * (total + 1.0);
        self.along[group] += along;
        self.across[group] += total - along;
    }

    /// The most promising of the first `count` partitions, best first.
    pub fn ranked(&self, count: usize, index_bits: u32) -> impl Iterator<Item = usize> {
        // The share of the spread along a line that its few steps leave as error.
        let rounding = 0.4 / (1 << (2 * index_bits)) as f32;
        let errors: [f32x16; 4] =
            from_fn(|group| self.across[group] + self.along[group] * rounding);
        let mut errors: [f32; 64] = bytemuck::cast(errors);
        (0..count).map(move |_| {
            let mut best = 0;
            for partition in 1..count {
                if errors[partition] < errors[best] {
                    best = partition;
                }
            }
            errors[best] = f32::INFINITY;
            best
        })
    }
}

/// Weighted sums over a subset, with a lane for each partition.
#[derive(Clone, Copy)]
struct Moments<const N: usize> {
    weight: f32x16,
    sums: [f32x16; N],
    /// Only the lower triangle is filled.
    products: [[f32x16; N]; N],
}

impl<const N: usize> Moments<N> {
    fn new(values: &[f32x16; N], weights: f32x16, members: &[f32x16; 16]) -> Self {
        let sum = |terms: f32x16| {
            let mut sum = f32x16::ZERO;
            for (member, term) in members.iter().zip(terms.to_array()) {
                sum += *member * term;
            }
            sum
        };
        let mut products = [[f32x16::ZERO; N]; N];
        for a in 0..N {
            for b in 0..=a {
                products[a][b] = sum(weights * values[a] * values[b]);
            }
        }
        Self { weight: sum(weights), sums: values.map(|values| sum(weights * values)), products }
    }

    fn subtract(&mut self, other: &Self) {
        self.weight -= other.weight;
        for a in 0..N {
            self.sums[a] -= other.sums[a];
            for b in 0..=a {
                self.products[a][b] -= other.products[a][b];
            }
        }
    }
}
