//! The texels of a block, and how much an error in each of them counts.

use wide::{f32x4, f32x16};

use crate::sprite::Texel;

/// The colour of a clear texel still shows a little, when it is filtered with a neighbour.
const MIN_COLOR_IMPORTANCE: f32 = 1.0 / 16.0;

/// Multiplying by this drops alpha.
pub const NO_ALPHA: f32x4 = f32x4::from_array([1.0, 1.0, 1.0, 0.0]);

pub struct Block {
    /// A row at a time.
    pub texels: [f32x4; 16],
    /// What each squared error is multiplied by.
    pub importance: [f32x4; 16],
    /// The same two, with a vector for each channel.
    pub channels: [f32x16; 4],
    pub channel_importance: [f32x16; 4],
    pub is_opaque: bool,
    pub is_grey: bool,
}

impl Block {
    pub fn new(texels: &[Texel; 16], is_srgb: bool) -> Self {
        let importance = texels.map(|[.., alpha]| {
            let opacity = if is_srgb { f32::from(alpha) / 255.0 } else { 1.0 };
            let of_color = (opacity * opacity).max(MIN_COLOR_IMPORTANCE);
            // A haze around a sprite, or a wall that shows what is behind it, is easily seen.
            let of_alpha = match alpha {
                0 | 255 => 4.0,
                _ => 1.0,
            };
            [of_color, of_color, of_color, of_alpha]
        });
        let values = texels.map(|texel| texel.map(f32::from));
        let by_channel = |rows: &[[f32; 4]; 16]| {
            std::array::from_fn(|channel| {
                f32x16::from_array(std::array::from_fn(|at| rows[at][channel]))
            })
        };
        Self {
            texels: values.map(f32x4::from_array),
            importance: importance.map(f32x4::from_array),
            channels: by_channel(&values),
            channel_importance: by_channel(&importance),
            is_opaque: texels.iter().all(|texel| texel[3] == 255),
            is_grey: texels.iter().all(|[r, g, b, _]| r == g && g == b),
        }
    }

    /// The mean of some texels, by their importance.
    pub fn mean(&self, texels: impl Iterator<Item = usize>) -> f32x4 {
        let mut total = f32x4::ZERO;
        let mut weighted = f32x4::ZERO;
        for at in texels {
            total += self.importance[at];
            weighted += self.importance[at] * self.texels[at];
        }
        weighted / total
    }
}
