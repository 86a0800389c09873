//! EAC: one channel as a base, a multiplier, a table of offsets, and an offset for each texel.

use super::Block;
use crate::texture::Effort;

/// The first four offsets of each table are minus these, and the last four are one less than these.
const TABLES: [[i32; 4]; 16] = [
    [3, 6, 9, 15],
    [3, 7, 10, 13],
    [2, 5, 8, 13],
    [2, 4, 6, 13],
    [3, 6, 8, 12],
    [3, 7, 9, 11],
    [4, 7, 8, 11],
    [3, 5, 8, 11],
    [2, 6, 8, 10],
    [2, 5, 8, 10],
    [2, 4, 8, 10],
    [2, 5, 7, 10],
    [3, 4, 7, 10],
    [1, 2, 3, 10],
    [4, 6, 8, 9],
    [3, 5, 7, 9],
];
const ALPHA: usize = 3;

/// What each index stands for. Alpha decodes to 8 bits, and the other channels to 11.
#[inline]
fn levels([base, multiplier, table]: [i32; 3], is_alpha: bool) -> [i32; 8] {
    std::array::from_fn(|index| {
        let size = TABLES[table as usize][index % 4];
        let offset = if index < 4 { -size } else { size - 1 };
        if is_alpha {
            (base + offset * multiplier).clamp(0, 255)
        } else {
            (8 * base + 4 + offset * (8 * multiplier).max(1)).clamp(0, 2047)
        }
    })
}

/// One texel of a block of 11-bit values, in 8 bits.
pub fn decode_channel(block: [u8; 8], texel: usize) -> u8 {
    let levels = levels([block[0], block[1] >> 4, block[1] & 15].map(i32::from), false);
    ((levels[(u64::from_be_bytes(block) >> (45 - 3 * texel)) as usize & 7] * 255 + 1023) / 2047)
        as u8
}

pub fn channel(block: &Block, channel: usize, effort: Effort) -> u64 {
    let codes = block.map(|texel| i32::from(texel[channel]));
    let wanted = codes.map(|code| if channel == ALPHA { code } else { (code * 2047 + 127) / 255 });
    // A haze around a sprite, or a hole in it, shows more than an error in a soft edge.
    let weights = codes.map(|code| if channel == ALPHA && matches!(code, 0 | 255) { 8 } else { 1 });
    let levels = |choice| levels(choice, channel == ALPHA);
    let error = |choice: &[i32; 3]| {
        let mut gaps = [i32::MAX; 16];
        for level in levels(*choice) {
            for (gap, wanted) in gaps.iter_mut().zip(wanted) {
                *gap = (level - wanted).abs().min(*gap);
            }
        }
        gaps.iter().zip(weights).map(|(gap, weight)| gap * gap * weight).sum::<i32>()
    };

    let [low, high] =
        codes.iter().fold([255, 0], |[low, high], &code| [code.min(low), code.max(high)]);
    let reach = if low == high { 0 } else { effort.pick([0, 1, 3]) };
    let least_multiplier = i32::from(channel == ALPHA);
    let choices = (0..16).flat_map(|table| {
        let span = 2 * TABLES[table as usize][3] - 1;
        let fitting = (high - low + span / 2) / span;
        let multipliers =
            (fitting - reach.min(1)).clamp(least_multiplier, 15)..=(fitting + 1).min(15);
        multipliers.flat_map(move |multiplier| {
            let middle = (low + high + multiplier) / 2;
            (middle - reach..=middle + reach)
                .map(move |base| [base.clamp(0, 255), multiplier, table])
        })
    });
    let choice @ [base, multiplier, table] = choices.min_by_key(error).expect("there are tables");
    let levels = levels(choice);
    let index = |wanted: &i32| {
        (0..8).min_by_key(|&index| (levels[index] - wanted).abs()).unwrap_or(0) as u64
    };
    wanted
        .iter()
        .map(index)
        .fold((base << 8 | multiplier << 4 | table) as u64, |bits, index| bits << 3 | index)
}
