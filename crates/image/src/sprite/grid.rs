//! Which source pixels lie under each texel, at any scale.

use std::ops::Range;

use super::{Outline, Recipe, kernel};

/// How near to a whole number a size may come by rounding alone.
const EPSILON: f64 = 1e-9;

pub struct Grid {
    /// In texels.
    pub size: [usize; 2],
    /// The side of a texel, if it is a whole number of pixels that all count alike.
    pub block: Option<usize>,
    /// Otherwise, for each column and each row, its first pixel and how much of each pixel it covers.
    spans: [Vec<(usize, Vec<f32>)>; 2],
    /// The weight of a texel that is wholly covered.
    pub area: f32,
    /// How much of the last column, and of the last row, lies within the frame.
    pub last_share: [f32; 2],
}

impl Recipe {
    /// A picture's frame at scale 1, which is its size in the world.
    pub fn unscaled_frame(&self, picture: [usize; 2]) -> [usize; 2] {
        picture.map(|side| side.div_ceil(self.supersample))
    }

    /// A side of a frame at the recipe's scale.
    pub fn scaled_side(&self, unscaled: usize) -> usize {
        let exact = unscaled as f64 * self.scale;
        (if self.fills_frame { exact.round() } else { (exact - EPSILON).ceil() } as usize).max(1)
    }

    /// Whether some picture could give an image with this outline.
    pub fn is_valid_outline(&self, outline: &Outline) -> bool {
        let &Outline { x, y, width, height, frame_width, frame_height, unscaled } = outline;
        let fits = |start: u32, length: u32, frame: u32, unscaled: u32| {
            (1..=u32::from(u16::MAX)).contains(&unscaled)
                && frame as usize == self.scaled_side(unscaled as usize)
                && length > 0
                && start.saturating_add(length) <= frame
        };
        fits(x, width, frame_width, unscaled[0]) && fits(y, height, frame_height, unscaled[1])
    }

    /// How much of a scaled frame's side the picture takes. The rest is padding.
    pub fn share_of_side(&self, unscaled: usize) -> f64 {
        let share = unscaled as f64 * self.scale / self.scaled_side(unscaled) as f64;
        if self.fills_frame || (share - 1.0).abs() < EPSILON { 1.0 } else { share }
    }
}

impl Grid {
    pub fn new(recipe: &Recipe, picture: [usize; 2]) -> Self {
        let unscaled = recipe.unscaled_frame(picture);
        let size = unscaled.map(|side| recipe.scaled_side(side));
        let steps = [0, 1].map(|axis| match recipe.share_of_side(unscaled[axis]) {
            _ if recipe.fills_frame => picture[axis] as f64 / size[axis] as f64,
            1.0 => (unscaled[axis] * recipe.supersample) as f64 / size[axis] as f64,
            _ => recipe.supersample as f64 / recipe.scale,
        });
        let last_share = [0, 1].map(|axis| {
            let padding = size[axis] as f64 * (1.0 - recipe.share_of_side(unscaled[axis]));
            if recipe.nearest { 1.0 } else { (1.0 - padding) as f32 }
        });
        let is_whole =
            steps[0] == steps[1] && steps[0].fract() == 0.0 && (!recipe.nearest || steps[0] == 1.0);
        if is_whole {
            return Self {
                size,
                block: Some(steps[0] as usize),
                spans: [vec![], vec![]],
                area: (steps[0] * steps[0]) as f32,
                last_share,
            };
        }
        let spans = [0, 1].map(|axis| {
            let span = |texel: usize| {
                let start = texel as f64 * steps[axis];
                let end = (texel + 1) as f64 * steps[axis];
                if recipe.nearest {
                    // A last texel that hangs over the edge still shows the picture.
                    let centre = (start.midpoint(end) - EPSILON) as usize;
                    return (
                        centre.min((start + EPSILON) as usize).max(centre.min(picture[axis] - 1)),
                        vec![1.0],
                    );
                }
                let pixels = (start + EPSILON) as usize..(end - EPSILON).ceil() as usize;
                let covered =
                    |pixel: usize| (end.min(pixel as f64 + 1.0) - start.max(pixel as f64)) as f32;
                (pixels.start, pixels.map(covered).collect())
            };
            (0..size[axis]).map(span).collect()
        });
        Self {
            size,
            block: None,
            spans,
            area: if recipe.nearest { 1.0 } else { (steps[0] * steps[1]) as f32 },
            last_share,
        }
    }

    /// The pixels under some texels along an axis, which may go past the picture's edge.
    pub fn pixels(&self, axis: usize, texels: &Range<usize>) -> Range<usize> {
        if let Some(block) = self.block {
            return texels.start * block..texels.end * block;
        }
        let (first, _) = &self.spans[axis][texels.start];
        let (last, weights) = &self.spans[axis][texels.end - 1];
        *first..last + weights.len()
    }

    /// The most rows of pixels that lie under one row of texels.
    pub fn max_rows(&self) -> usize {
        self.block.unwrap_or_else(|| {
            self.spans[1].iter().map(|(_, weights)| weights.len()).max().unwrap_or(0)
        })
    }

    /// How much of each of its rows of pixels a row of texels covers. Nothing if it is all of each.
    pub fn row_weights(&self, y: usize) -> &[f32] {
        self.spans[1].get(y).map_or(&[], |(_, weights)| weights)
    }

    /// Adds up the columns under each of some texels, and clears them for the next row.
    pub fn fold(&self, columns: &mut [f32], texels: &Range<usize>, totals: &mut [f32]) {
        let pixels = self.pixels(0, texels);
        let totals = &mut totals[texels.clone()];
        if let Some(block) = self.block {
            return kernel::fold(&mut columns[pixels], block, totals);
        }
        for (total, (first, weights)) in totals.iter_mut().zip(&self.spans[0][texels.clone()]) {
            *total =
                columns[*first..].iter().zip(weights).map(|(column, weight)| column * weight).sum();
        }
        columns[pixels].fill(0.0);
    }
}
