//! Fits a line through the colours of each partition, by least squares.

use wide::{f32x4, f32x16};

use super::block::{Block, NO_ALPHA};
use super::grids::Grid;
use super::layout::Shape;
use crate::texture::lanes::{sum, sum_16};

/// For each plane, how far along its line each texel is, from 0 to 1.
pub type Positions = [f32x16; 2];

/// The best endpoints for given positions, and the price of using others.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub ends: [f32x4; 2],
    /// What the squared shift of each end adds to the error.
    pub stiffness: [f32x4; 2],
    /// The same for the product of the two shifts, halved.
    pub coupling: f32x4,
}

impl Line {
    /// The error that is added by moving the ends.
    pub fn cost(&self, ends: [f32x4; 2]) -> f32 {
        let low = ends[0] - self.ends[0];
        let high = ends[1] - self.ends[1];
        let coupled = self.coupling * low * high;
        sum(self.stiffness[0] * low * low + self.stiffness[1] * high * high + coupled + coupled)
    }
}

/// Where each texel is nearest to its line, and what a squared step along the line costs there.
pub fn project(block: &Block, shape: Shape, ends: &[[f32x4; 2]; 3]) -> (Positions, [f32x16; 2]) {
    let mut along = [f32x16::ZERO; 2];
    let mut length = [f32x16::splat(1e-6); 2];
    let partitioning = shape.partitioning;
    for channel in 0..if block.is_opaque { 3 } else { 4 } {
        let mut start = f32x16::splat(ends[0][0].as_array()[channel]);
        let mut end = f32x16::splat(ends[0][1].as_array()[channel]);
        for (pair, mask) in ends[1..partitioning.count].iter().zip(partitioning.lanes) {
            start = mask.select(f32x16::splat(pair[0].as_array()[channel]), start);
            end = mask.select(f32x16::splat(pair[1].as_array()[channel]), end);
        }
        let plane = usize::from(shape.dual == Some(channel));
        let step = (end - start) * block.channel_importance[channel];
        along[plane] += step * (block.channels[channel] - start);
        length[plane] += step * (end - start);
    }
    for plane in 0..shape.planes() {
        along[plane] /= length[plane];
    }
    (along, length)
}

/// Each texel's position for each of its channels.
pub fn spread(shape: Shape, positions: Positions) -> [f32x4; 16] {
    let [first, second] = positions.map(f32x16::to_array);
    let is_second = shared_channels(shape).simd_eq(f32x4::ZERO);
    std::array::from_fn(|at| is_second.select(f32x4::splat(second[at]), f32x4::splat(first[at])))
}

/// 1 for each channel of the first plane, and 0 for that of the second.
fn shared_channels(shape: Shape) -> f32x4 {
    f32x4::from_array(std::array::from_fn(|channel| f32::from(shape.dual != Some(channel))))
}

/// The best lines for texels at these positions, each with its darker end first.
pub fn solve(block: &Block, shape: Shape, positions: &[f32x4; 16]) -> [Line; 3] {
    let mut lines = [Line::default(); 3];
    for (part, line) in lines[..shape.partitioning.count].iter_mut().enumerate() {
        // Weighted sums of 1, the position t, its square, the colour x, and t times x.
        let [mut total, mut t, mut tt, mut x, mut tx] = [f32x4::ZERO; 5];
        for at in shape.partitioning.texels(part) {
            let weighted = block.importance[at] * positions[at];
            total += block.importance[at];
            t += weighted;
            tt += weighted * positions[at];
            x += block.importance[at] * block.texels[at];
            tx += weighted * block.texels[at];
        }
        let mean_t = t / total;
        // The small term keeps the line short when all its texels are at one position.
        let slope = (tx - mean_t * x) / (tt - mean_t * t + total * 1e-5);
        let start = x / total - slope * mean_t;
        line.ends = [start, start + slope];
        line.stiffness = [total - t - t + tt, tt];
        line.coupling = t - tt;
        if sum(slope * NO_ALPHA) < 0.0 {
            line.ends.reverse();
            line.stiffness.reverse();
        }
    }
    lines
}

