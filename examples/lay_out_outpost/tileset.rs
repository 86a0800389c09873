//! The ground's tileset, painted from noise that repeats with each tile so that any two fit together.
//!
//! The first row is sand. In each other, a tile's column has a bit for each corner that it covers.

use std::f64::consts::TAU;
use std::fmt::{Error, Write};

use fastrand::Rng;
use image::{Rgba, RgbaImage};

use super::{Point, distance};

pub const SIDE: u32 = 48;
pub const SAND: u32 = 0;
pub const PAVING: u32 = 1;
pub const ROAD: u32 = 2;
/// Each frame of its animation has a row.
pub const WATER: u32 = 3;
const WATER_FRAMES: u32 = 4;
const COLUMNS: u32 = 16;
const ROWS: u32 = WATER + WATER_FRAMES;

type Color = [f64; 3];
/// Gives the surface at an offset from a pixel.
type Near<'a> = &'a dyn Fn(f64, f64) -> Surface;

#[derive(Default)]
struct Surface {
    color: Color,
    alpha: f64,
    /// In pixels.
    height: f64,
    shininess: f64,
    reflectivity: f64,
}

pub fn id(row: u32, column: u32) -> u32 {
    row * COLUMNS + column
}

pub fn write() -> Result<String, Error> {
    let [count, width, height] = [ROWS * COLUMNS, COLUMNS * SIDE, ROWS * SIDE];
    let mut xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="terrain" tilewidth="{SIDE}" tileheight="{SIDE}" tilecount="{count}" columns="{COLUMNS}">
 <image source="terrain.png" width="{width}" height="{height}"/>
"#
    );
    for corners in 1..COLUMNS {
        writeln!(xml, r#" <tile id="{}" type="water">"#, id(WATER, corners))?;
        if corners == COLUMNS - 1 {
            writeln!(
                xml,
                r#"  <objectgroup><object id="1" x="0" y="0" width="{SIDE}" height="{SIDE}"/></objectgroup>"#
            )?;
        }
        writeln!(xml, "  <animation>")?;
        for row in WATER..ROWS {
            writeln!(xml, r#"   <frame tileid="{}" duration="240"/>"#, id(row, corners))?;
        }
        writeln!(xml, "  </animation>\n </tile>")?;
    }
    Ok(xml + "</tileset>\n")
}

/// Each layer's picture, with the suffix of its file.
pub fn paint() -> [(&'static str, RgbaImage); 4] {
    let picture = |values: &dyn Fn(Near<'_>) -> [f64; 4]| {
        RgbaImage::from_fn(COLUMNS * SIDE, ROWS * SIDE, |x, y| {
            let at = [x, y].map(|pixel| f64::from(pixel % SIDE) + 0.5);
            let near = |dx, dy| surface(y / SIDE, x / SIDE, [at[0] + dx, at[1] + dy]);
            let values = if near(0.0, 0.0).alpha > 0.0 { values(&near) } else { [0.0; 4] };
            Rgba(values.map(|value| (value * 255.0).round() as u8))
        })
    };
    let color = picture(&|near| {
        let Surface { color: [red, green, blue], alpha, .. } = near(0.0, 0.0);
        [red, green, blue, alpha]
    });
    let normal = picture(&|near| {
        let right = near(-0.5, 0.0).height - near(0.5, 0.0).height;
        let up = near(0.0, 0.5).height - near(0.0, -0.5).height;
        let length = (right * right + up * up + 1.0).sqrt();
        let [x, y, z] = [right, up, 1.0].map(|part| part / length * 0.5 + 0.5);
        [x, y, z, 1.0]
    });
    let grey = |value: f64| [value, value, value, 1.0];
    [
        ("", color),
        ("_normal", normal),
        ("_shininess", picture(&|near| grey(near(0.0, 0.0).shininess))),
        ("_reflectivity", picture(&|near| grey(near(0.0, 0.0).reflectivity))),
    ]
}

fn surface(row: u32, column: u32, at: Point) -> Surface {
    match row {
        SAND => sand(column.into(), at),
        PAVING => paving(depth_inside(column, at), at),
        ROAD => road(depth_inside(column, at) + 2.5 * noise(at, 6, 20), at),
        _ => water(depth_inside(column, at) + 2.0 * noise(at, 3, 30), row - WATER, at),
    }
}

fn sand(variant: u64, at: Point) -> Surface {
    // Variants differ only away from their edges.
    let inside: f64 = at.iter().map(|at| libm::sin(at / f64::from(SIDE) * TAU / 2.0)).product();
    let dunes = 0.25 * noise(at, 4, 1) + inside * noise(at, 3, 100 + variant);
    let grain = noise(at, 24, 2 + variant);
    let mut surface = Surface {
        color: [0.66, 0.52, 0.37].map(|part| part * (1.0 + 0.025 * dunes + 0.025 * grain)),
        alpha: 1.0,
        height: 0.8 * dunes + 0.1 * grain,
        shininess: 0.05,
        ..Surface::default()
    };
    let mut rng = Rng::with_seed(variant);
    for _ in 0..variant / 4 * 2 {
        let centre = [0; 2].map(|_| 8.0 + 32.0 * rng.f64());
        let radius = 1.5 + 3.0 * rng.f64() * rng.f64();
        let shade = 0.75 + 0.3 * rng.f64();
        let from_centre = distance([at[0], centre[1] + 1.3 * (at[1] - centre[1])], centre);
        let stone = [0.53, 0.46, 0.40].map(|part| part * shade);
        surface.color = mix(surface.color, stone, ramp(from_centre, radius + 0.5, radius - 0.5));
        surface.height += 0.7 * (radius * radius - from_centre * from_centre).max(0.0).sqrt();
    }
    surface
}

fn paving(depth: f64, at: Point) -> Surface {
    let side = f64::from(SIDE);
    let to_joint = at.iter().map(|at| at.min(side - at).abs()).fold(depth.max(0.0), f64::min);
    let slab = ramp(to_joint, 0.0, 1.6);
    let wear = 0.015 * noise(at, 4, 10) + 0.02 * noise(at, 24, 11);
    Surface {
        color: [0.53, 0.49, 0.44].map(|part| part * (0.86 + 0.14 * slab + wear)),
        alpha: ramp(depth, -0.5, 0.5),
        height: 0.5 * slab + 2.0 * wear,
        shininess: 0.15,
        ..Surface::default()
    }
}

fn road(depth: f64, at: Point) -> Surface {
    let gravel = noise(at, 24, 21) + 0.6 * noise(at, 12, 22);
    Surface {
        color: mix([0.47, 0.38, 0.30], [0.31, 0.28, 0.26], ramp(depth, 0.0, 12.0))
            .map(|part| part * (1.0 + 0.06 * gravel)),
        alpha: ramp(depth + 2.0 * gravel, -4.0, 3.0),
        height: 0.2 * gravel - 1.2 * ramp(depth, -4.0, 6.0),
        shininess: 0.2,
        ..Surface::default()
    }
}

fn water(depth: f64, frame: u32, at: Point) -> Surface {
    let phase = TAU * f64::from(frame) / f64::from(WATER_FRAMES);
    let [x, y] = at.map(|at| TAU * at / f64::from(SIDE));
    let bend = 1.6 * noise(at, 3, 31);
    let waves =
        libm::sin(x + 3.0 * y + bend + phase) + 0.6 * libm::sin(2.0 * (y - x) - bend - phase);
    let wet = ramp(depth, -0.5, 1.5);
    let foam = ramp((depth - 2.0 - 0.8 * libm::sin(phase)).abs(), 1.6, 0.2);
    let deep = mix([0.30, 0.55, 0.54], [0.11, 0.36, 0.48], ramp(depth, 2.0, 19.0));
    Surface {
        color: mix([0.43, 0.33, 0.24], mix(deep, [0.80, 0.87, 0.85], 0.55 * foam), wet),
        alpha: ramp(depth, -11.0, -1.0),
        height: 0.22 * waves * wet - 2.0 * ramp(depth, -10.0, 0.0),
        shininess: 0.2 + 0.7 * wet,
        reflectivity: 0.45 * wet,
    }
}

/// About how many pixels a point is inside the part of a tile that covers some corners.
fn depth_inside(corners: u32, at: Point) -> f64 {
    let covered = |corner: u32| f64::from(corners >> corner & 1);
    let [x, y] = at.map(|at| at / f64::from(SIDE));
    (lerp(lerp(covered(0), covered(1), x), lerp(covered(2), covered(3), x), y) - 0.5)
        * f64::from(SIDE)
}

/// Smooth noise from -1 to 1, with this many bumps across a tile.
fn noise(at: Point, bumps: i64, seed: u64) -> f64 {
    let [x, y] = at.map(|at| at / f64::from(SIDE) * bumps as f64);
    let corner = |dx: i64, dy: i64| {
        let [column, row] =
            [x.floor() as i64 + dx, y.floor() as i64 + dy].map(|at| at.rem_euclid(bumps) as u64);
        // Seeds that are close give numbers that are alike, unless they are scrambled.
        Rng::with_seed((seed << 16 | row << 8 | column).wrapping_mul(0x9E37_79B9_7F4A_7C15)).f64()
            * 2.0
            - 1.0
    };
    let [across, down] = [x, y].map(|at| ramp(at - at.floor(), 0.0, 1.0));
    lerp(lerp(corner(0, 0), corner(1, 0), across), lerp(corner(0, 1), corner(1, 1), across), down)
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn ramp(value: f64, from: f64, to: f64) -> f64 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

fn lerp(a: f64, b: f64, part: f64) -> f64 {
    a + (b - a) * part
}

fn mix(a: Color, b: Color, part: f64) -> Color {
    [0, 1, 2].map(|channel| lerp(a[channel], b[channel], part))
}
