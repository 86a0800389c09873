//! Storing a direction as two codes, x and y.

/// The direction that faces the viewer.
pub const FLAT: [f32; 3] = [0.0, 0.0, 1.0];

/// A mean shorter than this is what rounding leaves of vectors that cancel out.
const NEAR_ZERO: f32 = 0.02;

/// The unit vector along `mean`, with z no less than 0. Flat if there is none.
#[inline]
pub fn normalise([x, y, z]: [f32; 3]) -> [f32; 3] {
    let z = z.max(0.0);
    let length = (x * x + y * y + z * z).sqrt();
    if length >= NEAR_ZERO { [x / length, y / length, z / length] } else { FLAT }
}

/// Finds the codes that decode nearest in angle to a direction, among those with x² + y² ≤ 1.
pub struct Quantiser {
    max: [i32; 2],
    /// What each code decodes to, along x and along y.
    decoded: [[f32; 256]; 2],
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
        let half = self.max.map(|max| max as f32 / 2.0);
        let exact = [0, 1].map(|axis| (unit[axis] + 1.0) * half[axis]);
        let mut best = exact.map(|code| (code + 0.5) as u8);
        let mut least = self.error(unit, best);
        if least == f32::INFINITY {
            // Rounding left the unit circle, which rounding toward the centre cannot.
            best = [0, 1].map(|axis| exact[axis] as u8 + u8::from(unit[axis] < 0.0));
            least = self.error(unit, best);
        }
        // A code that is nearer in space is also nearer than this along each axis. Near the rim,
        // where z changes fast, that takes in many codes; elsewhere, one or two.
        let reach = least.sqrt().min(2.0);
        let [columns, rows] = [0, 1].map(|axis| {
            let exact = exact[axis];
            let reach = reach * half[axis];
            (exact - reach + 0.999) as i32..((exact + reach) as i32).min(self.max[axis]) + 1
        });
        for y in rows.start.max(0)..rows.end {
            for x in columns.start.max(0)..columns.end {
                let error = self.error(unit, [x as u8, y as u8]);
                if error < least {
                    (best, least) = ([x as u8, y as u8], error);
                }
            }
        }
        best
    }

    /// The squared distance between two unit vectors, which grows with the angle between them.
    #[inline]
    fn error(&self, unit: [f32; 3], codes: [u8; 2]) -> f32 {
        let [x, y] = [0, 1].map(|axis| self.decoded[axis][usize::from(codes[axis])]);
        let z_squared = 1.0 - x * x - y * y;
        if z_squared < 0.0 {
            return f32::INFINITY;
        }
        let [dx, dy, dz] = [x - unit[0], y - unit[1], z_squared.sqrt() - unit[2]];
        dx * dx + dy * dy + dz * dz
    }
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
        assert_eq!(quantiser.codes(FLAT), [128, 128]);
        for unit in [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, -1.0, 0.0]] {
            assert!(distance(unit, quantiser.codes(unit), [255, 255]).unwrap() < 0.126);
        }
    }
}
