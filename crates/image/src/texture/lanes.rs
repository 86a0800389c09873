//! Vector operations that give the same bits on every processor.

use std::ops::Add;

use wide::{f32x4, f32x16};

/// `reduce_add` would add in another order on other processors.
#[inline(always)]
pub fn sum(lanes: f32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    (a + c) + (b + d)
}

#[inline(always)]
pub fn sum_16(lanes: f32x16) -> f32 {
    let [a, b, c, d]: [f32x4; 4] = bytemuck::cast(lanes);
    sum((a + b) + (c + d))
}

/// To the nearest whole number, with no need of SSE4.1: a float this large has no fraction.
#[inline(always)]
pub fn round<T: Add<f32, Output = T>>(lanes: T) -> T {
    lanes + 12_582_912.0 + -12_582_912.0
}
