//! A block can store fewer weights than it has texels, and the GPU then interpolates them.

use std::sync::LazyLock;

use wide::f32x16;

use crate::texture::lanes::{round, sum_16};

/// The first has a weight for every texel.
pub static GRIDS: LazyLock<[Grid; 4]> =
    LazyLock::new(|| [(4, 4), (4, 3), (3, 4), (3, 3)].map(Grid::new));

pub struct Grid {
    pub width: usize,
    pub height: usize,
    /// For each weight, its share of each texel.
    shares: [f32x16; 16],
    /// For each texel, what it adds to each weight in a least-squares fit.
    inverse: [f32x16; 16],
}

impl Grid {
    fn new((width, height): (usize, usize)) -> Self {
        let mut shares = [f32x16::ZERO; 16];
        for at in 0..16 {
            // The format's bilinear filter, in sixteenths.
            let x = (342 * (at % 4) * (width - 1) + 32) >> 6;
            let y = (342 * (at / 4) * (height - 1) + 32) >> 6;
            let right = x % 16;
            let below = y % 16;
            let both = (right * below + 8) / 16;
            let corners = [16 + both - right - below, right - both, below - both, both];
            for (step, share) in [0, 1, width, width + 1].into_iter().zip(corners) {
                if share > 0 {
                    shares[y / 16 * width + x / 16 + step].as_mut_array()[at] = share as f32 / 16.0;
                }
            }
        }
        // Gradient descent, for each texel alone at 1.
        let inverse = std::array::from_fn(|at| {
            let mut weights = f32x16::ZERO;
            for _ in 0..32 {
                let mut miss = -multiply(&shares, weights);
                miss.as_mut_array()[at] += 1.0;
                weights += f32x16::from_array(shares.map(|share| sum_16(share * miss) / 2.0));
            }
            weights
        });
        Self { width, height, shares, inverse }
    }

    pub fn count(&self) -> usize {
        self.width * self.height
    }

    /// The weights that come nearest to the texels' positions.
    pub fn shrink(&self, texels: f32x16) -> f32x16 {
        if self.count() == 16 {
            return texels;
        }
        multiply(&self.inverse, texels).fast_max(f32x16::ZERO).fast_min(f32x16::ONE)
    }

    pub fn expand(&self, weights: f32x16) -> f32x16 {
        if self.count() == 16 { weights } else { multiply(&self.shares, weights) }
    }

    /// Each texel's position from 0 to 1, exactly as a decoder has it. Halves round up.
    pub fn decode(&self, weights: [u8; 16]) -> f32x16 {
        let weights = f32x16::from_array(weights.map(f32::from));
        round(self.expand(weights) + 1.0 / 32.0) * (1.0 / 64.0)
    }
}

fn multiply(matrix: &[f32x16; 16], vector: f32x16) -> f32x16 {
    let mut product = f32x16::ZERO;
    for (&column, factor) in matrix.iter().zip(vector.to_array()) {
        product += column * factor;
    }
    product
}
