//! An image's smaller levels. Each is filtered from the first, by the rules that made that one.

use assetc_runtime::material::{Material, NORMAL_X, NORMAL_Y};

use super::normal::Quantiser;
use super::reduce::store;
use super::{Texel, bleed, empty_material, normal, srgb};

/// An image's planes at a level, with their transparent texels filled to a depth of `rings`.
pub fn mipmap(
    planes: &[Texel],
    size: [u32; 2],
    level: u32,
    layout: Option<&Material>,
    rings: u32,
) -> Vec<Texel> {
    let (color, material) = planes.split_at((size[0] * size[1]) as usize);
    let [width, height] = size.map(|side| side.div_ceil(1 << level) as usize);
    let mut planes = if level == 0 { planes.to_vec() } else { Vec::new() };
    if level > 0 {
        // At an odd edge a texel covers less, just as extrusion would repeat what is there.
        let under = |texel: usize| {
            let along = |at: usize, side: u32| at << level..((at + 1) << level).min(side as usize);
            let columns = along(texel % width, size[0]);
            let rows = along(texel / width, size[1]);
            rows.flat_map(move |y| columns.clone().map(move |x| y * size[0] as usize + x))
        };
        planes
            .extend((0..width * height).map(|texel| mean_color(under(texel).map(|at| color[at]))));
        if let Some(layout) = layout.filter(|_| !material.is_empty()) {
            let mixer = Mixer::new(layout);
            let weighted = |texel| under(texel).map(|at| (material[at], u32::from(color[at][3])));
            planes.extend((0..width * height).map(|texel| mixer.mean(weighted(texel))));
        }
    }
    let (color, material) = planes.split_at_mut(width * height);
    bleed::bleed(width, rings, color, material);
    planes
}

fn mean_color(texels: impl Iterator<Item = Texel>) -> Texel {
    let mut sums = [0.0; 3];
    let mut weight = 0;
    let mut count = 0;
    for texel in texels {
        for channel in 0..3 {
            sums[channel] +=
                f64::from(srgb::DECODE_8[usize::from(texel[channel])]) * f64::from(texel[3]);
        }
        (weight, count) = (weight + u32::from(texel[3]), count + 1);
    }
    let [r, g, b] = sums.map(|sum| srgb::ENCODER.encode((sum / f64::from(weight.max(1))) as f32));
    [r, g, b, ((2 * weight + count) / (2 * count)) as u8]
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

    fn mean(&self, texels: impl Iterator<Item = (Texel, u32)> + Clone) -> Texel {
        let visible = texels.filter(|(_, weight)| *weight > 0);
        let total: u32 = visible.clone().map(|(_, weight)| weight).sum();
        let mut mean = empty_material(self.layout);
        let Some((first, _)) = visible.clone().next() else { return mean };
        if visible.clone().all(|(texel, _)| texel == first) {
            return first;
        }
        let normal = self.quantiser.as_ref().map(|quantiser| {
            let add = |sum: [f32; 3], (texel, weight): (Texel, u32)| {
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
                    let sum: u32 = visible
                        .clone()
                        .map(|(texel, weight)| u32::from(field.code(texel)) * weight)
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
