//! Texels become the planes from which a decoder gets closest to them.
//!
//! A decoder interpolates chroma, which has half the resolution, so plain averages come out blurred.
//! Here chroma is fitted to that interpolation, and luma then makes up for what error is left.

use super::fill::fill;
use crate::sprite::Texel;

/// What a step of Y, of U and of V adds to red, green and blue (BT.601).
const Y_GAIN: f32 = 1.164;
const U_GAINS: [f32; 3] = [0.0, -0.391, 2.018];
const V_GAINS: [f32; 3] = [1.596, -0.813, 0.0];

/// U and V, around 0.
type Chroma = [f32; 2];

/// Y, U and V. The first of the `passes` averages chroma, and each later one makes it sharper.
pub fn planes(texels: &[Texel], weights: &[u8], width: usize, passes: usize) -> [Vec<u8>; 3] {
    let page = Page { texels, weights, width, height: texels.len() / width };
    let mut chroma = vec![[0.0; 2]; width.div_ceil(2) * page.height.div_ceil(2)];
    for _ in 0..passes {
        page.refine(&mut chroma);
    }
    let mut luma = vec![0; texels.len()];
    let mut is_needed = vec![false; chroma.len()];
    page.for_each_seen(|at, taps| {
        let [u, v] = interpolate(&chroma, taps);
        let rest = |c: usize| f32::from(texels[at][c]) - u * U_GAINS[c] - v * V_GAINS[c];
        luma[at] = (16.5 + (rest(0) + rest(1) + rest(2)) / (3.0 * Y_GAIN)) as u8;
        for tap in taps {
            is_needed[tap] = true;
        }
    });
    fill(&mut luma, width, 16, |at| weights[at] > 0);
    let [u, v] = [0, 1].map(|channel| {
        let mut plane = Vec::from_iter(chroma.iter().map(|sample| (128.5 + sample[channel]) as u8));
        fill(&mut plane, width.div_ceil(2), 8, |at| is_needed[at]);
        plane
    });
    [luma, u, v]
}

/// The shares of the four samples around a texel, the nearest first.
const SHARES: [f32; 4] = [9.0 / 16.0, 3.0 / 16.0, 3.0 / 16.0, 1.0 / 16.0];

struct Page<'a> {
    texels: &'a [Texel],
    weights: &'a [u8],
    width: usize,
    height: usize,
}

impl Page<'_> {
    /// Visits each texel that has a weight, with the positions of the four chroma samples around it.
    #[inline(always)]
    fn for_each_seen(&self, mut visit: impl FnMut(usize, [usize; 4])) {
        let near_and_far = |at: usize, size: usize| {
            let far =
                if at.is_multiple_of(2) { at.saturating_sub(1) } else { (at + 1).min(size - 1) };
            [at / 2, far / 2]
        };
        for y in 0..self.height {
            let [near, far] = near_and_far(y, self.height).map(|row| row * self.width.div_ceil(2));
            for x in 0..self.width {
                let at = y * self.width + x;
                if self.weights[at] > 0 {
                    let [own, beside] = near_and_far(x, self.width);
                    visit(at, [near + own, near + beside, far + own, far + beside]);
                }
            }
        }
    }

    /// Adds to each sample the mean error of the texels that it reaches.
    fn refine(&self, chroma: &mut [Chroma]) {
        let mut sums = vec![[0.0f32; 3]; chroma.len()];
        self.for_each_seen(|at, taps| {
            let [u, v] = chroma_of(self.texels[at]);
            let decoded = interpolate(chroma, taps);
            for (tap, share) in taps.into_iter().zip(SHARES) {
                let weight = share * f32::from(self.weights[at]);
                sums[tap][0] += weight * (u - decoded[0]);
                sums[tap][1] += weight * (v - decoded[1]);
                sums[tap][2] += weight;
            }
        });
        for (sample, [u, v, weight]) in chroma.iter_mut().zip(sums) {
            if weight > 0.0 {
                sample[0] = (sample[0] + u / weight).clamp(-128.0, 127.0);
                sample[1] = (sample[1] + v / weight).clamp(-128.0, 127.0);
            }
        }
    }
}

#[inline(always)]
fn chroma_of(texel: Texel) -> Chroma {
    let [r, g, b, _] = texel.map(f32::from);
    [0.4392 * b - 0.1482 * r - 0.2910 * g, 0.4392 * r - 0.3678 * g - 0.0714 * b]
}

#[inline(always)]
fn interpolate(chroma: &[Chroma], taps: [usize; 4]) -> Chroma {
    let mut sum = [0.0; 2];
    for (tap, share) in taps.into_iter().zip(SHARES) {
        sum[0] += share * chroma[tap][0];
        sum[1] += share * chroma[tap][1];
    }
    sum
}
