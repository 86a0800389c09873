//! OpenEXR, with one layer or many. Its values are linear, and multiplied by alpha.

use std::collections::BTreeMap;
use std::io::Cursor;

use ::exr::math::Vec2;
use ::exr::meta::MetaData;
use ::exr::prelude::traits::{ReadChannels, ReadLayers, read};
use ::exr::prelude::{FlatImage, FlatSamples, IntegerBounds};
use assetc_image::sprite::{AO, COLOR, LayerSettings, NORMAL, Picture};
use assetc_runtime::diagnostic::Diagnostic;

use super::art::out_of_memory;
use super::color_space;
use super::color_space::Matrix;
use super::picture::{MAX_PIXELS, check_size, damaged};
use crate::hints::suggest;

pub const MAX_SAMPLES: u64 = 4 * MAX_PIXELS;

pub struct Document {
    window: IntegerBounds,
    /// None unless its gamut is wide.
    to_srgb: Option<Matrix>,
    /// Channels by pass, such as `ViewLayer.Normal`, and then by their own names.
    passes: BTreeMap<String, BTreeMap<String, Channel>>,
}

struct Channel {
    window: IntegerBounds,
    samples: FlatSamples,
}

pub fn is_exr(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x76, 0x2F, 0x31, 0x01])
}

/// The size, and the number of samples in all channels, from the headers alone.
pub fn measure(bytes: &[u8]) -> Result<([u32; 2], u64), Diagnostic> {
    let headers = MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers;
    let first = headers.first().ok_or_else(|| damaged("it has no layer"))?;
    let size = first.shared_attributes.display_window.size;
    let samples = headers.iter().map(|header| {
        let sizes = [header.layer_size.0, header.layer_size.1, header.channels.list.len()];
        sizes.into_iter().fold(1, |product: u64, size| product.saturating_mul(size as u64))
    });
    Ok(([size.0 as u32, size.1 as u32], samples.fold(0, u64::saturating_add)))
}

/// Every channel of every layer, on this thread alone.
pub fn read_image(bytes: &[u8]) -> ::exr::error::Result<FlatImage> {
    let all = read().no_deep_data().largest_resolution_level().all_channels().all_layers();
    all.all_attributes().non_parallel().from_buffered(Cursor::new(bytes))
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (size, samples) = measure(bytes)?;
        check_size(size)?;
        if samples > MAX_SAMPLES {
            let error =
                Diagnostic::error("picture-too-large", "this EXR has over a billion samples");
            return Err(error.hint("save fewer passes in one file"));
        }
        let image = read_image(bytes).map_err(damaged)?;
        let mut passes = BTreeMap::<_, BTreeMap<_, _>>::new();
        for part in image.layer_data {
            let window = IntegerBounds::new(part.attributes.layer_position, part.size);
            let part_name =
                part.attributes.layer_name.map(|name| name.to_string()).unwrap_or_default();
            for channel in part.channel_data.list {
                let name = channel.name.to_string();
                let (pass, own) = name.rsplit_once('.').unwrap_or((&part_name, &name));
                let channel = Channel { window, samples: channel.sample_data };
                passes.entry(pass.to_owned()).or_default().insert(own.to_uppercase(), channel);
            }
        }
        let primaries = image.attributes.chromaticities.map(|points| {
            [points.red, points.green, points.blue, points.white]
                .map(|xy| [xy.0, xy.1].map(f64::from))
        });
        let to_srgb = primaries.and_then(color_space::wide_gamut_to_srgb);
        Ok(Self { window: image.attributes.display_window, to_srgb, passes })
    }

    /// The picture for a sprite's layer: the pass that is asked for, or else the usual one.
    pub fn picture(&self, layer: &str, settings: &LayerSettings) -> Result<Picture, Diagnostic> {
        let name = self.choose(layer, settings.pass.as_deref())?;
        let pass = &self.passes[name];
        let channels = value_channels(pass);
        // Blender gives most passes no alpha of their own, but multiplies them by the render's.
        let view = name.rsplit_once('.').map_or("", |(view, _)| view);
        let combined = [format!("{view}.Combined"), "Combined".to_owned(), String::new()];
        let alpha =
            combined.iter().find_map(|name| self.passes.get(name)?.get("A")).or(pass.get("A"));

        let Vec2(width, height) = self.window.size;
        let pixel = |at: usize| {
            let x = (at % width) as i64 + i64::from(self.window.position.0);
            let y = (at / width) as i64 + i64::from(self.window.position.1);
            let value = |channel: &Channel| channel.at(x, y);
            let alpha = alpha.map_or(1.0, value).min(1.0);
            let straight = |c: usize| if alpha > 0.0 { value(channels[c]) / alpha } else { 0.0 };
            [straight(0), straight(1), straight(2), alpha]
        };
        let is_signed = layer == NORMAL && is_signed((0..width * height).map(pixel));
        let code = |at| {
            let [x, y, z, alpha] = pixel(at);
            let [x, y, z] = match &self.to_srgb {
                Some(matrix) if settings.follows_color_tag => {
                    color_space::apply(matrix, [x, y, z].map(f64::from)).map(|value| value as f32)
                }
                _ if is_signed => [x, y, z].map(|value| value * 0.5 + 0.5),
                _ => [x, y, z],
            };
            [x, y, z, alpha]
        };
        Picture::linear(width, height, (0..width * height).map(code)).map_err(|_| out_of_memory())
    }

    fn choose(&self, layer: &str, asked: Option<&str>) -> Result<&str, Diagnostic> {
        let mut names = self.passes.keys().map(String::as_str);
        if asked.is_none() && self.passes.len() == 1 {
            return Ok(names.next_back().unwrap_or_default());
        }
        let wanted = match asked {
            Some(asked) => vec![asked],
            None => usual_passes(layer),
        };
        let short = |name: &'_ str| name.rsplit('.').next().unwrap_or_default().to_owned();
        for wanted in &wanted {
            let is_match = |name: &&str| {
                name.eq_ignore_ascii_case(wanted) || short(name).eq_ignore_ascii_case(wanted)
            };
            match Vec::from_iter(names.clone().filter(is_match))[..] {
                [] => {}
                [only] => return Ok(only),
                [first, second, ..] => {
                    let message = format!("both `{first}` and `{second}` could be the `{layer}`");
                    let hint = format!("name one in full, such as `channel = \"{first}\"`");
                    return Err(Diagnostic::error("unknown-pass", message).hint(hint));
                }
            }
        }
        let short_names: Vec<_> = names.map(short).filter(|name| !name.is_empty()).collect();
        let others = suggest(wanted[0], short_names.iter().map(String::as_str));
        let hint = format!(
            "turn it on under View Layer > Passes, or name another with `channel`: {others}"
        );
        Err(Diagnostic::error("unknown-pass", format!("this EXR has no pass `{}`", wanted[0]))
            .hint(hint))
    }
}

