//! Texels as points, whose distances say how different they look.

use crate::sprite::Texel;

/// Red, green, blue and alpha.
pub type Point = [i32; 4];

/// Colour is measured from this grey, as if it were blended over that.
const BACKGROUND: i32 = 96;
/// It is added to alpha where that scales colour, since filtering shows even a clear texel's a little.
const MIN_COLOR_SCALE: i32 = 40;
/// Coordinates are divided by this, so that squared distances fit in 32 bits.
const DIVISOR: i32 = 8;
const ALPHA_STEP: i32 = 256 / DIVISOR;
const OPAQUE: i32 = 255 * ALPHA_STEP;

#[derive(Clone, Copy)]
pub struct Space {
    pub is_premultiplied: bool,
}

impl Space {
    #[inline]
    pub fn point(self, texel: Texel) -> Point {
        let [r, g, b, alpha] = texel.map(i32::from);
        let scale = self.color_scale(alpha);
        let [r, g, b] = [r, g, b].map(|value| (value - BACKGROUND) * scale / DIVISOR);
        [r, g, b, alpha * ALPHA_STEP]
    }

    pub fn texel(self, [r, g, b, alpha]: Point) -> Texel {
        let alpha = (alpha + ALPHA_STEP / 2) / ALPHA_STEP;
        let scale = self.color_scale(alpha);
        let max = if self.is_premultiplied { alpha } else { 255 };
        let color = |value: i32| BACKGROUND + (value * DIVISOR + scale / 2).div_euclid(scale);
        let [r, g, b] = [r, g, b].map(|value| color(value).clamp(0, max) as u8);
        [r, g, b, alpha as u8]
    }

    #[inline]
    fn color_scale(self, alpha: i32) -> i32 {
        MIN_COLOR_SCALE + if self.is_premultiplied { 255 } else { alpha }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Opacity {
    Clear,
    Opaque,
    Translucent,
}

impl Opacity {
    #[inline]
    pub fn of(point: Point) -> Self {
        match point[3] {
            0 => Self::Clear,
            OPAQUE => Self::Opaque,
            _ => Self::Translucent,
        }
    }

    /// Whether a texel of this opacity may take an entry of that one.
    #[inline]
    pub fn accepts(self, entry: Self) -> bool {
        self == entry || (self == Self::Translucent && entry == Self::Opaque)
    }
}

#[inline]
pub fn squared_distance(a: Point, b: Point) -> u32 {
    (0..4).map(|axis| (a[axis] - b[axis]).pow(2) as u32).sum()
}

/// The weighted mean of some points.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    sums: [i64; 4],
    pub count: i64,
}

impl Mean {
    #[inline]
    pub fn add(&mut self, point: Point, count: i64) {
        for (sum, value) in self.sums.iter_mut().zip(point) {
            *sum += i64::from(value) * count;
        }
        self.count += count;
    }

    pub fn merge(&mut self, other: Self) {
        for (sum, other) in self.sums.iter_mut().zip(other.sums) {
            *sum += other;
        }
        self.count += other.count;
    }

    pub fn point(&self) -> Point {
        self.sums.map(|sum| (sum + self.count / 2).div_euclid(self.count) as i32)
    }
}
