//! Choosing a filter for each group of rows, by trial.

use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;

use crate::texture::filter::predict;

/// Rows that share a filter can match each other, so filters should seldom change.
const GROUP_BYTES: usize = 250_000;
/// Lower levels often choose another filter than the optimal parse would.
const TRIAL_LEVEL: i32 = 5;

/// The other two filters of PNG, Up and Average, save too little to pay for their trials.
#[derive(Clone, Copy)]
enum Filter {
    None = 0,
    Sub = 1,
    Paeth = 4,
}

/// The rows of `row_bytes` each, filtered and with their filter bytes, and their size in the trials.
pub fn filter(bytes: &[u8], row_bytes: usize, pixel_bytes: usize) -> (Vec<u8>, usize) {
    let stride = row_bytes + 1;
    let group_rows = GROUP_BYTES.div_ceil(stride);
    let zeros = vec![0; row_bytes];
    let row = |y: usize| &bytes[y * row_bytes..][..row_bytes];
    let mut filtered = vec![0; bytes.len() / row_bytes * stride];
    let sizes = filtered.par_chunks_mut(group_rows * stride).enumerate().map(|(group, best)| {
        let mut compressor =
            Compressor::new(CompressionLvl::new(TRIAL_LEVEL).expect("it is a level"));
        let mut compressed = vec![0; compressor.deflate_compress_bound(best.len())];
        let mut trial = vec![0; best.len()];
        let mut best_size = usize::MAX;
        for filter in [Filter::None, Filter::Paeth, Filter::Sub] {
            for (y, out) in (group * group_rows..).zip(trial.chunks_mut(stride)) {
                let above = if y == 0 { &zeros } else { row(y - 1) };
                filter_row(filter, row(y), above, pixel_bytes, out);
            }
            let size = compressor.deflate_compress(&trial, &mut compressed).expect("it has room");
            if size < best_size {
                best_size = size;
                best.copy_from_slice(&trial);
            } else if size > best_size + best_size / 4 {
                // Where differences do this badly, as in pixel art, no other kind will win.
                break;
            }
        }
        best_size
    });
    let size = sizes.sum();
    (filtered, size)
}

#[multiversion::multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))]
fn filter_row(filter: Filter, row: &[u8], above: &[u8], pixel_bytes: usize, out: &mut [u8]) {
    out[0] = filter as u8;
    let (first, rest) = out[1..].split_at_mut(pixel_bytes);
    first.copy_from_slice(&row[..pixel_bytes]);
    rest.copy_from_slice(&row[pixel_bytes..]);
    match filter {
        Filter::None => {}
        Filter::Sub => {
            for (byte, &left) in rest.iter_mut().zip(row) {
                *byte = byte.wrapping_sub(left);
            }
        }
        Filter::Paeth => {
            for (byte, &up) in first.iter_mut().zip(above) {
                *byte = byte.wrapping_sub(up);
            }
            let neighbours = row.iter().zip(&above[pixel_bytes..]).zip(above);
            for (byte, ((&left, &up), &corner)) in rest.iter_mut().zip(neighbours) {
                *byte = byte.wrapping_sub(predict(left, up, corner));
            }
        }
    }
}
