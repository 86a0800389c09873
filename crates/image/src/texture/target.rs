//! The forms that a texture's texels can be encoded in.

use serde::{Deserialize, Serialize};

use super::{Effort, Encoding, Format, palette, png, uastc, webp};
use crate::sprite::Texel;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Png,
    PalettePng {
        colors: u32,
    },
    LosslessWebp,
    LossyWebp {
        quality: u8,
    },
    Jpeg {
        quality: u8,
    },
    /// Data for a KTX2 or DDS file. With `is_srgb`, colour counts only as far as alpha shows it.
    Blocks {
        encoding: Encoding,
        is_srgb: bool,
    },
    /// The same in Basis Universal. With a quality, blocks are made alike so that they compress.
    Uastc {
        quality: Option<u8>,
    },
}

impl Target {
    /// The format of the file, unless this is only the data of a container.
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Png | Self::PalettePng { .. } => Some(Format::Png),
            Self::LosslessWebp | Self::LossyWebp { .. } => Some(Format::Webp),
            Self::Jpeg { .. } => Some(Format::Jpeg),
            Self::Blocks { .. } | Self::Uastc { .. } => None,
        }
    }

    /// Blocks must be whole. The lossless forms keep every texel: even colour under an alpha of 0.
    pub fn encode(self, texels: &[Texel], width: u32, effort: Effort) -> Vec<u8> {
        match self {
            Self::Png => png::encode(texels, width, effort),
            Self::PalettePng { colors } => {
                png::encode_indexed(&palette::reduce(texels, width, colors, effort), width, effort)
            }
            Self::LosslessWebp => lossless_webp(texels, width, effort),
            Self::LossyWebp { quality } => webp::encode_lossy(texels, width, quality, effort),
            Self::Jpeg { quality } => jpeg(texels, width, quality),
            Self::Blocks { encoding, is_srgb } => encoding.encode(texels, width, effort, is_srgb),
            Self::Uastc { quality } => uastc::encode(texels, width, effort, quality),
        }
    }
}

fn lossless_webp(texels: &[Texel], width: u32, effort: Effort) -> Vec<u8> {
    let (method, quality) = effort.pick([(1, 20.0), (4, 75.0), (6, 90.0)]);
    let encoder =
        webpx::Encoder::new_rgba(texels.as_flattened(), width, texels.len() as u32 / width);
    let encoder = encoder.lossless(true).exact(true).method(method).quality(quality);
    encoder.encode(webpx::Unstoppable).expect("a page is within WebP's limits")
}

fn jpeg(texels: &[Texel], width: u32, quality: u8) -> Vec<u8> {
    let height = texels.len() as u32 / width;
    let mut file = Vec::new();
    // With optimised Huffman tables it would write a scan for each channel, which Godot 3 misreads.
    jpeg_encoder::Encoder::new(&mut file, quality)
        .encode(texels.as_flattened(), width as u16, height as u16, jpeg_encoder::ColorType::Rgba)
        .expect("a page is within JPEG's limits");
    file
}
