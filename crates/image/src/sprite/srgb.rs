//! The sRGB curve as tables. Linear values run from 0 to 255, like the codes.

use std::sync::LazyLock;

pub static DECODE_8: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| decode(code as f64 / 255.0)));

pub static DECODE_16: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|code| decode(f64::from(code) / 65535.0)).collect());

pub static ENCODER: LazyLock<Encoder> = LazyLock::new(|| {
    let step =
        |code: usize| if code < 255 { decode((code as f64 + 0.5) / 255.0) } else { f32::MAX };
    let steps: [f32; 256] = std::array::from_fn(step);
    let code_at = |bucket: usize| steps.partition_point(|&step| step <= bucket as f32 / 16.0) as u8;
    Encoder { steps, codes: std::array::from_fn(code_at) }
});

/// Rounds linear values to the nearest sRGB code.
pub struct Encoder {
    /// The value at which each code gives way to the next.
    steps: [f32; 256],
    /// The code at each sixteenth of a unit. No two steps are that close.
    codes: [u8; 4096],
}

impl Encoder {
    #[inline]
    pub fn encode(&self, linear: f32) -> u8 {
        let code = self.codes[((linear * 16.0) as usize).min(4095)];
        code + u8::from(linear >= self.steps[usize::from(code)])
    }
}

fn decode(encoded: f64) -> f32 {
    let linear = if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        libm::pow((encoded + 0.055) / 1.055, 2.4)
    };
    (linear * 255.0) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoding_rounds_as_the_formula_does() {
        for step in 0..=100_000 {
            let linear = f64::from(step) / 100_000.0;
            let exact = 255.0
                * if linear <= 0.003_130_8 {
                    linear * 12.92
                } else {
                    1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
                };
            let code = ENCODER.encode((linear * 255.0) as f32);
            assert!((f64::from(code) - exact).abs() <= 0.5001, "{linear} gave {code}, not {exact}");
        }
    }

    #[test]
    fn every_code_comes_back_from_both_tables() {
        for code in 0..=255u8 {
            assert_eq!(ENCODER.encode(DECODE_8[usize::from(code)]), code);
            assert_eq!(DECODE_16[usize::from(code) * 257], DECODE_8[usize::from(code)]);
        }
    }
}
