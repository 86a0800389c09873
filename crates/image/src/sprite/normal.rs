//! Storing a direction as two codes, x and y.

use wide::f32x4;

/// A mean shorter than this is what rounding leaves of vectors that cancel out.
const NEAR_ZERO: f32 = 0.02;

/// The unit vector along `mean`, with z no less than 0. If there is none, it faces the viewer.
#[inline]
pub fn normalise(mean: [f32; 3]) -> [f32; 3] {
    normalise_four(mean.map(f32x4::splat)).map(|axis| axis.to_array()[0])
}

/// The same for four vectors, given as their x, y and z.
#[inline]
pub fn normalise_four([x, y, z]: [f32x4; 3]) -> [f32x4; 3] {
    let z = z.max(f32x4::ZERO);
    let length = (x * x + y * y + z * z).sqrt();
    let is_long = length.simd_ge(f32x4::splat(NEAR_ZERO));
    [
        is_long.select(x / length, f32x4::ZERO),
        is_long.select(y / length, f32x4::ZERO),
        is_long.select(z / length, f32x4::ONE),
    ]
}

/// Finds the codes that decode nearest in angle to a direction, among those with x² + y² ≤ 1.
pub struct Quantiser {
    max: [i32; 2],
    /// What each code decodes to, along x and along y. It goes on past 1, to be read four at a time.
    decoded: [[f32; 260]; 2],
}

impl Quantiser {
    /// `max` holds the codes that stand for +1.
    pub fn new(max: [u8; 2]) -> Self {
        let max = max.map(i32::from);
        let decoded =
            max.map(|max| std::array::from_fn(|code| (2 * code as i32 - max) as f32 / max as f32));
        Self { max, decoded }
    }

    #[inline]
    pub fn codes(&self, unit: [f32; 3]) -> [u8; 2] {
        self.codes_of_four(unit.map(f32x4::splat))[0]
    }

    /// The codes of four unit vectors, given as their x, y and z.
    #[inline]
    pub fn codes_of_four(&self, unit: [f32x4; 3]) -> [[u8; 2]; 4] {
        // Away from the rim, the best code is the rounded one or one of its eight neighbours.
        let max = self.max.map(|max| max as f32);
        let exact = [0, 1].map(|axis| (unit[axis] + 1.0) * (max[axis] / 2.0));
        let [columns, rows] = [0, 1].map(|axis| {
            let rounded = f32x4::from_i32x4((exact[axis] + 0.5).fast_trunc_int());
            [0.0, -1.0, 1.0].map(|step| {
                let code = rounded + step;
                (code, (code * 2.0 - max[axis]) / max[axis])
            })
        });
        let mut best = [columns[0].0, rows[0].0];
        let mut min_error = f32x4::splat(f32::INFINITY);
        for (y_code, y) in rows {
            for (x_code, x) in columns {
                let error = errors(unit, x, y);
                let is_better = error.simd_lt(min_error);
                min_error = is_better.select(error, min_error);
                best = [is_better.select(x_code, best[0]), is_better.select(y_code, best[1])];
            }
        }

        // Any other code is at least one and a half steps away.
        let step = 2.0 / max[0].max(max[1]);
        let is_certain = min_error.simd_lt(f32x4::splat(2.2 * step * step)).to_bitmask();
        let [x, y] = best.map(|codes| codes.fast_trunc_int().to_array());
        let mut codes: [[u8; 2]; 4] = std::array::from_fn(|lane| [x[lane] as u8, y[lane] as u8]);
        if is_certain != 0b1111 {
            for lane in (0..4).filter(|lane| is_certain >> lane & 1 == 0) {
                let unit = unit.map(|axis| axis.to_array()[lane]);
                codes[lane] = self.search(unit, codes[lane], min_error.to_array()[lane]);
            }
        }
        codes
    }

    /// Tries every code that could be better than `best`. Near the rim, where z changes fast, those are many.
    fn search(&self, unit: [f32; 3], mut best: [u8; 2], mut min_error: f32) -> [u8; 2] {
        // A code that is nearer in space is also nearer than this along each axis.
        let reach = min_error.sqrt().min(2.0);
        let [columns, rows] = [0, 1].map(|axis| {
            let half = self.max[axis] as f32 / 2.0;
            let exact = (unit[axis] + 1.0) * half;
            let first = (exact - reach * half + 0.999) as usize;
            first..=((exact + reach * half) as usize).min(self.max[axis] as usize)
        });
        for row in rows {
            let y = f32x4::splat(self.decoded[1][row]);
            for column in columns.clone().step_by(4) {
                let x = f32x4::from(&self.decoded[0][column..column + 4]);
                let errors = errors(unit.map(f32x4::splat), x, y);
                if errors.simd_lt(f32x4::splat(min_error)).any() {
                    for (lane, error) in errors.to_array().into_iter().enumerate() {
                        if error < min_error {
                            best = [(column + lane) as u8, row as u8];
                            min_error = error;
                        }
                    }
                }
            }
        }
        best
    }
}

/// The squared distance from unit vectors to those that have `x` and `y`, which grows with the angle
/// between them. Outside the unit circle it is NaN, which is never less than another.
#[inline(always)]
fn errors(unit: [f32x4; 3], x: f32x4, y: f32x4) -> f32x4 {
    let z = (1.0 - x * x - y * y).sqrt();
    let [dx, dy, dz] = [x - unit[0], y - unit[1], z - unit[2]];
    dx * dx + dy * dy + dz * dz
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distance(unit: [f32; 3], codes: [u8; 2], max: [u8; 2]) -> Option<f64> {
        let [x, y] = [0, 1].map(|axis| f64::from(codes[axis]) / f64::from(max[axis]) * 2.0 - 1.0);
        let stored = [x, y, (1.0 - x * x - y * y).sqrt()];
        let squares =
            (0..3).map(|axis| (stored[axis] - f64::from(unit[axis])).abs()).map(|d| d * d);
        Some(squares.sum::<f64>().sqrt()).filter(|distance| !distance.is_nan())
    }

    #[test]
    fn no_valid_code_is_nearer_than_the_chosen_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (max, count) in [([255, 255], 600), ([63, 31], 2000), ([3, 3], 200)] {
            let quantiser = Quantiser::new(max);
            for round in 0..count {
                // Two thirds of the directions are on or near the rim, where rounding is wrong.
                let z = [0.0, rng.f32() * 0.2, rng.f32()][round % 3];
                let unit = normalise([rng.f32() * 2.0 - 1.0, rng.f32() * 2.0 - 1.0, z]);
                let chosen = distance(unit, quantiser.codes(unit), max).expect("within the circle");
                let all = (0..=max[0]).flat_map(|x| (0..=max[1]).map(move |y| [x, y]));
                let best = all.filter_map(|codes| distance(unit, codes, max)).fold(9.0, f64::min);
                assert!(chosen <= best + 1e-5, "{unit:?}: {chosen} against {best}");
            }
        }
    }

    #[test]
    fn flat_is_128_and_the_axes_stay_in_the_circle() {
        let quantiser = Quantiser::new([255, 255]);
        assert_eq!(quantiser.codes([0.0, 0.0, 1.0]), [128, 128]);
        for unit in [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, -1.0, 0.0]] {
            assert!(distance(unit, quantiser.codes(unit), [255, 255]).unwrap() < 0.126);
        }
    }
}
