//! The ways of storing the two colours that a partition's texels lie between.

use wide::f32x4;

use super::block::NO_ALPHA;
use super::lines::Line;
use super::ranges::Range;
use crate::texture::lanes::sum;

// The format's numbers for its endpoint modes.
pub const GREY: u8 = 0;
pub const GREY_ALPHA: u8 = 4;
/// The first colour is the second, darkened.
pub const RGB_SCALE: u8 = 6;
pub const RGB: u8 = 8;
/// The second colour is a small step from the first, which gains a bit of precision.
pub const RGB_OFFSET: u8 = 9;
pub const RGB_SCALE_ALPHA: u8 = 10;
pub const RGBA: u8 = 12;
pub const RGBA_OFFSET: u8 = 13;

pub fn value_count(mode: u8) -> usize {
    2 * usize::from(mode / 4 + 1)
}

#[derive(Clone, Copy, Default)]
pub struct Endpoints {
    pub mode: u8,
    pub values: [u8; 8],
}

impl Endpoints {
    pub fn values(&self) -> &[u8] {
        &self.values[..value_count(self.mode)]
    }

    pub fn decode(&self) -> [f32x4; 2] {
        let v = self.values.map(i32::from);
        let darken = |code: i32| (code * v[3]) >> 8;
        let (first, second) = match self.mode {
            GREY => ([v[0], v[0], v[0], 255], [v[1], v[1], v[1], 255]),
            GREY_ALPHA => ([v[0], v[0], v[0], v[2]], [v[1], v[1], v[1], v[3]]),
            RGB_SCALE => ([darken(v[0]), darken(v[1]), darken(v[2]), 255], [v[0], v[1], v[2], 255]),
            RGB_SCALE_ALPHA => {
                ([darken(v[0]), darken(v[1]), darken(v[2]), v[4]], [v[0], v[1], v[2], v[5]])
            }
            _ => self.decode_pairs(),
        };
        let vector =
            |[r, g, b, a]: [i32; 4]| f32x4::from_array([r as f32, g as f32, b as f32, a as f32]);
        [vector(first), vector(second)]
    }

    /// The modes that have a pair of values for each channel.
    fn decode_pairs(&self) -> ([i32; 4], [i32; 4]) {
        let mut first = [255; 4];
        let mut second = [255; 4];
        for (channel, &[a, b]) in self.values().as_chunks().0.iter().enumerate() {
            if matches!(self.mode, RGB_OFFSET | RGBA_OFFSET) {
                first[channel] = i32::from(a >> 1 | b & 0x80);
                second[channel] = first[channel] + i32::from((b << 1) as i8 >> 2);
            } else {
                first[channel] = i32::from(a);
                second[channel] = i32::from(b);
            }
        }
        // The brighter colour first asks for "blue contraction", which is more precise near grey.
        if first[0] + first[1] + first[2] > second[0] + second[1] + second[2] {
            let contract = |[r, g, b, a]: [i32; 4]| [(r + b) >> 1, (g + b) >> 1, b, a];
            (first, second) = (contract(second), contract(first));
        }
        let clamp = |[r, g, b, a]: [i32; 4]| {
            [r.clamp(0, 255), g.clamp(0, 255), b.clamp(0, 255), a.clamp(0, 255)]
        };
        (clamp(first), clamp(second))
    }
}

/// Endpoints, and the error that they add to their line's.
pub type Priced = (Endpoints, f32);

/// The nearest that a mode comes to a line, before it is quantised.
pub fn ideal_ends(line: &Line, mode: u8) -> [f32x4; 2] {
    let mut ends = match mode {
        GREY | GREY_ALPHA => line.ends.map(|end| {
            let [r, g, b, alpha] = end.to_array();
            let grey = (r + g + b) / 3.0;
            f32x4::from_array([grey, grey, grey, alpha])
        }),
        RGB_SCALE | RGB_SCALE_ALPHA => scaled_ends(line, best_scale(line)),
        _ => line.ends,
    };
    if matches!(mode, GREY | RGB_SCALE | RGB) {
        for end in &mut ends {
            end.as_mut_array()[3] = 255.0;
        }
    }
    ends
}

fn best_scale(line: &Line) -> f32 {
    let [low, high] = line.ends;
    let middle = (low + high) * NO_ALPHA;
    (sum(low * middle) / sum(high * middle).max(1e-3)).clamp(0.0, 255.0 / 256.0)
}

/// The least costly ends of which the first is `scale` times the second, but for alpha.
fn scaled_ends(line: &Line, scale: f32) -> [f32x4; 2] {
    let of_low = line.stiffness[0] * scale + line.coupling;
    let of_high = line.coupling * scale + line.stiffness[1] + 1e-4;
    let mut high = (of_low * line.ends[0] + of_high * line.ends[1]) / (of_low * scale + of_high);
    let mut low = high * scale;
    low.as_mut_array()[3] = line.ends[0].as_array()[3];
    high.as_mut_array()[3] = line.ends[1].as_array()[3];
    [low, high]
}