/// Lines that just span their texels, before anything is quantised.
pub struct Fit {
    pub shape: Shape,
    pub lines: [Line; 3],
    /// The texels' distance from the lines.
    pub error: f32,
    pub positions: Positions,
    pub lengths: [f32x16; 2],
}

impl Fit {
    pub fn new(block: &Block, shape: Shape) -> Self {
        let mut ends = [[f32x4::ZERO; 2]; 3];
        for (part, pair) in ends[..shape.partitioning.count].iter_mut().enumerate() {
            *pair = first_guess(block, shape, part);
        }
        let (mut positions, _) = project(block, shape, &ends);
        for plane in &mut positions[..shape.planes()] {
            *plane = stretch(shape, plane.to_array());
        }
        let lines = solve(block, shape, &spread(shape, positions));
        let ends = lines.map(|line| line.ends);
        let (positions, lengths) = project(block, shape, &ends);
        let error = error(block, shape, &ends, &spread(shape, positions), |color| color);
        Self { shape, lines, error, positions, lengths }
    }

    /// The same lines with fewer weights, which adds to the error.
    pub fn on_grid(&self, grid: &'static Grid) -> Self {
        let mut fit = Self { shape: Shape { grid, ..self.shape }, ..*self };
        for plane in 0..self.shape.planes() {
            fit.positions[plane] = grid.expand(grid.shrink(self.positions[plane]));
            let miss = fit.positions[plane] - self.positions[plane];
            fit.error += sum_16(miss * miss * self.lengths[plane]);
        }
        fit
    }
}

/// The weighted sum of squared errors, once `round` has had each decoded colour.
pub fn error(
    block: &Block,
    shape: Shape,
    ends: &[[f32x4; 2]; 3],
    positions: &[f32x4; 16],
    round: impl Fn(f32x4) -> f32x4,
) -> f32 {
    let mut error = f32x4::ZERO;
    for (part, &[start, end]) in ends[..shape.partitioning.count].iter().enumerate() {
        for at in shape.partitioning.texels(part) {
            let decoded = round(start + (end - start) * positions[at]);
            let miss = decoded - block.texels[at];
            error += miss * miss * block.importance[at];
        }
    }
    sum(error)
}

/// From the mean, along the main axis as one step of power iteration finds it.
fn first_guess(block: &Block, shape: Shape, part: usize) -> [f32x4; 2] {
    let mean = block.mean(shape.partitioning.texels(part));
    let shared = shared_channels(shape);
    let mut axis = f32x4::ZERO;
    let mut farthest = 0.0;
    for at in shape.partitioning.texels(part) {
        let offset = (block.texels[at] - mean) * shared;
        let distance = sum(offset * offset * block.importance[at]);
        if distance > farthest {
            farthest = distance;
            axis = offset;
        }
    }
    let mut better = f32x4::ZERO;
    for at in shape.partitioning.texels(part) {
        let offset = (block.texels[at] - mean) * block.importance[at] * shared;
        better += offset * sum(offset * axis);
    }
    better /= farthest + 1e-3;
    if sum(better * NO_ALPHA) < 0.0 {
        better = -better;
    }
    [mean, mean + better + (f32x4::ONE - shared)]
}

/// Makes the positions in each partition run from 0 to 1.
fn stretch(shape: Shape, mut positions: [f32; 16]) -> f32x16 {
    for part in 0..shape.partitioning.count {
        let mut low = f32::MAX;
        let mut high = f32::MIN;
        for at in shape.partitioning.texels(part) {
            low = low.min(positions[at]);
            high = high.max(positions[at]);
        }
        let scale = 1.0 / (high - low + 1e-9);
        for at in shape.partitioning.texels(part) {
            positions[at] = (positions[at] - low) * scale;
        }
    }
    f32x16::from_array(positions)
}
