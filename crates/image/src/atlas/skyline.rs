//! Fills a page gap by gap: the lowest gap gets the cell that suits it best.
//!
//! Looking for a cell to suit a gap, and not a gap to suit a cell, finds exact fits among many
//! cells, and leaves so little waste that nothing under the skyline need be remembered.

use super::layout::Cell;
use super::maxrects::Size;
use super::pending::{Candidate, PendingCells};

/// How a page is filled. None is best for all art, so a search tries many.
#[derive(Clone, Copy)]
pub struct Heuristic {
    /// The axis that the skyline lies along, and that widths are measured on.
    pub across: usize,
    /// Whether a cell goes to the taller side of its gap, and not always to the start.
    hugs_taller: bool,
    /// What a cell's width counts for, in sixteenths of what its height does.
    width_weight: i64,
    /// Bonuses in percent: for spanning the gap, for reaching the end of the page, and for each
    /// neighbour that the cell comes level with.
    spans: i64,
    reaches: i64,
    levels: i64,
}

/// A level stretch of the skyline.
#[derive(Clone, Copy)]
struct Segment {
    start: u32,
    width: u32,
    level: u32,
}

struct Gap {
    room: Size,
    /// How far the neighbour on each side stands above it.
    walls: [u32; 2],
}

impl Heuristic {
    /// The periods share no factor, so that any run of numbers mixes the settings well.
    pub fn numbered(number: usize) -> Self {
        let turn = number / 2;
        Self {
            across: number % 2,
            hugs_taller: turn % 7 != 2,
            width_weight: [2, 8, 32, 4, 16][turn % 5],
            spans: [100, 300, 30][turn % 3],
            reaches: [30, 300][turn % 2],
            levels: [120, 300, 60, 120, 300, 60, 120, 30, 300, 120, 60][turn % 11],
        }
    }

    /// Takes the pending cells that fit in a bin.
    pub fn fill(&self, pending: &mut PendingCells<'_>, bin: Size) -> Vec<Cell> {
        let [width, height] = self.orient(bin);
        let mut skyline = vec![Segment { start: 0, width, level: 0 }];
        let mut placed = Vec::new();
        while let Some((at, &segment)) = skyline.iter().enumerate().min_by_key(|(_, it)| it.level)
            && segment.level < height
            && !pending.is_empty()
        {
            let wall = |at| skyline.get(at).map_or(height, |it: &Segment| it.level) - segment.level;
            let gap = Gap {
                room: self.orient([segment.width, height - segment.level]),
                walls: [wall(at.wrapping_sub(1)), wall(at + 1)],
            };
            match self.choose(pending, &gap).and_then(|candidate| pending.take(candidate)) {
                Some(cell) => {
                    let [width, height] = self.orient(cell.size);
                    let spare = segment.width - width;
                    let (start, spare_start) = if self.goes_last(height, gap.walls) {
                        (segment.start + spare, segment.start)
                    } else {
                        (segment.start, segment.start + width)
                    };
                    placed.push(Cell { corner: self.orient([start, segment.level]), ..cell });
                    skyline[at] = Segment { start, width, level: segment.level + height };
                    if spare > 0 {
                        let rest = Segment { start: spare_start, width: spare, ..segment };
                        skyline.insert(at + usize::from(spare_start > start), rest);
                    }
                }
                None => skyline[at].level += gap.walls[0].min(gap.walls[1]),
            }
            skyline.dedup_by(|next, segment| {
                let is_level = segment.level == next.level;
                segment.width += if is_level { next.width } else { 0 };
                is_level
            });
        }
        placed
    }

    /// From the page's axes to the skyline's, or back.
    pub fn orient(&self, pair: [u32; 2]) -> [u32; 2] {
        [pair[self.across], pair[1 - self.across]]
    }

    fn goes_last(&self, height: u32, [before, after]: [u32; 2]) -> bool {
        self.hugs_taller && height != before && (height == after || after > before)
    }

    /// Only a few candidates are worth scoring: the widest, the tallest, and those that earn a bonus.
    fn choose(&self, pending: &PendingCells<'_>, gap: &Gap) -> Option<Candidate> {
        let across = self.across;
        let up = 1 - self.across;
        let widest = pending.longest(across, gap.room)?;
        let tallest = pending.longest(up, gap.room)?;
        let heights = [tallest, gap.walls[0], gap.walls[1], gap.room[up]];
        let by_height =
            heights.into_iter().flat_map(|height| pending.of_length(up, height, gap.room).take(2));
        let candidates = pending.of_length(across, widest, gap.room).take(1).chain(by_height);
        candidates.max_by_key(|candidate| self.score(candidate.size, pending, gap))
    }

    /// Large cells go first, since small ones are needed to finish.
    fn score(&self, size: Size, pending: &PendingCells<'_>, gap: &Gap) -> i64 {
        // A sliver that no cell can use costs its share of the room, and a little for being there.
        let fit = |axis: usize, bonus: i64, penalty: u32| match gap.room[axis] - size[axis] {
            0 => bonus,
            spare if spare >= pending.shortest(axis) => 0,
            sliver => -i64::from(penalty * sliver / gap.room[axis] + penalty / 16),
        };
        let [width, height] = self.orient(size);
        let touched = if width == gap.room[self.across] { 2 } else { 1 };
        let level = gap.walls.iter().filter(|&&wall| wall == height).take(touched).count();
        let percent = 100
            + fit(self.across, self.spans, 30)
            + fit(1 - self.across, self.reaches, 100)
            + self.levels * level as i64;
        (16 * i64::from(height) + self.width_weight * i64::from(width)) * percent
    }
}
