//! Tries many ways to fill pages and keeps the best. Effort is counted in cells placed, and of
//! equals the first wins, so the result is the same on any machine and with any number of threads.

use rayon::prelude::*;

use super::Packing;
use super::layout::Cell;
use super::maxrects::Size;
use super::pending::PendingCells;
use super::skyline::Heuristic;

/// How many cells may be placed in spreading them over pages, and then in shrinking those.
const PAGINATING_STEPS: usize = 40_000;
const SHRINKING_STEPS: usize = 60_000;
/// MaxRects is slower and seldom better, so it shrinks a page once for this many skylines.
const SKYLINES_PER_MAXRECTS: usize = 16;

type Page = Vec<Cell>;

fn area([width, height]: Size) -> u64 {
    u64::from(width) * u64::from(height)
}

fn area_of(cells: &[Cell]) -> u64 {
    cells.iter().map(|cell| area(cell.size)).sum()
}

impl Packing {
    /// The cells are in the order of [`Self::sorted`].
    pub(super) fn fill_new_pages(&self, cells: &[Cell]) -> Vec<Page> {
        let mut pages = self.paginate(cells);
        let last = pages.len().saturating_sub(1);
        let is_loose = |page: &Page| area_of(page) * 100 < area(self.page_size(page)) * 95;
        let loose = pages.iter_mut().enumerate().filter(|(at, page)| *at == last || is_loose(page));
        let loose: Vec<&mut Page> = loose.map(|(_, page)| page).collect();
        let count: usize = loose.iter().map(|page| page.len()).sum();
        let tries = (SHRINKING_STEPS / count.max(1)).clamp(2, 192);
        loose.into_par_iter().for_each(|page| *page = self.shrink(std::mem::take(page), tries));
        pages
    }

    /// Fills whole pages, for the fewest and then for the least area.
    fn paginate(&self, cells: &[Cell]) -> Vec<Page> {
        let pending = PendingCells::new(cells, self.rotate);
        let bin = [self.bin_side(self.page_side()); 2];
        let by_skyline = |number| {
            let heuristic = Heuristic::numbered(number);
            let mut pending = pending.clone();
            let pages = std::iter::repeat_with(|| heuristic.fill(&mut pending, bin));
            pages.take_while(|page| !page.is_empty()).collect()
        };
        let cost = |pages: &Vec<Page>| {
            let texels: u64 = pages.iter().map(|page| area(self.page_size(page))).sum();
            (pages.len(), texels, pages.last().map(|page| area_of(page)))
        };
        let tries = (PAGINATING_STEPS / cells.len().max(1)).clamp(2, 32);
        // MaxRects keeps every hole, which can save a page when cells are large.
        let by_maxrects = rayon::iter::once(cells).map(|cells| self.paginate_by_maxrects(cells));
        let all = (0..tries).into_par_iter().map(by_skyline).chain(by_maxrects);
        all.min_by_key(cost).unwrap_or_default()
    }

    pub(super) fn paginate_by_maxrects(&self, cells: &[Cell]) -> Vec<Page> {
        let mut pages = Vec::new();
        let mut waiting = cells.to_vec();
        while !waiting.is_empty() {
            let (placed, rest) = self.fill(&waiting, self.bin(&waiting, self.page_side()));
            pages.push(placed);
            waiting = rest;
        }
        pages
    }

    /// Tries a page's cells at other widths and heights, for the least area.
    fn shrink(&self, page: Page, tries: usize) -> Page {
        let cells = self.sorted(page.clone());
        let pending = PendingCells::new(&cells, self.rotate);
        let side = self.page_side();
        let square = area_of(&cells).isqrt() as u32;
        let longest = [0, 1].map(|axis| {
            let sides = cells.iter().map(|cell| cell.size[if self.rotate { 0 } else { axis }]);
            sides.max().unwrap_or(1).saturating_sub(self.padding)
        });
        let needed = (area_of(&cells) / u64::from(self.bin_side(side))) as u32;
        let length = |axis: usize, number: usize| {
            let least = longest[axis].max(square * 2 / 3).max(needed).min(side);
            let most = (square * 3 / 2).max(least + least / 8).min(side);
            // Steps of the golden ratio spread any number of tries evenly, from the most down.
            let share = (number as u32 * 40_503) % (1 << 16);
            self.page_length(most - (((most - least + 1) * share) >> 16))
        };
        let by_skyline = |number| {
            let heuristic = Heuristic::numbered(number);
            let mut pending = pending.clone();
            let bin = heuristic.orient([length(heuristic.across, number / 2), side]);
            heuristic.fill(&mut pending, bin.map(|side| self.bin_side(side)))
        };
        let by_maxrects = |number| self.fill(&cells, self.bin(&cells, length(0, number))).0;

        let tallest = cells.first().map_or(0, |cell| cell.size[1]);
        let longest_fair_side = self.page_length(2 * square.max(longest[0]).max(tallest));
        let cost = |page: &Page| {
            let size @ [width, height] = self.page_size(page);
            (width.max(height) > longest_fair_side, area(size), width.max(height), height)
        };
        let others = (0..tries).into_par_iter().map(by_skyline);
        let others =
            others.chain((0..tries / SKYLINES_PER_MAXRECTS).into_par_iter().map(by_maxrects));
        let best = others.filter(|other| other.len() == cells.len()).min_by_key(cost);
        best.filter(|best| cost(best) < cost(&page)).unwrap_or(page)
    }

    fn page_size(&self, page: &[Cell]) -> Size {
        [0, 1].map(|axis| {
            let ends = page.iter().map(|cell| cell.corner[axis] + cell.size[axis] - self.padding);
            self.page_length(ends.max().unwrap_or(1))
        })
    }
}
