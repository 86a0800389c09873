//! The passes of one render become a sprite's layers, as 16-bit PNGs with straight alpha.

use std::collections::BTreeMap;

use assetc_image::sprite::{AO, COLOR, NORMAL};
use assetc_runtime::diagnostic::Diagnostic;
use exr::prelude::FlatSamples;

/// The grey of geometry that has no material, as Blender shows it.
const DEFAULT_ALBEDO: f32 = 0.8;

/// PNG files by layer. Their bytes depend on their pixels alone.
pub type RenderedLayers = BTreeMap<String, Vec<u8>>;

/// `axes` are the camera's, in the world. `fields` are in the order that the script was given.
pub fn layers(
    file: &[u8],
    axes: [[f32; 3]; 3],
    fields: &[String],
) -> Result<RenderedLayers, Diagnostic> {
    let passes = Passes::read(file)?;
    let [alpha] = passes.get(&["Combined"], ["A"])?;
    let emission = passes.get(&["Emit", "Emission"], ["R", "G", "B"])?;
    let [occlusion] = passes.get(&["AO", "Ambient Occlusion"], ["R"])?;
    let [weight] = passes.get(&["assetc_weight"], ["X"])?;
    let normal = passes.get(&["assetc_normal"], ["R", "G", "B"])?;
    // Every material has been made emissive. Geometry without one is diffuse, and writes no AOV.
    let [diffuse] = passes.get(&["DiffCol", "Diffuse Color"], ["R"])?;
    let geometry_normal = passes.get(&["Normal"], ["X", "Y", "Z"])?;

    let no_material =
        |at: usize| if diffuse[at] > 0.0 { (alpha[at] - weight[at]).max(0.0) } else { 0.0 };
    let total = |at: usize| weight[at] + no_material(at);
    let color = |at: usize| {
        emission.map(|emission| srgb((emission[at] + no_material(at) * DEFAULT_ALBEDO) / alpha[at]))
    };
    let in_camera = |at: usize| {
        let share = no_material(at) / alpha[at];
        let [x, y, z] =
            [0, 1, 2].map(|n| (normal[n][at] + share * geometry_normal[n][at]) / total(at));
        axes.map(|axis| (axis[0] * x + axis[1] * y + axis[2] * z) * 0.5 + 0.5)
    };
    let mut layers = RenderedLayers::from([
        (COLOR.to_owned(), passes.png(alpha, color)?),
        (NORMAL.to_owned(), passes.png(alpha, in_camera)?),
        (AO.to_owned(), passes.png(alpha, |at| [occlusion[at] / alpha[at]; 3])?),
    ]);
    for (number, field) in fields.iter().enumerate() {
        let [values] = passes.get(&[&format!("assetc_{number}")], ["X"])?;
        layers.insert(field.clone(), passes.png(alpha, |at| [values[at] / total(at); 3])?);
    }
    Ok(layers)
}

struct Passes {
    size: [usize; 2],
    /// The channels by their full names, such as `ViewLayer.Normal.X`. Each is multiplied by coverage.
    channels: Vec<(String, Vec<f32>)>,
}

impl Passes {
    fn read(file: &[u8]) -> Result<Self, Diagnostic> {
        let image = crate::import::exr::read_image(file).map_err(unusable)?;
        let size = image.attributes.display_window.size;
        let channels = image.layer_data.into_iter().flat_map(|part| part.channel_data.list);
        let channels = channels.filter_map(|channel| match channel.sample_data {
            FlatSamples::F32(samples) if samples.len() == size.area() => {
                Some((channel.name.to_string(), samples))
            }
            _ => None,
        });
        Ok(Self { size: [size.0, size.1], channels: channels.collect() })
    }

    /// Some channels of a pass, which versions of Blender have different `names` for.
    fn get<const N: usize>(
        &self,
        names: &[&str],
        channels: [&str; N],
    ) -> Result<[&[f32]; N], Diagnostic> {
        let mut found = [&[][..]; N];
        for (found, channel) in found.iter_mut().zip(channels) {
            let is_match =
                |full: &str| names.iter().any(|name| full.ends_with(&format!(".{name}.{channel}")));
            let samples = self.channels.iter().find(|(full, _)| is_match(full));
            *found = &samples.ok_or_else(|| unusable(format!("it has no pass `{}`", names[0])))?.1;
        }
        Ok(found)
    }

    fn png(
        &self,
        alpha: &[f32],
        values: impl Fn(usize) -> [f32; 3],
    ) -> Result<Vec<u8>, Diagnostic> {
        let code = |value: f32| ((value * 65535.0 + 0.5) as u16).to_be_bytes();
        let pixel = |(at, &alpha): (usize, &f32)| {
            let [r, g, b] = if code(alpha) == [0; 2] { [0.0; 3] } else { values(at) };
            [r, g, b, alpha].map(code)
        };
        let pixels = Vec::from_iter(alpha.iter().enumerate().map(pixel));
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header().map_err(unusable)?;
        writer.write_image_data(pixels.as_flattened().as_flattened()).map_err(unusable)?;
        writer.finish().map_err(unusable)?;
        Ok(file)
    }
}

fn srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055
    }
}

fn unusable(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("blender-failed", format!("cannot use Blender's render: {cause}"))
        .hint("set ASSETC_BLENDER to a version from 3.4 to 5.0")
}
