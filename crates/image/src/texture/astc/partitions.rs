//! The format's patterns for splitting a block in two or three, and which of them suit a block.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use wide::{f32x4, f32x16};

use super::block::Block;
use crate::texture::lanes::sum;

pub struct Partitioning {
    pub count: usize,
    pub seed: u32,
    /// A bit for each texel of each partition.
    masks: [u16; 3],
    /// The same for the second and third partitions, to select lanes with.
    pub lanes: [f32x16; 2],
}

/// For one, two and three partitions: the patterns that differ and leave no partition empty.
pub static PATTERNS: LazyLock<[Vec<Partitioning>; 3]> = LazyLock::new(|| {
    [1, 2, 3].map(|count| {
        let mut seen = BTreeSet::new();
        let mut patterns = Vec::new();
        for seed in 0..1024 {
            let pattern = Partitioning::new(count, seed);
            let mut masks = pattern.masks;
            masks.sort_unstable();
            if !pattern.masks[..count].contains(&0) && seen.insert(masks) {
                patterns.push(pattern);
            }
        }
        patterns
    })
});

impl Partitioning {
    /// Each partition has a sawtooth ramp across the block, and a texel goes to the highest.
    fn new(count: usize, seed: u32) -> Self {
        let random = hash(seed + 1024 * (count as u32 - 1));
        let mut shifts = [if count == 3 { 6 } else { 5 }, if seed & 2 == 0 { 5 } else { 4 }];
        if seed & 1 == 1 {
            shifts.reverse();
        }
        let mut masks = [0; 3];
        for at in 0..16 {
            let height = |part: &usize| {
                let slope =
                    |axis: usize| (random >> (8 * part + 4 * axis) & 15).pow(2) >> shifts[axis];
                (2 * (at % 4) * slope(0) + 2 * (at / 4) * slope(1) + (random >> (14 - 4 * part)))
                    % 64
            };
            masks[(0..count).rev().max_by_key(height).expect("there is a partition")] |= 1 << at;
        }
        let lanes = [masks[1], masks[2]].map(|mask: u16| {
            f32x16::from_array(std::array::from_fn(|at| f32::from(mask >> at & 1)))
                .simd_eq(f32x16::ONE)
        });
        Self { count, seed, masks, lanes }
    }

    pub fn texels(&self, part: usize) -> impl Iterator<Item = usize> {
        let mut mask = self.masks[part];
        std::iter::from_fn(move || {
            if mask == 0 {
                return None;
            }
            let at = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            Some(at)
        })
    }
}

fn hash(mut bits: u32) -> u32 {
    bits ^= bits >> 15;
    bits = bits.wrapping_sub(bits << 17);
    bits = bits.wrapping_add(bits << 7);
    bits = bits.wrapping_add(bits << 4);
    bits ^= bits >> 5;
    bits = bits.wrapping_add(bits << 16);
    bits ^= bits >> 7;
    bits ^= bits >> 3;
    bits ^= bits << 6;
    bits ^ bits >> 17
}

/// Judges patterns by the spread of the colours in each partition, without fitting any line.
pub struct Ranking {
    points: [f32x4; 16],
    /// For each row and each subset of its texels, the sums of [`moments`].
    sums: [[[f32x4; 4]; 16]; 4],
}

impl Ranking {
    pub fn new(block: &Block) -> Self {
        let mean = block.mean(0..16);
        // Alpha is not given its extra importance here.
        let scale = |at: usize| block.importance[at].fast_min(f32x4::ONE).sqrt();
        let points = std::array::from_fn(|at| (block.texels[at] - mean) * scale(at));
        let mut sums = [[[f32x4::ZERO; 4]; 16]; 4];
        for (at, &point) in points.iter().enumerate() {
            let moments = moments(point);
            let bit = 1 << (at % 4);
            for subset in 0..bit {
                let without = sums[at / 4][subset];
                sums[at / 4][bit + subset] = std::array::from_fn(|n| without[n] + moments[n]);
            }
        }
        Self { points, sums }
    }

