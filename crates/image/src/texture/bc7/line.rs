//! Fitting a line between two endpoints to some texels, and choosing each texel's step along it.

use std::array::from_fn;

use wide::{f32x4, f32x16};

use super::layout::{Line, PBits, Precision, expand};
use crate::texture::lanes::{round, sum_16};

/// `N` channels of a block. Texels outside the subset have no weight.
pub struct Subset<const N: usize> {
    pub values: [f32x16; N],
    pub weights: [f32x16; N],
}

impl<const N: usize> Subset<N> {
    /// Starts from the principal axis, and then solves for the endpoints and the indices in turn.
    /// A line whose error is over `limit` is not refined.
    pub fn fit(&self, precision: Precision, refinements: usize, limit: f32) -> Line {
        let totals = self.weights.map(sum_16);
        let means: [f32; N] = from_fn(|c| sum_16(self.weights[c] * self.values[c]) / totals[c]);
        let offsets: [f32x16; N] = from_fn(|c| self.values[c] - means[c]);
        let mut steps = self.first_steps(&offsets, precision.index_bits);
        let mut best = Line { error: f32::INFINITY, ..Line::default() };
        for _ in 0..=refinements {
            // Least squares for each channel, as a slope through the means.
            let mut endpoints = [[0.0; N]; 2];
            for c in 0..N {
                let mean_step = sum_16(self.weights[c] * steps) / totals[c];
                let weighted = self.weights[c] * (steps - mean_step);
                let slope = sum_16(weighted * offsets[c]) / (sum_16(weighted * steps) + 1e-4);
                endpoints[0][c] = means[c] - slope * mean_step;
                endpoints[1][c] = endpoints[0][c] + slope;
            }
            let mut line = quantize(endpoints, totals, precision);
            if line.codes == best.codes && line.p_bits == best.p_bits && best.error.is_finite() {
                break;
            }
            steps = self.choose_indices(&mut line, precision);
            if line.error >= best.error {
                break;
            }
            best = line;
            if best.error > limit {
                break;
            }
        }
        best
    }

    /// Where each texel lies from 0 to 1 along the principal axis, rounded to a step.
    fn first_steps(&self, offsets: &[f32x16; N], index_bits: u32) -> f32x16 {
        // Power iteration, from the channel that varies most.
        let variances: [f32; N] = from_fn(|c| sum_16(self.weights[c] * offsets[c] * offsets[c]));
        let widest =
            (1..N).fold(0, |best, c| if variances[c] > variances[best] { c } else { best });
        let mut places = offsets[widest];
        if N > 1 {
            for _ in 0..2 {
                let axis: [f32; N] = from_fn(|c| {
                    let weighted = self.weights[c] * places;
                    sum_16(weighted * offsets[c]) / (sum_16(weighted * places) + 1e-4)
                });
                places = self.project(offsets, axis);
            }
        }
        let is_member = self.weights[0].simd_gt(f32x16::ZERO);
        let low = extreme(is_member.select(places, f32x16::splat(f32::MAX)), -1.0);
        let high = extreme(is_member.select(places, f32x16::splat(f32::MIN)), 1.0);
        to_steps((places - low) * (1.0 / (high - low + 1e-4)), index_bits).1
    }

    /// The multiple of `axis` that is nearest to each offset.
    #[inline(always)]
    fn project(&self, offsets: &[f32x16; N], axis: [f32; N]) -> f32x16 {
        let mut along = f32x16::ZERO;
        let mut length = f32x16::splat(1e-6);
        for c in 0..N {
            let weighted = self.weights[c] * axis[c];
            along += weighted * offsets[c];
            length += weighted * axis[c];
        }
        along / length
    }

    /// Fills in a line's indices and its error, and returns their steps from 0 to 1.
    fn choose_indices(&self, line: &mut Line, precision: Precision) -> f32x16 {
        let [low, high]: [[f32; N]; 2] = [0, 1].map(|end| {
            from_fn(|c| {
                expand(line.codes[end][c].into(), line.p_bits[end].into(), precision) as f32
            })
        });
        let offsets = from_fn(|c| self.values[c] - low[c]);
        let axis = from_fn(|c| high[c] - low[c]);
        let (indices, steps) = to_steps(self.project(&offsets, axis), precision.index_bits);
        let mut errors = f32x16::ZERO;
        for c in 0..N {
            // A decoder rounds halves up.
            let difference = round(steps * axis[c] + 1.0 / 256.0) - offsets[c];
            errors += self.weights[c] * difference * difference;
        }
        line.indices = indices;
        line.error = sum_16(errors);
        steps
    }
}

/// The lowest lane if `sign` is -1, and the highest if it is 1.
#[inline(always)]
fn extreme(lanes: f32x16, sign: f32) -> f32 {
    let [a, b, c, d]: [f32x4; 4] = bytemuck::cast(lanes * sign);
    let [a, b, c, d] = a.fast_max(b).fast_max(c.fast_max(d)).to_array();
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    sign * larger(larger(a, b), larger(c, d))
}

/// The nearest indices, and their steps, which the format rounds to 64ths.
#[inline(always)]
fn to_steps(places: f32x16, index_bits: u32) -> (f32x16, f32x16) {
    let last = ((1 << index_bits) - 1) as f32;
    let indices = round(places.fast_max(f32x16::ZERO).fast_min(f32x16::ONE) * last);
    (indices, round(indices * (64.0 / last)) * (1.0 / 64.0))
}

/// The codes nearest to the endpoints, with the p-bits that suit them best.
fn quantize<const N: usize>(
    endpoints: [[f32; N]; 2],
    weights: [f32; N],
    precision: Precision,
) -> Line {
    let has_p_bit = precision.p_bits != PBits::None;
    let scale = ((1 << (precision.bits + u32::from(has_p_bit))) - 1) as f32 / 255.0;
    let last = ((1 << precision.bits) - 1) as f32;
    let nearest = |end: usize, p_bit: u32| {
        let mut codes = [0; 4];
        let mut error = 0.0;
        for c in 0..N {
            let value = endpoints[end][c].clamp(0.0, 255.0);
            let code = if has_p_bit { (value * scale - p_bit as f32) * 0.5 } else { value * scale };
            codes[c] = (code + 0.5).clamp(0.0, last) as u8;
            let difference = expand(codes[c].into(), p_bit, precision) as f32 - value;
            error += weights[c] * difference * difference;
        }
        (codes, error)
    };
    let even = [nearest(0, 0), nearest(1, 0)];
    if !has_p_bit {
        return Line { codes: [even[0].0, even[1].0], ..Line::default() };
    }
    let odd = [nearest(0, 1), nearest(1, 1)];
    let mut gains = [even[0].1 - odd[0].1, even[1].1 - odd[1].1];
    if precision.p_bits == PBits::Shared {
        gains = [gains[0] + gains[1]; 2];
    }
    Line {
        codes: from_fn(|end| if gains[end] > 0.0 { odd[end].0 } else { even[end].0 }),
        p_bits: gains.map(|gain| u8::from(gain > 0.0)),
        ..Line::default()
    }
}
