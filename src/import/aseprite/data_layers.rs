//! Which layers hold data, and not colour. A name proposes, and the pixels decide: "Normal" may as
//! well be a button's state.

use super::{Document, Kind};
use crate::diagnostic::Diagnostic;
use crate::sprite::{AO, HEIGHT, NORMAL, Texel};

/// About how many painted pixels of a layer are looked at.
const SAMPLES: usize = 4096;

impl Document<'_> {
    /// Those of the `names` that a layer has, and whose paint looks like what the name says.
    pub fn data_layers<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Result<Vec<&'n str>, Diagnostic> {
        let mut found = Vec::new();
        for name in names.into_iter().filter(|name| self.has_layer(name)) {
            let is_data = match name {
                NORMAL => are_normals(&self.sample(|layer| self.is_within(layer, name))?),
                AO | HEIGHT => are_grey(&self.sample(|layer| self.is_within(layer, name))?),
                _ => true,
            };
            if is_data {
                found.push(name);
            }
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
            if self.layers[cel.layer].kind != Kind::Reference && is_chosen(cel.layer) {
                let mut pixels = self.patch(cel)?.pixels;
                pixels.retain(|pixel| pixel[3] > 0);
                sample.extend(pixels.iter().step_by(1 + pixels.len() / SAMPLES));
            }
        }
        Ok(sample)
    }
}

fn are_grey(pixels: &[Texel]) -> bool {
    let grey = pixels.iter().filter(|pixel| is_grey(pixel)).count();
    grey * 10 >= pixels.len() * 9
}

fn is_grey(&[r, g, b, _]: &Texel) -> bool {
    r.max(g).max(b) - r.min(g).min(b) <= 16
}

/// Normals are about 1 long, and on the whole face the viewer.
fn are_normals(pixels: &[Texel]) -> bool {
    if pixels.is_empty() {
        return true;
    }
    let mut count = 0;
    let mut normals = 0;
    let mut z_sum = 0.0;
    // A map may lie on black.
    for pixel in pixels.iter().filter(|pixel| pixel[..3] != [0; 3]) {
        let [x, y, z, _] = pixel.map(|code| f32::from(code) / 127.5 - 1.0);
        let length = (x * x + y * y + z * z).sqrt();
        count += 1;
        if (0.8..1.25).contains(&length) && z > -0.1 && !is_grey(pixel) {
            normals += 1;
            z_sum += z / length;
        }
    }
    normals * 10 >= count * 6 && z_sum > 0.5 * normals as f32
}
