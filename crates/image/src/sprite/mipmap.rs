//! An image's smaller levels. Each is filtered from the first, by the rules that made that one.

use assetc_runtime::material::{Material, NORMAL_X, NORMAL_Y};

use super::normal::Quantiser;
use super::reduce::store;
use super::{Texel, empty_material, normal, srgb};

/// The texels that one texel of a smaller level covers along an axis, each with its weight.
type Span = Vec<(usize, u32)>;

/// An image's planes at a level of its page, where it starts at a whole texel of that level.
pub fn mipmap(
    planes: &[Texel],
    size: [u32; 2],
    level: u32,
    layout: Option<&Material>,
) -> Vec<Texel> {
    if level == 0 {
        return planes.to_vec();
    }
    // At an odd edge a texel covers less, just as extrusion would repeat what is there.
    let spans = size.map(|side| {
        let span = |at: u32| at << level..((at + 1) << level).min(side);
        let weighted = |at| span(at).map(|texel| (texel as usize, 1)).collect();
        (0..side.div_ceil(1 << level)).map(weighted).collect()
    });
    average(planes, size, &spans, layout)
}

/// A whole texture's planes at a smaller size. Every texel counts alike, so nothing shifts or is cut off.
pub fn shrink(
    planes: &[Texel],
    size: [u32; 2],
    to: [u32; 2],
    layout: Option<&Material>,
) -> Vec<Texel> {
    let spans = [0, 1].map(|axis| {
        // Positions are in units of which an old texel has `new`, and a new texel `old`.
        let old = size[axis];
        let new = to[axis];
        let span = |at: u32| {
            let start = at * old;
            let end = start + old;
            let weighted =
                |texel: u32| (texel as usize, end.min((texel + 1) * new) - start.max(texel * new));
            (start / new..end.div_ceil(new)).map(weighted).collect()
        };
        (0..new).map(span).collect()
    });
    average(planes, size, &spans, layout)
}

fn average(
    planes: &[Texel],
    size: [u32; 2],
    [columns, rows]: &[Vec<Span>; 2],
    layout: Option<&Material>,
) -> Vec<Texel> {
    let (color, material) = planes.split_at((size[0] * size[1]) as usize);
    let under = |texel: usize| {
        let across = &columns[texel % columns.len()];
        rows[texel / columns.len()].iter().flat_map(move |&(y, height)| {
            let place = move |&(x, width): &(usize, u32)| {
                (y * size[0] as usize + x, u64::from(width) * u64::from(height))
            };
            across.iter().map(place)
        })
    };
    let count = columns.len() * rows.len();
    let colors = |texel| under(texel).map(|(at, area)| (color[at], area));
    let mut planes = Vec::from_iter((0..count).map(|texel| mean_color(colors(texel))));
    if let Some(layout) = layout.filter(|_| !material.is_empty()) {
        let mixer = Mixer::new(layout);
        let weighted =
            |texel| under(texel).map(|(at, area)| (material[at], area * u64::from(color[at][3])));
        planes.extend((0..count).map(|texel| mixer.mean(weighted(texel))));
    }
    planes
}

fn mean_color(texels: impl Iterator<Item = (Texel, u64)>) -> Texel {
    let mut sums = [0.0; 3];
    let mut coverage = 0;
    let mut total_area = 0;
    for (texel, area) in texels {
        let weight = area * u64::from(texel[3]);
        for channel in 0..3 {
            sums[channel] += f64::from(srgb::DECODE_8[usize::from(texel[channel])]) * weight as f64;
        }
        coverage += weight;
        total_area += area;
    }
    let [r, g, b] = sums.map(|sum| srgb::ENCODER.encode((sum / coverage.max(1) as f64) as f32));
    [r, g, b, ((2 * coverage + total_area) / (2 * total_area)) as u8]
}

/// Unpacks material texels, averages each field, and packs them again.
struct Mixer<'a> {
    layout: &'a Material,
    quantiser: Option<Quantiser>,
}

impl<'a> Mixer<'a> {
    fn new(layout: &'a Material) -> Self {
        let normal = layout.field(NORMAL_X).zip(layout.field(NORMAL_Y));
        Self {
            layout,
            quantiser: normal.map(|(x, y)| Quantiser::new([x.max_code(), y.max_code()])),
        }
    }

    fn mean(&self, texels: impl Iterator<Item = (Texel, u64)> + Clone) -> Texel {
        let visible = texels.filter(|(_, weight)| *weight > 0);
        let total: u64 = visible.clone().map(|(_, weight)| weight).sum();
        let mut mean = empty_material(self.layout);
        let Some((first, _)) = visible.clone().next() else { return mean };
        if visible.clone().all(|(texel, _)| texel == first) {
            return first;
        }
        let normal = self.quantiser.as_ref().map(|quantiser| {
            let add = |sum: [f32; 3], (texel, weight): (Texel, u64)| {
                let normal = self.layout.normal(texel);
                std::array::from_fn(|axis| {
                    sum[axis] + normal[axis] * (weight as f32 / total as f32)
                })
            };
            quantiser.codes(normal::normalise(visible.clone().fold([0.0; 3], add)))
        });
        for field in self.layout.fields() {
            let code = match (normal, &*field.name) {
                (Some([x, _]), NORMAL_X) => x,
                (Some([_, y]), NORMAL_Y) => y,
                _ => {
                    let sum: u64 = visible
                        .clone()
                        .map(|(texel, weight)| u64::from(field.code(texel)) * weight)
                        .sum();
                    ((2 * sum + total) / (2 * total)) as u8
                }
            };
            mean[field.channel as usize] &= !(field.max_code() << field.shift);
            store(&mut mean, field, code);
        }
        mean
    }
}
