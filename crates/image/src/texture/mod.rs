//! Texels become the bytes of texture files.

mod astc;
mod bc7;
mod blocks;
mod dds;
pub mod decode;
pub mod deflate;
mod etc2;
pub mod filter;
mod huffman;
mod ktx2;
mod lanes;
mod lz77;
mod optimal;
pub mod palette;
mod plane;
pub mod png;
mod spec;
mod symbols;
mod target;
mod uastc;
pub mod unfilter;
mod visibility;
pub mod webp;

pub use self::blocks::Encoding;
pub use self::plane::Plane;
pub use self::spec::{Codec, Effort, Format, MipChain, Spec};
pub use self::target::Target;

/// A texture of several levels, as a KTX2 or DDS file describes it.
#[derive(Clone, Copy)]
pub struct Container {
    pub encoding: Encoding,
    pub size: [u32; 2],
    pub levels: u32,
    pub is_srgb: bool,
    pub is_premultiplied: bool,
    /// Whether each level is compressed with Zstandard, which only KTX2 allows.
    pub has_zstd: bool,
}

impl Container {
    /// What comes before the levels' data, given the length of each, and their order after it.
    pub fn head(&self, format: Format, lengths: &[u64]) -> (Vec<u8>, Vec<u32>) {
        match format {
            Format::Dds => (dds::head(self), (0..self.levels).collect()),
            _ => (ktx2::head(self, lengths), (0..self.levels).rev().collect()),
        }
    }

    fn level_bytes(&self, level: u32) -> u64 {
        self.encoding.bytes(level_size(self.size, level))
    }
}

/// The size that a GPU expects of a texture's mip level.
pub fn level_size(size: [u32; 2], level: u32) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}

/// One level of a KTX2 file, as a Zstandard frame.
pub fn zstd(level: &[u8], effort: Effort) -> Vec<u8> {
    zstd::bulk::compress(level, effort.pick([3, 9, 18])).expect("the level is a valid one")
}
