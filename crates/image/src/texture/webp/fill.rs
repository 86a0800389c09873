//! Values for the samples that are never seen, chosen to cost few bits.

use std::ops::Range;

/// The side of the blocks that are transformed.
const BLOCK: usize = 4;

/// Replaces the samples of a plane that are not needed. `macroblock` is the side of one in this plane.
pub fn fill(
    samples: &mut [u8],
    width: usize,
    macroblock: usize,
    is_needed: impl Fn(usize) -> bool,
) {
    let plane = Area { columns: 0..width, rows: 0..samples.len() / width };
    for area in plane.squares(macroblock) {
        // A macroblock is predicted either whole or a block at a time.
        let side = if area.positions(width).any(&is_needed) { BLOCK } else { macroblock };
        for block in area.squares(side) {
            // With nothing to keep, take what the format predicts, which leaves nothing to encode.
            let value = mean(samples, block.positions(width).filter(|&at| is_needed(at)))
                .or_else(|| mean(samples, block.above_and_left(width)))
                .unwrap_or(128);
            for at in block.positions(width) {
                if !is_needed(at) {
                    samples[at] = value;
                }
            }
        }
    }
}

fn mean(samples: &[u8], positions: impl Iterator<Item = usize>) -> Option<u8> {
    let mut sum = 0;
    let mut count = 0;
    for at in positions {
        sum += u32::from(samples[at]);
        count += 1;
    }
    (sum + count / 2).checked_div(count).map(|mean| mean as u8)
}

struct Area {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Area {
    fn squares(&self, side: usize) -> impl Iterator<Item = Self> {
        let pieces = move |range: &Range<usize>| {
            let end = range.end;
            range.clone().step_by(side).map(move |start| start..end.min(start + side))
        };
        pieces(&self.rows).flat_map(move |rows| {
            pieces(&self.columns).map(move |columns| Self { columns, rows: rows.clone() })
        })
    }

    fn positions(&self, width: usize) -> impl Iterator<Item = usize> + use<> {
        let columns = self.columns.clone();
        self.rows.clone().flat_map(move |y| columns.clone().map(move |x| y * width + x))
    }

    fn above_and_left(&self, width: usize) -> impl Iterator<Item = usize> {
        let before = |range: &Range<usize>| range.start.saturating_sub(1)..range.start;
        let above = Self { columns: self.columns.clone(), rows: before(&self.rows) };
        let left = Self { columns: before(&self.columns), rows: self.rows.clone() };
        above.positions(width).chain(left.positions(width))
    }
}
