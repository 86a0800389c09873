//! ASTC, with blocks of 4 by 4 texels and 8 bits a channel.
//!
//! It is written here because the crate of Arm's encoder gives other bytes on other processors.
//! This one uses only IEEE operations, in a fixed order, and no block depends on another.

mod block;
mod endpoints;
mod grids;
mod layout;
mod lines;
mod modes;
mod partitions;
mod ranges;
mod search;
#[cfg(test)]
mod tests;

use self::block::Block;
use self::search::{Settings, search};
use super::Effort;
use super::blocks::encode_each;
use crate::sprite::Texel;

const SETTINGS: [Settings; 3] = [
    Settings { good_enough: 40.0, patterns: [(24, 1), (16, 1)], plans: 1, all_grids: false },
    Settings { good_enough: 8.0, patterns: [(64, 2), (48, 1)], plans: 3, all_grids: false },
    Settings { good_enough: 1.0, patterns: [(1024, 6), (1024, 3)], plans: 8, all_grids: true },
];

/// Encodes whole rows of blocks. With `is_srgb`, colour counts only as far as alpha shows it.
pub fn encode(texels: &[Texel], width: u32, effort: Effort, is_srgb: bool) -> Vec<u8> {
    let settings = effort.pick(SETTINGS);
    let encode = |block: &[Texel; 16]| search(&Block::new(block, is_srgb), settings).pack();
    encode_each(texels, width as usize, layout::pack_constant, encode)
}
