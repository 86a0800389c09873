//! Colour that a file tags as linear or wide-gamut is converted to sRGB.
//!
//! All other colour keeps its codes. Near-sRGB profiles and old gamma tags are mostly left by
//! accident, and games match the colours of such art exactly.

use std::collections::TryReserveError;

use assetc_image::sprite::{Picture, Transfer};
use assetc_runtime::diagnostic::Diagnostic;
use moxcms::{ColorProfile, DataColorSpace, ToneReprCurve};

use super::art::out_of_memory;

/// The x and y of red, green, blue and white.
pub type Primaries = [[f64; 2]; 4];
pub type Matrix = [[f64; 3]; 3];

const D65: [f64; 2] = [0.3127, 0.3290];
const SRGB: Primaries = [[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], D65];
const DISPLAY_P3: Primaries = [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65];
const DCI_P3: Primaries = [DISPLAY_P3[0], DISPLAY_P3[1], DISPLAY_P3[2], [0.314, 0.351]];
const REC_2020: Primaries = [[0.708, 0.292], [0.170, 0.797], [0.131, 0.046], D65];
/// The XYZ of the white that ICC profiles are adapted to.
const D50: [f64; 3] = [0.9642, 1.0, 0.8249];
const BRADFORD: Matrix =
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];
const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// A gamut's volume relative to sRGB's. Display P3 has 1.39, and Adobe RGB 1.46.
const MIN_WIDE_GAMUT: f64 = 1.2;

/// What a file says of its colour.
#[derive(Clone)]
pub enum ColorTag {
    Icc(Vec<u8>),
    /// The code points of ITU-T H.273.
    Cicp {
        primaries: u8,
        transfer: u8,
    },
    /// What is absent is as in sRGB. A linear curve has a `gamma` of 1.
    Plain {
        primaries: Option<Primaries>,
        gamma: Option<f64>,
    },
}

impl Default for ColorTag {
    fn default() -> Self {
        Self::Plain { primaries: None, gamma: None }
    }
}

struct ColorSpace {
    curves: [Curve; 3],
    /// None unless the gamut is wide.
    to_srgb: Option<Matrix>,
}

/// From a code to linear light, both from 0 to 1.
#[derive(Clone)]
enum Curve {
    /// ICC's `[g, a, b, c, d, e, f]`: (ax + b)^g + e from d on, and cx + f below it.
    Parametric([f64; 7]),
    Table(Vec<u16>),
}

impl ColorTag {
    /// The picture in sRGB's gamut and with a known curve. It is the same picture if it needs no change.
    pub fn convert(&self, picture: Picture) -> Result<Picture, Diagnostic> {
        Ok(match self.color_space()? {
            Some(space) if space.to_srgb.is_some() || space.is_linear() => {
                space.convert(&picture).map_err(|_| out_of_memory())?
            }
            _ => picture,
        })
    }

    fn color_space(&self) -> Result<Option<ColorSpace>, Diagnostic> {
        let (primaries, gamma) = match *self {
            Self::Icc(ref profile) => return Ok(ColorSpace::from_icc(profile)),
            Self::Plain { primaries: None, gamma: None } => return Ok(None),
            Self::Plain { primaries, gamma } => (primaries, gamma),
            Self::Cicp { transfer: 16 | 18, .. } => {
                let message = "this picture is in HDR (PQ or HLG)";
                let hint = "export it in sRGB, or keep its codes with `transfer = \"srgb\"`";
                return Err(Diagnostic::error("unknown-format", message).hint(hint));
            }
            Self::Cicp { primaries, transfer } => {
                let primaries = match primaries {
                    9 => Some(REC_2020),
                    11 => Some(DCI_P3),
                    12 => Some(DISPLAY_P3),
                    _ => None,
                };
                let gamma = match transfer {
                    8 => Some(1.0),
                    4 => Some(2.2),
                    1 | 6 | 14 | 15 => Some(2.4),
                    17 => Some(2.6),
                    5 => Some(2.8),
                    _ => None,
                };
                (primaries, gamma)
            }
        };
        let curve = gamma.filter(|gamma| gamma.is_finite()).map_or(Curve::SRGB, Curve::power);
        let curves = [curve.clone(), curve.clone(), curve];
        Ok(Some(ColorSpace { curves, to_srgb: primaries.and_then(wide_gamut_to_srgb) }))
    }
}

impl ColorSpace {
    /// Returns None for a profile that is damaged, or has no curves.
    fn from_icc(bytes: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(bytes).ok()?;
        let curve = |curve: &Option<ToneReprCurve>| Curve::from_icc(curve.as_ref()?);
        match profile.color_space {
            DataColorSpace::Gray => {
                let grey = curve(&profile.gray_trc)?;
                Some(Self { curves: [grey.clone(), grey.clone(), grey], to_srgb: None })
            }
            DataColorSpace::Rgb => Some(Self {
                curves: [
                    curve(&profile.red_trc)?,
                    curve(&profile.green_trc)?,
                    curve(&profile.blue_trc)?,
                ],
                to_srgb: to_srgb_if_wide(profile.colorant_matrix().v),
            }),
            _ => None,
        }
    }

