//! Tests of sixteen boxes at a time, with vector instructions. A mask has a bit for each box.

use bytemuck::pod_read_unaligned;
use wide::{f64x4, u8x16};

use super::Rect;
use super::format::{FAN_OUT, Node};

/// Returns a mask of the node's children that intersect `area`.
#[inline]
pub fn intersecting(node: Node<'_>, area: &Rect) -> u16 {
    let Rect { min_x, min_y, max_x, max_y } = *area;
    between(node, [(0, max_x), (1, max_y)], [(2, min_x), (3, min_y)])
}

/// Returns a mask of the node's children that lie wholly in `area`. Unused children count too.
#[inline]
pub fn inside(node: Node<'_>, area: &Rect) -> u16 {
    let Rect { min_x, min_y, max_x, max_y } = *area;
    between(node, [(2, max_x), (3, max_y)], [(0, min_x), (1, min_y)])
}

/// Compares two edges of each child with upper limits, and the other two with lower limits.
#[inline(always)]
fn between(node: Node<'_>, at_most: [(usize, f64); 2], at_least: [(usize, f64); 2]) -> u16 {
    let mut bits = 0;
    for lane in [0, 4, 8, 12] {
        let within = edges(node, at_most[0].0, lane).simd_le(f64x4::splat(at_most[0].1))
            & edges(node, at_most[1].0, lane).simd_le(f64x4::splat(at_most[1].1))
            & edges(node, at_least[0].0, lane).simd_ge(f64x4::splat(at_least[0].1))
            & edges(node, at_least[1].0, lane).simd_ge(f64x4::splat(at_least[1].1));
        bits |= (within.to_bitmask() as u16) << lane;
    }
    bits
}

/// Returns each child's [`Rect::distance_to`] a point.
#[inline]
pub fn distances(node: Node<'_>, point: [f64; 2]) -> [f64; FAN_OUT] {
    let gap = |axis: usize, lane| {
        let at = f64x4::splat(point[axis]);
        (edges(node, axis, lane) - at)
            .fast_max(at - edges(node, axis + 2, lane))
            .fast_max(f64x4::ZERO)
    };
    let mut distances = [0.0; FAN_OUT];
    for lane in [0, 4, 8, 12] {
        let (dx, dy) = (gap(0, lane), gap(1, lane));
        distances[lane..lane + 4].copy_from_slice(&(dx * dx + dy * dy).sqrt().to_array());
    }
    distances
}

#[inline(always)]
fn edges(node: Node<'_>, edge: usize, lane: usize) -> f64x4 {
    let bits: [u64; 4] = pod_read_unaligned(&node.0[8 * (FAN_OUT * edge + lane)..][..32]);
    if cfg!(target_endian = "little") {
        bytemuck::cast(bits)
    } else {
        bytemuck::cast(bits.map(u64::swap_bytes))
    }
}

/// Compares a leaf's quantized bounds with a quantized area. Returns a mask of the objects that
/// intersect it, and a mask of those with a tied edge, which only their exact bounds can decide.
#[inline]
pub fn intersecting_on_grid(grid: [[u8; FAN_OUT]; 4], area: [u8; 4]) -> (u16, u16) {
    let (grid, [min_x, min_y, max_x, max_y]) =
        (grid.map(u8x16::from_array), area.map(u8x16::splat));
    let pairs = [(grid[0], max_x), (grid[1], max_y), (min_x, grid[2]), (min_y, grid[3])];
    let (mut gaps, mut ties) = (u8x16::ZERO, u8x16::ZERO);
    for (min, max) in pairs {
        gaps |= min.saturating_sub(max);
        ties |= min.simd_eq(max);
    }
    (gaps.simd_eq(u8x16::ZERO).to_bitmask() as u16, ties.to_bitmask() as u16)
}

/// Clears the lowest bit of a mask that is not empty, and returns its index.
#[inline]
pub fn take_first(mask: &mut u16) -> usize {
    let lane = mask.trailing_zeros() as usize;
    *mask &= *mask - 1;
    lane % FAN_OUT
}

/// Returns the indices of a mask's set bits.
#[inline]
pub fn set_bits(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || (mask != 0).then(|| take_first(&mut mask)))
}

/// Starts to load some bytes into the processor's cache, so that several loads can overlap.
#[inline]
pub fn prefetch(bytes: &[u8]) {
    for line in bytes.chunks(64) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 processor has this SSE instruction, and it is only a hint.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = line;
    }
}
