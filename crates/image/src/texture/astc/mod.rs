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
use crate::sprite::Texel;

const SETTINGS: [Settings; 3] = [
    Settings { good_enough: 40.0, patterns: [(24, 1), (16, 1)], plans: 1, all_grids: false },
    Settings { good_enough: 8.0, patterns: [(64, 2), (48, 1)], plans: 3, all_grids: false },
    Settings { good_enough: 1.0, patterns: [(1024, 6), (1024, 3)], plans: 8, all_grids: true },
];

/// Encodes whole rows of blocks. With `is_srgb`, colour counts only as far as alpha shows it.
pub fn encode(texels: &[Texel], width: u32, effort: Effort, is_srgb: bool) -> Vec<u8> {
    let width = width as usize;
    let settings = effort.pick(SETTINGS);
    let mut out = Vec::with_capacity(texels.len());
    for rows in texels.chunks(4 * width) {
        for left in (0..width).step_by(4) {
            let block: [Texel; 16] = std::array::from_fn(|at| rows[at / 4 * width + left + at % 4]);
            let bits = if block == [block[0]; 16] {
                layout::pack_constant(block[0])
            } else {
                search(&Block::new(&block, is_srgb), settings).pack()
            };
            out.extend(bits.to_le_bytes());
        }
    }
    out
}