/// The passes to look for, best first, when the manifest names none for a layer.
fn usual_passes(layer: &str) -> Vec<&str> {
    // Blender has renamed some passes between versions. The empty name is plain RGBA.
    let others: &[&str] = match layer {
        COLOR => &["DiffCol", "Diffuse Color", "albedo", "Combined", "Image", ""],
        AO => &["Ambient Occlusion"],
        _ => &[],
    };
    [&[layer], others].concat()
}

/// The three channels that hold a pass's values: RGB, XYZ, or else one channel three times.
fn value_channels(pass: &BTreeMap<String, Channel>) -> Vec<&Channel> {
    for names in [["R", "G", "B"], ["X", "Y", "Z"]] {
        if let [Some(a), Some(b), Some(c)] = names.map(|name| pass.get(name)) {
            return vec![a, b, c];
        }
    }
    match pass.iter().find(|(name, _)| *name != "A" || pass.len() == 1) {
        Some((_, only)) => vec![only; 3],
        None => Vec::new(),
    }
}

impl Channel {
    /// Returns 0 outside the channel's window, and in place of NaN.
    fn at(&self, x: i64, y: i64) -> f32 {
        let IntegerBounds { position, size } = self.window;
        let x = x - i64::from(position.0);
        let y = y - i64::from(position.1);
        if !(0..size.0 as i64).contains(&x) || !(0..size.1 as i64).contains(&y) {
            return 0.0;
        }
        let value = self.samples.value_by_flat_index(y as usize * size.0 + x as usize).to_f32();
        if value.is_nan() { 0.0 } else { value }
    }
}

/// Whether vectors run from −1 to 1, and not from 0 to 1: the reading that gives them length 1 is right.
fn is_signed(pixels: impl Iterator<Item = [f32; 4]>) -> bool {
    let is_unit = |[x, y, z]: [f32; 3]| i64::from((x * x + y * y + z * z - 1.0).abs() < 0.1);
    let vote = |[x, y, z, _]: [f32; 4]| {
        let is_negative = x.min(y).min(z) < -0.05;
        i64::from(is_negative) + is_unit([x, y, z])
            - is_unit([x, y, z].map(|value| value * 2.0 - 1.0))
    };
    pixels.filter(|pixel| pixel[3] > 0.5).map(vote).sum::<i64>() > 0
}
