//! Which layers hold data, and not colour. The name alone does not tell, so the pixels are
//! checked too: "Normal" may as well be a button's state.

use assetc_image::sprite::{AO, HEIGHT, NORMAL, Texel};
use assetc_runtime::diagnostic::Diagnostic;

use super::{Cel, Document, LayerKind};

/// About how many painted pixels of a layer are looked at.
const SAMPLES: usize = 4096;
/// How many frames are drawn to see where a layer lies.
const MAX_FRAMES: usize = 4;
/// The most by which the channels of a grey differ. Artists tint their shadows.
const MAX_TINT: u8 = 48;

impl Document<'_> {
    /// Those of the `names` that a layer has, and whose paint looks like what the name says.
    pub fn data_layers<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Result<Vec<&'n str>, Diagnostic> {
        let mut found = Vec::new();
        for name in names.into_iter().filter(|name| self.has_layer(name)) {
            let sample = || self.sample(|layer| self.is_within(layer, name));
            let is_data = match name {
                NORMAL => are_normals(&sample()?),
                AO | HEIGHT => are_grey(&sample()?),
                _ => true,
            };
            if is_data {
                found.push(name);
            }
        }
        // Many a blue is also a normal.
        if found.contains(&NORMAL) && self.normal_is_a_shape_of_its_own(&found)? {
            found.retain(|name| *name != NORMAL);
        }
        // If nothing else shows, these layers are the picture.
        if !found.is_empty()
            && self.sample(|layer| self.is_shown_without(layer, &found))?.is_empty()
        {
            found.clear();
        }
        Ok(found)
    }

    /// Some of the painted pixels of the chosen layers, from the first frames that have any.
    fn sample(&self, is_chosen: impl Fn(usize) -> bool) -> Result<Vec<Texel>, Diagnostic> {
        let mut sample = Vec::new();
        for cel in self.frames.iter().flat_map(|frame| &frame.cels) {
            if sample.len() >= SAMPLES {
                break;
            }
            if self.layers[cel.layer].kind != LayerKind::Reference && is_chosen(cel.layer) {
                let mut pixels = self.patch(cel)?.pixels;
                pixels.retain(|pixel| pixel[3] > 0);
                sample.extend(pixels.iter().step_by(1 + pixels.len() / SAMPLES));
            }
        }
        Ok(sample)
    }

    /// Whether the layer named `normal` is shown, and lies mostly beside the art. A normal map lies on it.
    fn normal_is_a_shape_of_its_own(&self, data_layers: &[&str]) -> Result<bool, Diagnostic> {
        let is_shown = |cel: &Cel<'_>| {
            self.is_within(cel.layer, NORMAL) && self.is_shown_without(cel.layer, &[])
        };
        let frames =
            (0..self.frames.len()).filter(|&frame| self.frames[frame].cels.iter().any(is_shown));
        let others = Vec::from_iter(data_layers.iter().copied().filter(|name| *name != NORMAL));
        let mut on_art = 0;
        let mut beside_art = 0;
        for frame in frames.take(MAX_FRAMES) {
            let pictures = [
                self.draw_named(frame, NORMAL)?,
                self.draw_others(frame, data_layers)?,
                self.draw_others(frame, &others)?,
            ];
            let [layer, art, both] =
                pictures.each_ref().map(|picture| picture.bytes().unwrap_or_default());
            // Nobody draws art and then hides all of it under more art.
            let hides_art = both == layer && art.iter().any(|pixel| pixel[3] > 0);
            for (pixel, art) in layer.iter().zip(art) {
                if pixel[3] == 0 || is_background(pixel) || is_flat(pixel) {
                    continue;
                } else if art[3] > 0 || hides_art {
                    on_art += 1;
                } else {
                    beside_art += 1;
                }
            }
        }
        Ok(beside_art > on_art)
    }
}

fn are_grey(pixels: &[Texel]) -> bool {
    let grey = pixels.iter().filter(|pixel| tint(pixel) <= MAX_TINT).count();
    grey * 10 >= pixels.len() * 9
}

fn tint(&[r, g, b, _]: &Texel) -> u8 {
    r.max(g).max(b) - r.min(g).min(b)
}

/// A normal map may lie on black, or on the grey that stands for no direction.
fn is_background(pixel: &Texel) -> bool {
    pixel[..3] == [0; 3] || pixel[..3].iter().all(|code| code.abs_diff(128) <= 2)
}

fn is_flat(&[r, g, b, _]: &Texel) -> bool {
    r.abs_diff(128) <= 2 && g.abs_diff(128) <= 2 && b >= 250
}

/// Normals are about 1 long, and on the whole face the viewer.
fn are_normals(pixels: &[Texel]) -> bool {
    if pixels.is_empty() {
        return true;
    }
    let mut count = 0;
    let mut normals = 0;
    let mut z_sum = 0.0;
    for pixel in pixels.iter().filter(|pixel| !is_background(pixel)) {
        let [x, y, z, _] = pixel.map(|code| f32::from(code) / 127.5 - 1.0);
        let length = (x * x + y * y + z * z).sqrt();
        // By hand, people often leave blue full and move only red and green.
        let max_length = if z > 0.95 { 1.5 } else { 1.25 };
        count += 1;
        if (0.8..max_length).contains(&length) && z > -0.1 && tint(pixel) > 16 {
            normals += 1;
            z_sum += z / length;
        }
    }
    normals * 10 >= count * 6 && z_sum > 0.5 * normals as f32
}
