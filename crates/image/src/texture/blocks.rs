//! The encodings that a GPU reads. All but the first are made of blocks of 4 by 4 texels.

use block_compression::CompressionVariant;
use serde::{Deserialize, Serialize};

use super::{Effort, astc, bc7, etc2, uastc};
use crate::sprite::Texel;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Encoding {
    Rgba8,
    Bc7,
    Bc5,
    Bc4,
    Etc2,
    EacRg,
    EacR,
    Astc,
    Uastc,
}

impl Encoding {
    pub const ALL: [Self; 9] = [
        Self::Rgba8,
        Self::Bc7,
        Self::Bc5,
        Self::Bc4,
        Self::Etc2,
        Self::EacRg,
        Self::EacR,
        Self::Astc,
        Self::Uastc,
    ];

    /// The side of a block, and its bytes.
    pub fn block(self) -> (u32, u64) {
        match self {
            Self::Rgba8 => (1, 4),
            Self::Bc4 | Self::EacR => (4, 8),
            _ => (4, 16),
        }
    }

    pub fn bytes(self, size: [u32; 2]) -> u64 {
        let (side, bytes) = self.block();
        size.iter().map(|length| u64::from(length.div_ceil(side))).product::<u64>() * bytes
    }

    /// Encodes whole rows of blocks. With `is_srgb`, colour counts only as far as alpha shows it.
    pub fn encode(self, texels: &[Texel], width: u32, effort: Effort, is_srgb: bool) -> Vec<u8> {
        let height = texels.len() as u32 / width;
        let by_intel = |variant| {
            let mut out = vec![0; self.bytes([width, height]) as usize];
            block_compression::encode::compress_rgba8(
                variant,
                texels.as_flattened(),
                &mut out,
                width,
                height,
                4 * width,
            );
            out
        };
        let each_block = |encode: &dyn Fn(&etc2::Block) -> Vec<u64>| {
            etc2::blocks(texels, width as usize)
                .flat_map(|block| encode(&block))
                .flat_map(u64::to_be_bytes)
                .collect()
        };
        match self {
            Self::Rgba8 => texels.as_flattened().to_vec(),
            Self::Bc7 => bc7::encode(texels, width, effort, is_srgb),
            Self::Bc5 => by_intel(CompressionVariant::BC5),
            Self::Bc4 => by_intel(CompressionVariant::BC4),
            Self::Etc2 => each_block(&|block| {
                vec![etc2::channel(block, 3, effort), etc2::color(block, effort, is_srgb)]
            }),
            Self::EacRg => each_block(&|block| {
                vec![etc2::channel(block, 0, effort), etc2::channel(block, 1, effort)]
            }),
            Self::EacR => each_block(&|block| vec![etc2::channel(block, 0, effort)]),
            Self::Astc => astc::encode(texels, width, effort, is_srgb),
            Self::Uastc => uastc::encode(texels, width, effort, None),
        }
    }
}

/// Encodes whole rows of 128-bit blocks. Those of one colour have a shortcut.
pub(super) fn encode_each(
    texels: &[Texel],
    width: usize,
    constant: impl Fn(Texel) -> u128,
    encode: impl Fn(&[Texel; 16]) -> u128,
) -> Vec<u8> {
    let mut out = Vec::with_capacity(texels.len());
    for rows in texels.chunks(4 * width) {
        for left in (0..width).step_by(4) {
            let block: [Texel; 16] = std::array::from_fn(|at| rows[at / 4 * width + left + at % 4]);
            let bits = if block == [block[0]; 16] { constant(block[0]) } else { encode(&block) };
            out.extend(bits.to_le_bytes());
        }
    }
    out
}
