//! Transparent texels take the colour and material of a neighbour, so that filtering shows no fringe.

use wide::u8x16;

use super::Texel;
use super::kernel::{self, vectorised};

/// Left, right, up and down, and then the corners. Of equally opaque neighbours, the first wins.
const NEIGHBOURS: [[isize; 2]; 8] =
    [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];
/// In place of an index into [`NEIGHBOURS`], for a texel that stays as it is.
const NONE: u8 = u8::MAX;

/// Spreads visible texels outward by `rings`. They are copied, never averaged, so that packed
/// fields stay valid; the most opaque neighbour wins, and a side beats a corner.
fn bleed(width: usize, rings: u32, color: &mut [Texel], material: &mut [Texel]) {
    if rings == 0 {
        return;
    }
    // Alphas with an empty border, so that no neighbour is out of bounds.
    let stride = width + 2;
    let height = color.len() / width;
    let mut strength = vec![0u8; stride * (height + 2) + 2];
    for (row, texels) in strength.chunks_mut(stride).skip(1).zip(color.chunks(width)) {
        kernel::extract(texels, 3, &mut row[1..]);
    }
    let texel_offsets = NEIGHBOURS.map(|[dx, dy]| dy * width as isize + dx);
    let strength_offsets = NEIGHBOURS.map(|[dx, dy]| dy * stride as isize + dx);
    let mut sources = vec![NONE; stride * height + 64];
    for _ in 0..rings {
        choose_sources(&strength, stride, &mut sources[..stride * height]);
        for y in 0..height {
            for left in (0..width).step_by(64) {
                // Outlines are sparse, so only the texels that have a source are visited.
                let row = &sources[y * stride + left..];
                let mut reached = reached_mask(row) & (u64::MAX >> (64 - (width - left).min(64)));
                while reached != 0 {
                    let bit = reached.trailing_zeros() as usize;
                    reached &= reached - 1;
                    let neighbour = usize::from(row[bit]) % NEIGHBOURS.len();
                    let to = y * width + left + bit;
                    let from = to.wrapping_add_signed(texel_offsets[neighbour]);
                    let [r, g, b, _] = color[from];
                    color[to] = [r, g, b, 0];
                    if !material.is_empty() {
                        material[to] = material[from];
                    }
                    let at = (y + 1) * stride + left + bit + 1;
                    strength[at] = strength[at.wrapping_add_signed(strength_offsets[neighbour])];
                }
            }
        }
    }
}

/// Bleeds an image's colour, and any material after it. If it `wraps`, opposite edges are neighbours.
pub fn bleed_planes(planes: &mut [Texel], size: [u32; 2], rings: u32, wraps: bool) {
    let [width, height] = size.map(|side| side as usize);
    if !wraps {
        let (color, material) = planes.split_at_mut(width * height);
        return bleed(width, rings, color, material);
    }
    let border = rings as usize;
    let padded_width = width + 2 * border;
    let padded_height = height + 2 * border;
    let wrap = |at: usize, side: usize| (at + side - border % side) % side;
    let mut padded = Vec::new();
    for plane in planes.chunks(width * height) {
        for y in 0..padded_height {
            let row = &plane[wrap(y, height) * width..][..width];
            padded.extend((0..padded_width).map(|x| row[wrap(x, width)]));
        }
    }
    let (color, material) = padded.split_at_mut(padded_width * padded_height);
    bleed(padded_width, rings, color, material);
    for (plane, padded) in planes.chunks_mut(width * height).zip([color, material]) {
        for (row, padded) in plane.chunks_mut(width).zip(padded.chunks(padded_width).skip(border)) {
            row.copy_from_slice(&padded[border..][..width]);
        }
    }
}

/// A bit for each of the first 64 texels that has a source.
#[inline]
fn reached_mask(sources: &[u8]) -> u64 {
    let mut unreached = 0;
    for (number, block) in sources[..64].as_chunks().0.iter().enumerate() {
        unreached |= u64::from(u8x16::from_array(*block).to_bitmask()) << (16 * number);
    }
    !unreached
}

vectorised! {
    /// Chooses a neighbour for each transparent texel. Rows are short, so it runs across them, borders and all.
    fn choose_sources(strength: &[u8], stride: usize, sources: &mut [u8]) {
        let count = sources.len();
        let shifted = |start: usize| &strength[start..][..count];
        let own = shifted(stride + 1);
        let sides = [shifted(stride), shifted(stride + 2), shifted(1), shifted(2 * stride + 1)];
        let corners = [shifted(0), shifted(2), shifted(2 * stride), shifted(2 * stride + 2)];
        for at in 0..count {
            let (side, side_strength) = strongest(sides[0][at], sides[1][at], sides[2][at], sides[3][at]);
            let (corner, corner_strength) =
                strongest(corners[0][at], corners[1][at], corners[2][at], corners[3][at]);
            let source = if corner_strength > 0 { 4 + corner } else { NONE };
            let source = if side_strength > 0 { side } else { source };
            sources[at] = if own[at] == 0 { source } else { NONE };
        }
    }
}

/// The index of the first of the largest values, and that value.
#[inline(always)]
fn strongest(a: u8, b: u8, c: u8, d: u8) -> (u8, u8) {
    let max = a.max(b).max(c.max(d));
    let index = if c == max { 2 } else { 3 };
    let index = if b == max { 1 } else { index };
    (if a == max { 0 } else { index }, max)
}