    /// Looks at the `tries` patterns that are most like the block's clusters, and keeps the best.
    pub fn best(&self, count: usize, tries: usize, keep: usize) -> Vec<&'static Partitioning> {
        let patterns = &PATTERNS[count - 1];
        let mut order = Vec::from_iter(0..patterns.len() as u32);
        if tries < patterns.len() {
            let clusters = self.clusters(count);
            for (key, pattern) in order.iter_mut().zip(patterns) {
                *key |= mismatch(clusters, pattern) << 10;
            }
            order.select_nth_unstable(tries);
            order.truncate(tries);
        }
        let mut scored = Vec::from_iter(order.iter().map(|key| {
            let index = *key as usize % 1024;
            let mut error = 0.0;
            for &mask in &patterns[index].masks[..count] {
                error += self.error(mask, count);
            }
            // No two keys are equal, so every way of sorting agrees.
            ((16.0 * error) as i64) << 10 | index as i64
        }));
        scored.select_nth_unstable(keep);
        scored[..keep].sort_unstable();
        scored[..keep].iter().map(|key| &patterns[(key & 1023) as usize]).collect()
    }

    /// The variance that one line leaves. The covariance's norm stands for its largest eigenvalue.
    fn error(&self, mask: u16, count: usize) -> f32 {
        let row = |row: usize| &self.sums[row][usize::from(mask >> (4 * row) & 15)];
        let total = |lane: usize| (row(0)[lane] + row(1)[lane]) + (row(2)[lane] + row(3)[lane]);
        let of_sum = moments(total(0));
        let share = 1.0 / mask.count_ones() as f32;
        let covariance = |lane: usize| total(lane) - of_sum[lane] * share;
        let [own, next, opposite] = [covariance(1), covariance(2), covariance(3)];
        let norm = sum(own * own + next * next * 2.0 + opposite * opposite).sqrt();
        // Few bits are left for weights, so length counts a little too.
        sum(own) - norm * (1.0 - 0.005 * (count - 1) as f32)
    }

    /// K-means, from texels that are far apart.
    fn clusters(&self, count: usize) -> [u16; 3] {
        let distance = |a: f32x4, b: f32x4| sum((a - b) * (a - b));
        let mut centres = [f32x4::ZERO; 3];
        let mut gaps = self.points.map(|point| distance(point, f32x4::ZERO));
        for (part, centre) in centres[..count].iter_mut().enumerate() {
            let farthest =
                (0..16).fold(0, |best, at| if gaps[at] > gaps[best] { at } else { best });
            *centre = self.points[farthest];
            for (gap, point) in gaps.iter_mut().zip(self.points) {
                let to_centre = distance(point, *centre);
                *gap = if part == 0 { to_centre } else { gap.min(to_centre) };
            }
        }
        let mut masks = [0_u16; 3];
        for _ in 0..2 {
            masks = [0; 3];
            let mut sums = [f32x4::ZERO; 3];
            for (at, &point) in self.points.iter().enumerate() {
                let mut nearest = 0;
                for part in 1..count {
                    if distance(point, centres[part]) < distance(point, centres[nearest]) {
                        nearest = part;
                    }
                }
                masks[nearest] |= 1 << at;
                sums[nearest] += point;
            }
            for part in 0..count {
                centres[part] = sums[part] / masks[part].count_ones().max(1) as f32;
            }
        }
        masks
    }
}

/// A point, and the products of its channels with themselves, the next and the opposite.
fn moments(point: f32x4) -> [f32x4; 4] {
    let [r, g, b, a] = point.to_array();
    [
        point,
        point * point,
        point * f32x4::from_array([g, b, a, r]),
        point * f32x4::from_array([b, a, r, g]),
    ]
}

/// The number of texels in the wrong partition, however the partitions are numbered.
fn mismatch(clusters: [u16; 3], pattern: &Partitioning) -> u32 {
    let [a, b, c] = pattern.masks;
    if pattern.count == 2 {
        let wrong = (a ^ clusters[0]).count_ones();
        return wrong.min(16 - wrong);
    }
    let mut right = 0;
    for [a, b, c] in [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]] {
        right = right.max((a & clusters[0] | b & clusters[1] | c & clusters[2]).count_ones());
    }
    16 - right
}
