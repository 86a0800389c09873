//! A map without alpha, whose edges were blended with a background, gets its own values back.

use std::cmp::Reverse;
use std::collections::TryReserveError;

use super::{Picture, Transfer};

/// How far dither and rounding take a pixel from the background's value.
const NOISE: f32 = 4.0;

/// `map` with the background taken out of its edges, if the pixels show that it is in them.
///
/// A map that was painted or dilated has no background in its edges, and must be left alone. The
/// two are told apart by which better predicts an edge pixel from the most opaque one near it.
pub fn unblend(
    map: &Picture,
    transfer: Transfer,
    color: &Picture,
) -> Option<Result<Picture, TryReserveError>> {
    let width = map.width;
    let height = map.height;
    let alpha = |x: usize, y: usize| color.alpha(x, y);
    let value = |x, y| map.rgb(x, y, transfer);
    let all = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let mut edges = all().filter(|&(x, y)| alpha(x, y) > 0.0 && alpha(x, y) < 1.0).peekable();
    edges.peek()?;

    let clear = all().filter(|&(x, y)| alpha(x, y) == 0.0).step_by(1 + width * height / 4096);
    let background = background(clear.map(|(x, y)| value(x, y)).collect())?;
    let mut as_blended = 0.0;
    let mut as_straight = 0.0;
    for (x, y) in edges {
        let beside = (y.saturating_sub(2)..height.min(y + 3))
            .flat_map(|v| (x.saturating_sub(2)..width.min(x + 3)).map(move |u| (u, v)));
        let fullest = beside
            .max_by_key(|&(u, v)| (alpha(u, v).to_bits(), Reverse(u.abs_diff(x) + v.abs_diff(y))));
        let (u, v) = fullest.unwrap_or((x, y));
        let share = alpha(x, y) / alpha(u, v);
        // Faint pixels tell the most: blending leaves them near the background, whatever their own values.
        let weight = (1.0 - share) * (1.0 - share) * (1.0 - share);
        for ((seen, inner), behind) in value(x, y).into_iter().zip(value(u, v)).zip(background) {
            as_straight += f64::from(weight * (seen - inner).abs());
            as_blended += f64::from(weight * (seen - behind - share * (inner - behind)).abs());
        }
    }
    let unblended = |(x, y)| {
        let seen = value(x, y);
        let alpha = alpha(x, y);
        let own = |c: usize| (background[c] + (seen[c] - background[c]) / alpha.max(1e-6)) / 255.0;
        [own(0), own(1), own(2), 1.0]
    };
    (as_blended < 0.7 * as_straight).then(|| Picture::linear(width, height, all().map(unblended)))
}

/// The value that nearly all of these pixels have.
fn background(mut pixels: Vec<[f32; 3]>) -> Option<[f32; 3]> {
    let middle = pixels.len().checked_sub(1)? / 2;
    let median =
        [0, 1, 2].map(|c| pixels.select_nth_unstable_by(middle, |a, b| a[c].total_cmp(&b[c])).1[c]);
    let alike = pixels.iter().filter(|pixel| (0..3).all(|c| (pixel[c] - median[c]).abs() <= NOISE));
    (alike.count() * 10 >= pixels.len() * 9).then_some(median)
}
