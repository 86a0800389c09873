//! The texels of a block, and how much an error in each of them counts.

use wide::f32x16;

use crate::sprite::Texel;

/// The colour of a clear texel still shows a little, when it is filtered with a neighbour.
const MIN_COLOR_WEIGHT: f32 = 1.0 / 8.0;
/// Enough to keep a block exactly opaque, or exactly clear.
const UNIFORM_ALPHA_WEIGHT: f32 = 1000.0;

/// A vector for each channel, with a lane for each texel, a row at a time.
pub struct Block {
    pub values: [f32x16; 4],
    /// What each squared error is multiplied by.
    pub weights: [f32x16; 4],
}

impl Block {
    pub fn new(texels: &[Texel; 16], is_srgb: bool) -> Self {
        let values = std::array::from_fn(|channel| {
            f32x16::from_array(texels.map(|texel| texel[channel].into()))
        });
        let color = f32x16::from_array(texels.map(|[.., alpha]| {
            let opacity = if is_srgb { f32::from(alpha) / 255.0 } else { 1.0 };
            (opacity * opacity).max(MIN_COLOR_WEIGHT)
        }));
        let all_have = |alpha| texels.iter().all(|texel| texel[3] == alpha);
        let alpha = f32x16::splat(if all_have(0) || all_have(255) {
            UNIFORM_ALPHA_WEIGHT
        } else if is_srgb {
            // An error in straight alpha also changes how much colour shows.
            2.0
        } else {
            1.25
        });
        Self { values, weights: [color, color, color, alpha] }
    }
}