pub fn quantize(line: &Line, mode: u8, range: &Range) -> Priced {
    let wanted = match mode {
        GREY | GREY_ALPHA => {
            let [low, high] = ideal_ends(line, mode).map(f32x4::to_array);
            [low[0], high[0], low[3], high[3], 0.0, 0.0]
        }
        RGB_SCALE | RGB_SCALE_ALPHA => {
            let scale = f32::from(range.nearest(best_scale(line) * 256.0 + 0.5));
            let [low, high] = scaled_ends(line, scale / 256.0).map(f32x4::to_array);
            [high[0], high[1], high[2], scale, low[3], high[3]]
        }
        _ => return quantize_pairs(line, mode, range),
    };
    let mut endpoints = Endpoints { mode, values: [0; 8] };
    for (at, &value) in wanted[..value_count(mode)].iter().enumerate() {
        endpoints.values[at] = range.nearest(value);
    }
    (endpoints, line.cost(endpoints.decode()))
}

/// The same line as a colour and an offset, if its mode has that form and it is short enough.
pub fn quantize_as_offset(line: &Line, mode: u8, range: &Range) -> Option<Priced> {
    let is_short = (line.ends[1] - line.ends[0]).abs().simd_lt(f32x4::splat(36.0)).all();
    if !is_short || !matches!(mode, RGB | RGBA) || range.levels == 256 {
        return None;
    }
    Some(quantize_pairs(line, mode + 1, range))
}

/// Tries with and without blue contraction.
fn quantize_pairs(line: &Line, mode: u8, range: &Range) -> Priced {
    let [low, high] = line.ends.map(f32x4::to_array);
    let plain = store_pairs(line, mode, range, [low, high], false);
    let expand = |[r, g, b, a]: [f32; 4]| [2.0 * r - b + 0.5, 2.0 * g - b + 0.5, b, a];
    let fits = |[r, g, ..]: [f32; 4]| r.min(g) > -8.0 && r.max(g) < 263.0;
    if range.levels < 256 && fits(expand(low)) && fits(expand(high)) {
        let contracted = store_pairs(line, mode, range, [expand(high), expand(low)], true);
        if contracted.1 < plain.1 {
            return contracted;
        }
    }
    plain
}

fn store_pairs(
    line: &Line,
    mode: u8,
    range: &Range,
    [first, second]: [[f32; 4]; 2],
    is_contracted: bool,
) -> Priced {
    let is_direct = matches!(mode, RGB | RGBA);
    // The second end makes up for some of the first one's rounding.
    let stiffness = line.stiffness[usize::from(!is_contracted)];
    let pull = (line.coupling / (stiffness + 1e-3)).fast_min(f32x4::ONE).to_array();
    let mut pairs = [[0; 2]; 4];
    for channel in 0..value_count(mode) / 2 {
        let second =
            |stored: u8| second[channel] + (first[channel] - f32::from(stored)) * pull[channel];
        pairs[channel] = if is_direct {
            let stored = range.nearest(first[channel]);
            [stored, range.nearest(second(stored))]
        } else {
            let base = (first[channel] + 0.5) as u8;
            let stored = range.nearest(f32::from(base << 1) + 0.5);
            let base = stored >> 1 | base & 0x80;
            [stored, store_offset(base, second(base) - f32::from(base), range)]
        };
    }
    // Rounding can change which colour is the brighter, and so ask for the other meaning.
    let brightness = |end: usize| pairs[..3].iter().map(|pair| u32::from(pair[end])).sum::<u32>();
    if is_direct && (brightness(0) > brightness(1)) != is_contracted {
        let endpoints = Endpoints { mode, values: bytemuck::cast(pairs.map(|[a, b]| [b, a])) };
        let [high, low] = endpoints.decode();
        return (endpoints, line.cost([low, high]));
    }
    let endpoints = Endpoints { mode, values: bytemuck::cast(pairs) };
    (endpoints, line.cost(endpoints.decode()))
}

/// The base's top bit and the offset's sign are in this value's top bits, which must survive.
fn store_offset(base: u8, offset: f32, range: &Range) -> u8 {
    let offset = (offset + 32.5).clamp(0.0, 63.0) as i8 - 32;
    let mut wanted = base & 0x80 | (offset as u8 & 0x3F) << 1;
    loop {
        let stored = range.nearest(f32::from(wanted) + 0.5);
        if stored >> 6 == wanted >> 6 {
            return stored;
        }
        wanted = if stored > wanted { wanted - 1 } else { wanted + 1 };
    }
}
