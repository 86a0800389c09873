//! Normals from a height map.

use std::collections::TryReserveError;

use super::{LayerSettings, Picture};

/// The normals of a surface that rises `relief` pixels from black to white. Only where `color` is
/// visible is there a surface, so what lies beyond an outline makes no cliff.
pub fn normals(
    heights: &Picture,
    settings: &LayerSettings,
    relief: f32,
    color: &Picture,
    wraps: bool,
    stored: impl Fn([f32; 3]) -> [f32; 3],
) -> Result<Picture, TryReserveError> {
    let width = heights.width;
    let height = heights.height;
    let level = |x: usize, y: usize| {
        // The pixel before the first is at `usize::MAX`.
        let wrap = |at: usize, side: usize| if wraps { at.wrapping_add(side) % side } else { at };
        let x = wrap(x, width);
        let y = wrap(y, height);
        let is_there = x < width && y < height && color.alpha(x, y) > 0.0;
        is_there.then(|| {
            heights.value(x, y, settings.first_channel(), settings.transfer) / 255.0 * relief
        })
    };
    // The mean of the steps along three lines, of which the middle one counts twice.
    let slope = |level: &dyn Fn(usize, usize) -> Option<f32>, along: usize, across: usize| {
        let mut sum = 0.0;
        let mut weights = 0.0;
        for (line, weight) in [(across.wrapping_sub(1), 1.0), (across, 2.0), (across + 1, 1.0)] {
            let [before, here, after] =
                [along.wrapping_sub(1), along, along + 1].map(|at| level(at, line));
            for (from, to) in [before.zip(here), here.zip(after)].into_iter().flatten() {
                (sum, weights) = (sum + weight * (to - from), weights + weight);
            }
        }
        if weights > 0.0 { sum / weights } else { 0.0 }
    };
    let normal = |at: usize| {
        let x = at % width;
        let y = at / width;
        let right = slope(&level, x, y);
        let down = slope(&|y, x| level(x, y), y, x);
        let [x, y, z] =
            stored(super::normal::normalise([-right, down, 1.0])).map(|value| value * 0.5 + 0.5);
        [x, y, z, 1.0]
    };
    Picture::linear(width, height, (0..width * height).map(normal))
}
