//! Fills a page gap by gap: the lowest gap gets the cell that suits it best.
//!
//! Looking for a cell to suit a gap, and not a gap to suit a cell, finds exact fits among many
//! cells, and leaves so little waste that nothing under the skyline need be remembered.

use super::layout::Cell;
use super::maxrects::Size;
use super::stock::{Offer, Stock};

/// How a page is filled. None is best for all art, so a search tries many.
#[derive(Clone, Copy)]
pub struct Tactic {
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
struct Ledge {
    start: u32,
    width: u32,
    level: u32,
}

struct Gap {
    room: Size,
    /// How far the neighbour on each side stands above it.
    walls: [u32; 2],
}

impl Tactic {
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

    /// Takes from the stock what fits in a bin.
    pub fn fill(&self, stock: &mut Stock<'_>, bin: Size) -> Vec<Cell> {
        let [width, height] = self.orient(bin);
        let (mut skyline, mut placed) = (vec![Ledge { start: 0, width, level: 0 }], Vec::new());
        while let Some((at, &ledge)) = skyline.iter().enumerate().min_by_key(|(_, it)| it.level)
            && ledge.level < height
            && !stock.is_empty()
        {
            let wall = |at| skyline.get(at).map_or(height, |it: &Ledge| it.level) - ledge.level;
            let gap = Gap {
                room: self.orient([ledge.width, height - ledge.level]),
                walls: [wall(at.wrapping_sub(1)), wall(at + 1)],
            };
            match self.choose(stock, &gap).and_then(|offer| stock.take(offer)) {
                Some(cell) => {
                    let [width, height] = self.orient(cell.size);
                    let spare = ledge.width - width;
                    let (start, spare_start) = match self.goes_last(height, gap.walls) {
                        true => (ledge.start + spare, ledge.start),
                        false => (ledge.start, ledge.start + width),
                    };
                    placed.push(Cell { corner: self.orient([start, ledge.level]), ..cell });
                    skyline[at] = Ledge { start, width, level: ledge.level + height };
                    if spare > 0 {
                        let rest = Ledge { start: spare_start, width: spare, ..ledge };
                        skyline.insert(at + usize::from(spare_start > start), rest);
                    }
                }
                None => skyline[at].level += gap.walls[0].min(gap.walls[1]),
            }
            skyline.dedup_by(|next, ledge| {
                let is_level = ledge.level == next.level;
                ledge.width += if is_level { next.width } else { 0 };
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

    /// Only a few offers are worth weighing: the widest, the tallest, and those that earn a bonus.
    fn choose(&self, stock: &Stock<'_>, gap: &Gap) -> Option<Offer> {
        let (across, up) = (self.across, 1 - self.across);
        let (widest, tallest) = (stock.longest(across, gap.room)?, stock.longest(up, gap.room)?);
        let heights = [tallest, gap.walls[0], gap.walls[1], gap.room[up]];
        let by_height =
            heights.into_iter().flat_map(|height| stock.of_length(up, height, gap.room).take(2));
        let offers = stock.of_length(across, widest, gap.room).take(1).chain(by_height);
        offers.max_by_key(|offer| self.worth(offer.size, stock, gap))
    }

    /// Large cells go first, since small ones are needed to finish.
    fn worth(&self, size: Size, stock: &Stock<'_>, gap: &Gap) -> i64 {
        // A sliver that no cell can use costs its share of the room, and a little for being there.
        let fit = |axis: usize, bonus: i64, penalty: u32| match gap.room[axis] - size[axis] {
            0 => bonus,
            spare if spare >= stock.shortest(axis) => 0,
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
