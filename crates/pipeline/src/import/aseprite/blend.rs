//! Aseprite's blend modes, which work on sRGB codes. Most are those of the W3C's compositing standard.

use assetc_image::sprite::Texel;

type Rgb = [f32; 3];

/// The product of two fractions of 255.
pub fn mul_u8(a: u8, b: u8) -> u8 {
    ((u32::from(a) * u32::from(b) + 127) / 255) as u8
}

pub fn blend(mode: u16, under: Texel, over: Texel, opacity: u8) -> Texel {
    let alpha = mul_u8(over[3], opacity);
    let plain = normal_blend(under, over, alpha);
    if mode == 0 || under[3] == 0 {
        return plain;
    }
    let unit = |texel: Texel| texel.map(|code| f32::from(code) / 255.0);
    let [r, g, b, backing] = unit(under);
    let [over_r, over_g, over_b, _] = unit(over);
    let [r, g, b] =
        mix(mode, [r, g, b], [over_r, over_g, over_b]).map(|value| (value * 255.0 + 0.5) as u8);
    let mixed = normal_blend(under, [r, g, b, 0], alpha);
    // A mode has its full effect only over what is opaque.
    let effect = 1.0 - (1.0 - backing) * (1.0 - backing * f32::from(alpha) / 255.0);
    std::array::from_fn(|c| {
        (f32::from(plain[c]) * (1.0 - effect) + f32::from(mixed[c]) * effect + 0.5) as u8
    })
}

fn normal_blend(under: Texel, over: Texel, alpha: u8) -> Texel {
    let total = alpha + (under[3] - mul_u8(under[3], alpha));
    let channel = |c: usize| {
        let (from, to) = (i32::from(under[c]), i32::from(over[c]));
        (from + (to - from) * i32::from(alpha) / i32::from(total.max(1))) as u8
    };
    [channel(0), channel(1), channel(2), total]
}

/// `mode` is Aseprite's number for a blend mode. These four are hue, saturation, colour and luminosity.
fn mix(mode: u16, under: Rgb, over: Rgb) -> Rgb {
    match mode {
        12 => with_luma(with_saturation(over, saturation(under)), luma(under)),
        13 => with_luma(with_saturation(under, saturation(over)), luma(under)),
        14 => with_luma(over, luma(under)),
        15 => with_luma(under, luma(over)),
        _ => std::array::from_fn(|c| mix_channel(mode, under[c], over[c])),
    }
}

fn mix_channel(mode: u16, under: f32, over: f32) -> f32 {
    let ratio = |top: f32, bottom: f32| if top == 0.0 { 0.0 } else { (top / bottom).min(1.0) };
    match mode {
        1 => under * over,
        2 => under + over - under * over,
        3 => mix_channel(8, over, under),
        4 => under.min(over),
        5 => under.max(over),
        6 => ratio(under, 1.0 - over),
        7 => 1.0 - ratio(1.0 - under, over),
        8 if over < 0.5 => 2.0 * under * over,
        8 => mix_channel(2, under, 2.0 * over - 1.0),
        9 if over <= 0.5 => under - (1.0 - 2.0 * over) * under * (1.0 - under),
        9 => {
            let lifted = if under <= 0.25 {
                ((16.0 * under - 12.0) * under + 4.0) * under
            } else {
                under.sqrt()
            };
            under + (2.0 * over - 1.0) * (lifted - under)
        }
        10 => (under - over).abs(),
        11 => under + over - 2.0 * under * over,
        16 => under + over,
        17 => under - over,
        18 => ratio(under, over),
        _ => over,
    }
}

fn luma([r, g, b]: Rgb) -> f32 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn extremes([r, g, b]: Rgb) -> (f32, f32) {
    (r.min(g).min(b), r.max(g).max(b))
}

fn saturation(color: Rgb) -> f32 {
    extremes(color).1 - extremes(color).0
}

fn with_saturation(color: Rgb, wanted: f32) -> Rgb {
    let (min, max) = extremes(color);
    color.map(|value| if max > min { (value - min) * wanted / (max - min) } else { 0.0 })
}

fn with_luma(color: Rgb, wanted: f32) -> Rgb {
    let moved = color.map(|value| value + wanted - luma(color));
    let squeeze = match extremes(moved) {
        (min, _) if min < 0.0 => wanted / (wanted - min),
        (_, max) if max > 1.0 => (1.0 - wanted) / (max - wanted),
        _ => 1.0,
    };
    moved.map(|value| wanted + (value - wanted) * squeeze)
}