    fn is_linear(&self) -> bool {
        self.curves.iter().all(|curve| (curve.at(0.5) - 0.5).abs() < 0.05)
    }

    fn convert(&self, picture: &Picture) -> Result<Picture, TryReserveError> {
        let max_code: u16 = if picture.bytes().is_some() { 255 } else { 65535 };
        let tables = self.curves.each_ref().map(|curve| {
            Vec::from_iter(
                (0..=max_code).map(|code| curve.at(f64::from(code) / f64::from(max_code))),
            )
        });
        let matrix = self.to_srgb.unwrap_or(IDENTITY);
        let pixel = |at: usize| {
            let (x, y) = (at % picture.width, at / picture.width);
            let stored = picture.rgb(x, y, Transfer::Linear);
            let linear = [0, 1, 2]
                .map(|c| tables[c][(stored[c] / 255.0 * f32::from(max_code) + 0.5) as usize]);
            let [red, green, blue] = apply(&matrix, linear).map(|value| value as f32);
            [red, green, blue, picture.alpha(x, y)]
        };
        Picture::linear(
            picture.width,
            picture.height,
            (0..picture.width * picture.height).map(pixel),
        )
    }
}

impl Curve {
    const SRGB: Self =
        Self::Parametric([2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045, 0.0, 0.0]);

    fn power(gamma: f64) -> Self {
        Self::Parametric([gamma, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }

    fn from_icc(curve: &ToneReprCurve) -> Option<Self> {
        let parameters = match curve {
            ToneReprCurve::Lut(table) => {
                return Some(match table[..] {
                    [] => Self::power(1.0),
                    [gamma] => Self::power(f64::from(gamma) / 256.0),
                    _ => Self::Table(table.clone()),
                });
            }
            ToneReprCurve::Parametric(parameters) => {
                Vec::from_iter(parameters.iter().map(|&n| f64::from(n)))
            }
        };
        Some(match parameters[..] {
            [g] => Self::power(g),
            [g, a, b] => Self::Parametric([g, a, b, 0.0, -b / a, 0.0, 0.0]),
            [g, a, b, c] => Self::Parametric([g, a, b, 0.0, -b / a, c, c]),
            [g, a, b, c, d] => Self::Parametric([g, a, b, c, d, 0.0, 0.0]),
            _ => Self::Parametric(parameters.try_into().ok()?),
        })
    }

    fn at(&self, x: f64) -> f64 {
        match *self {
            Self::Parametric([g, a, b, _, d, e, _]) if x >= d => libm::pow(a * x + b, g) + e,
            Self::Parametric([_, _, _, c, _, _, f]) => c * x + f,
            Self::Table(ref table) => {
                let position = x * (table.len() - 1) as f64;
                let index = (position as usize).min(table.len() - 2);
                let [low, high] = [table[index], table[index + 1]].map(f64::from);
                (low + (high - low) * (position - index as f64)) / 65535.0
            }
        }
    }
}

/// The matrix from linear colour with these primaries to linear sRGB, if their gamut is wide.
pub fn wide_gamut_to_srgb(primaries: Primaries) -> Option<Matrix> {
    to_srgb_if_wide(to_xyz(primaries))
}

fn to_srgb_if_wide(to_xyz_d50: Matrix) -> Option<Matrix> {
    let matrix = multiply(&invert(&to_xyz(SRGB)), &to_xyz_d50);
    let volume = determinant(&matrix);
    (volume.is_finite() && volume >= MIN_WIDE_GAMUT).then_some(matrix)
}

/// From linear RGB to XYZ, with white moved to D50.
fn to_xyz(primaries: Primaries) -> Matrix {
    let [red, green, blue, white] = primaries.map(|[x, y]| [x, y, 1.0 - x - y]);
    let white = white.map(|part| part / white[1]);
    let columns = [0, 1, 2].map(|row| [red[row], green[row], blue[row]]);
    let unadapted = multiply(&columns, &diagonal(apply(&invert(&columns), white)));

    let from = apply(&BRADFORD, white);
    let to = apply(&BRADFORD, D50);
    let gains = diagonal([0, 1, 2].map(|cone| to[cone] / from[cone]));
    let adaptation = multiply(&invert(&BRADFORD), &multiply(&gains, &BRADFORD));
    multiply(&adaptation, &unadapted)
}

pub fn apply(matrix: &Matrix, [x, y, z]: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row[0] * x + row[1] * y + row[2] * z)
}

fn diagonal([x, y, z]: [f64; 3]) -> Matrix {
    [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]]
}

fn multiply(a: &Matrix, b: &Matrix) -> Matrix {
    a.map(|row| [0, 1, 2].map(|c| row[0] * b[0][c] + row[1] * b[1][c] + row[2] * b[2][c]))
}

fn cofactor(m: &Matrix, row: usize, column: usize) -> f64 {
    let [r1, r2, c1, c2] = [row + 1, row + 2, column + 1, column + 2].map(|index| index % 3);
    m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1]
}

fn determinant(matrix: &Matrix) -> f64 {
    (0..3).map(|column| matrix[0][column] * cofactor(matrix, 0, column)).sum()
}

fn invert(matrix: &Matrix) -> Matrix {
    let determinant = determinant(matrix);
    [0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(matrix, column, row) / determinant))
}
