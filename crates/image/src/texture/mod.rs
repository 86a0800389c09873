//! Texels become the bytes of texture files.

mod astc;
mod blocks;
mod dds;
pub mod decode;
pub mod deflate;
mod etc2;
pub mod filter;
mod huffman;
mod ktx2;
mod lz77;
mod plane;
pub mod png;
mod spec;
pub mod unfilter;

pub use self::blocks::Encoding;
pub use self::plane::Plane;
pub use self::spec::{Codec, Effort, Format, Spec};
use crate::sprite::Texel;

/// A whole PNG or WebP file, with every texel kept: even colour under an alpha of 0.
pub fn encode_picture(format: Format, effort: Effort, texels: &[Texel], width: u32) -> Vec<u8> {
    if format == Format::Png {
        return png::encode(texels, width, effort);
    }
    let (method, quality) = effort.pick([(1, 20.0), (4, 75.0), (6, 90.0)]);
    let encoder =
        webpx::Encoder::new_rgba(texels.as_flattened(), width, texels.len() as u32 / width);
    let encoder = encoder.lossless(true).exact(true).method(method).quality(quality);
    encoder.encode(webpx::Unstoppable).expect("a page is within WebP's limits")
}

/// A texture of several levels, as a KTX2 or DDS file describes it.
#[derive(Clone, Copy)]
pub struct Container {
    pub encoding: Encoding,
    pub size: [u32; 2],
    pub levels: u32,
    pub is_srgb: bool,
    pub is_premultiplied: bool,
}

impl Container {
    /// What comes before the levels' data, and the order of the levels after it.
    pub fn head(&self, format: Format) -> (Vec<u8>, Vec<u32>) {
        match format {
            Format::Dds => (dds::head(self), (0..self.levels).collect()),
            _ => (ktx2::head(self), (0..self.levels).rev().collect()),
        }
    }

    fn level_bytes(&self, level: u32) -> u64 {
        self.encoding.bytes(self.size.map(|side| side >> level))
    }
}
