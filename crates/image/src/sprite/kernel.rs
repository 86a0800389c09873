//! The loops that touch every source pixel, compiled for each vector unit and chosen at run time.
//!
//! Each output depends on its own inputs in a fixed order, and Rust never fuses a multiplication
//! with an addition, so every version gives the same bits.

use std::ops::Range;

macro_rules! vectorised {
    ($($function:item)*) => {
        $(#[multiversion::multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))] $function)*
    };
}
pub(crate) use vectorised;

vectorised! {
    pub fn extract(pixels: &[[u8; 4]], channel: usize, samples: &mut [u8]) {
        // With a constant channel, this is a shuffle.
        match channel {
            0 => extract_constant::<0>(pixels, samples),
            1 => extract_constant::<1>(pixels, samples),
            2 => extract_constant::<2>(pixels, samples),
            _ => extract_constant::<3>(pixels, samples),
        }
    }

    /// ORs every row into `columns`. Returns the rows from the first to the last with any alpha.
    pub fn merge_rows(pixels: &[[u8; 4]], columns: &mut [[u8; 4]]) -> Option<Range<usize>> {
        let mut visible: Option<Range<usize>> = None;
        for (y, row) in pixels.chunks_exact(columns.len()).enumerate() {
            let mut any = 0;
            for (column, pixel) in columns.iter_mut().zip(row) {
                let pixel = u32::from_le_bytes(*pixel);
                *column = (u32::from_le_bytes(*column) | pixel).to_le_bytes();
                any |= pixel;
            }
            if any >> 24 > 0 {
                visible.get_or_insert(y..y).end = y + 1;
            }
        }
        visible
    }

    /// Copies the start of each row of `plane`, with `empty` wherever `color` is transparent.
    pub fn copy_visible(
        plane: &[[u8; 4]],
        color: &[[u8; 4]],
        stride: usize,
        empty: [u8; 4],
        out: &mut [[u8; 4]],
        out_width: usize,
    ) {
        let empty = u32::from_le_bytes(empty);
        let rows = plane.chunks(stride).zip(color.chunks(stride));
        for (out, (plane, color)) in out.chunks_exact_mut(out_width).zip(rows) {
            for ((out, texel), color) in out.iter_mut().zip(plane).zip(color) {
                let texel = u32::from_le_bytes(*texel);
                let is_visible = u32::from_le_bytes(*color) >> 24 > 0;
                *out = if is_visible { texel } else { empty }.to_le_bytes();
            }
        }
    }

    pub fn add_bytes(sums: &mut [f32], samples: &[u8], weights: &[f32]) {
        for ((sum, &sample), weight) in sums.iter_mut().zip(samples).zip(weights) {
            *sum += f32::from(sample) * weight;
        }
    }

    pub fn add_channel(sums: &mut [f32], pixels: &[[u8; 4]], channel: usize, weights: &[f32]) {
        for ((sum, pixel), weight) in sums.iter_mut().zip(pixels).zip(weights) {
            *sum += (i32::from_le_bytes(*pixel) >> (8 * channel) & 0xFF) as f32 * weight;
        }
    }

    pub fn widen(samples: &[u8], out: &mut [f32]) {
        for (out, &sample) in out.iter_mut().zip(samples) {
            *out = f32::from(sample);
        }
    }

    pub fn widen_channel(pixels: &[[u8; 4]], channel: usize, out: &mut [f32]) {
        for (out, pixel) in out.iter_mut().zip(pixels) {
            *out = (i32::from_le_bytes(*pixel) >> (8 * channel) & 0xFF) as f32;
        }
    }

    pub fn add(sums: &mut [f32], values: &[f32]) {
        for (sum, value) in sums.iter_mut().zip(values) {
            *sum += value;
        }
    }

    pub fn add_weighted(sums: &mut [f32], values: &[f32], weights: &[f32]) {
        for ((sum, value), weight) in sums.iter_mut().zip(values).zip(weights) {
            *sum += value * weight;
        }
    }

    /// Turns occlusion values into the share of each pixel's alpha that light reaches.
    pub fn shade(occlusion: &mut [f32], alpha: &[f32], strength: f32) {
        for (value, alpha) in occlusion.iter_mut().zip(alpha) {
            *value = alpha * (1.0 - strength * ((255.0 - *value) / 255.0));
        }
    }

    /// Makes weights yes or no. A trace of the rest decides a texel in which no pixel passes.
    pub fn threshold(weights: &mut [f32], least: f32) {
        const TRACE: f32 = 1.0 / (1u64 << 48) as f32;
        for weight in weights {
            *weight = if *weight >= least && *weight > 0.0 { 255.0 } else { *weight * TRACE };
        }
    }

    /// Turns weighted sums into means.
    pub fn divide(sums: &mut [f32], weights: &[f32]) {
        for (sum, weight) in sums.iter_mut().zip(weights) {
            *sum /= weight;
        }
    }

    /// Adds up each run of `size` columns, and clears the columns for the next row.
    pub fn fold(columns: &mut [f32], size: usize, totals: &mut [f32]) {
        match size {
            1 => fold_by(columns, 1, totals),
            2 => fold_by(columns, 2, totals),
            4 => fold_by(columns, 4, totals),
            _ => fold_by(columns, size, totals),
        }
        columns.fill(0.0);
    }
}

#[inline(always)]
fn extract_constant<const CHANNEL: usize>(pixels: &[[u8; 4]], samples: &mut [u8]) {
    for (sample, pixel) in samples.iter_mut().zip(pixels) {
        *sample = (u32::from_le_bytes(*pixel) >> (8 * CHANNEL)) as u8;
    }
}

#[inline(always)]
fn fold_by(columns: &[f32], size: usize, totals: &mut [f32]) {
    for (total, run) in totals.iter_mut().zip(columns.chunks_exact(size)) {
        *total = run.iter().sum();
    }
}
