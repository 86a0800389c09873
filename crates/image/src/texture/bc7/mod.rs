//! BC7.
//!
//! It is written here because the `block_compression` crate takes several times as long for the same
//! quality. This one uses only IEEE operations, in a fixed order, and no block depends on another.

mod block;
mod layout;
mod line;
mod partitions;
mod search;
#[cfg(test)]
mod tests;

use self::block::Block;
use self::search::{Settings, search};
use super::Effort;
use super::blocks::encode_each;
use crate::sprite::Texel;

const SETTINGS: [Settings; 3] = [
    Settings { good_enough: 64.0, partitions: [1, 0], rotations: 1, margin: 1.0, refinements: 1 },
    Settings { good_enough: 16.0, partitions: [3, 1], rotations: 4, margin: 1.3, refinements: 2 },
    Settings { good_enough: 0.0, partitions: [16, 8], rotations: 4, margin: 2.0, refinements: 4 },
];

/// Encodes whole rows of blocks. With `is_srgb`, colour counts only as far as alpha shows it.
pub fn encode(texels: &[Texel], width: u32, effort: Effort, is_srgb: bool) -> Vec<u8> {
    let settings = effort.pick(SETTINGS);
    let encode = |block: &[Texel; 16]| search(&Block::new(block, is_srgb), settings).pack();
    encode_each(texels, width as usize, layout::pack_constant, encode)
}
