//! Which page each tile goes on, and where. The same sizes always give the same layout.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::maxrects::{Bin, Size};

/// How many placements the search for the last page's best width may make.
const SEARCH_STEPS: usize = 16_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Packing {
    pub max_size: u32,
    pub padding: u32,
    pub extrude: u32,
    pub rotate: bool,
    pub power_of_two: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub pages: Vec<Size>,
    /// One for each tile, in the order given.
    pub places: Vec<Place>,
}

/// A tile's top left corner, inside its extrusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub page: u32,
    pub x: u32,
    pub y: u32,
    pub rotated: bool,
}

/// A tile with its extrusion, and its padding on the right and at the bottom.
#[derive(Clone, Copy)]
struct Cell {
    tile: usize,
    size: Size,
    rotated: bool,
    corner: [u32; 2],
}

impl Cell {
    fn turned(self) -> Self {
        Self { size: [self.size[1], self.size[0]], rotated: !self.rotated, ..self }
    }
}

impl Packing {
    /// The longest side of a page, and so of a tile.
    pub fn page_side(&self) -> u32 {
        if self.power_of_two { 1 << self.max_size.ilog2() } else { self.max_size }
    }

    /// A tile that spans its page needs no extrusion there, as sampling stops at the page's edge.
    fn extruded(&self, side: u32) -> u32 {
        (side + 2 * self.extrude).min(self.page_side())
    }

    /// Lays out tiles, none of which is longer than [`Self::page_side`].
    pub fn lay_out(&self, tiles: &[Size]) -> Layout {
        let cell = |(tile, size): (usize, &Size)| {
            let size = size.map(|side| self.extruded(side) + self.padding);
            let cell = Cell { tile, size, rotated: false, corner: [0, 0] };
            if self.rotate && size[1] < size[0] { cell.turned() } else { cell }
        };
        let mut waiting: Vec<Cell> = tiles.iter().enumerate().map(cell).collect();
        waiting.sort_by_key(|cell| Reverse([cell.size[1], cell.size[0]]));

        let mut layout = Layout { pages: Vec::new(), places: vec![Place::default(); tiles.len()] };
        while !waiting.is_empty() {
            let (mut placed, rest) = self.fill(&waiting, self.page_side());
            if rest.is_empty() {
                placed = self.tighten(&waiting, placed);
            }
            for Cell { tile, rotated, corner, .. } in placed.iter().copied() {
                let inset = |axis: usize| {
                    let side = tiles[tile][axis ^ usize::from(rotated)];
                    corner[axis] + (self.extruded(side) - side) / 2
                };
                layout.places[tile] =
                    Place { page: layout.pages.len() as u32, x: inset(0), y: inset(1), rotated };
            }
            layout.pages.push(self.page_size(&placed));
            waiting = rest;
        }
        layout
    }

    /// Places what fits on a page of this width, tallest first, and returns the rest too.
    fn fill(&self, cells: &[Cell], width: u32) -> (Vec<Cell>, Vec<Cell>) {
        let least = |axis: usize| cells.iter().map(|cell| cell.size[axis]).min().unwrap_or(1);
        let smallest = if self.rotate { [least(0); 2] } else { [least(0), least(1)] };
        let mut bin = Bin::new([width + self.padding, self.page_side() + self.padding], smallest);
        let (mut placed, mut rest) = (Vec::new(), Vec::<Cell>::new());
        let mut refused = [u32::MAX; 2];
        for &cell in cells {
            let find = |cell: Cell| Some(Cell { corner: bin.find(cell.size)?, ..cell });
            let spot = match cell.size[0] >= refused[0] && cell.size[1] >= refused[1] {
                true => None,
                false if self.rotate => {
                    find(cell).into_iter().chain(find(cell.turned())).min_by_key(|c| c.corner[1])
                }
                false => find(cell),
            };
            if let Some(cell) = spot {
                bin.take(cell.corner, cell.size);
                placed.push(cell);
            } else {
                refused = refused.min(cell.size);
                rest.push(cell);
            }
        }
        (placed, rest)
    }

    /// Tries the last page at other widths, for the least area.
    fn tighten(&self, cells: &[Cell], widest: Vec<Cell>) -> Vec<Cell> {
        let area: u64 =
            cells.iter().map(|cell| u64::from(cell.size[0]) * u64::from(cell.size[1])).sum();
        let broadest = cells.iter().map(|cell| cell.size[0] - self.padding).max().unwrap_or(1);
        let (square, side) = (area.isqrt() as u32, self.page_side());
        let least = broadest
            .max(square * 2 / 3)
            .max((area / u64::from(side + self.padding)) as u32)
            .min(side);
        let most = (square * 3 / 2).clamp(least, side);
        let tries = (SEARCH_STEPS / cells.len()).clamp(2, 48) as u32;
        let mut widths: Vec<u32> =
            (1..=tries).map(|n| least + (most - least) * n / tries).collect();
        if self.power_of_two {
            widths =
                [least, square, most].map(|width| width.next_power_of_two().min(side)).to_vec();
        }
        widths.dedup();

        let fits = widths
            .par_iter()
            .map(|&width| self.fill(cells, width))
            .filter(|(_, rest)| rest.is_empty());
        let cost = |placed: &Vec<Cell>| {
            let [width, height] = self.page_size(placed);
            (width * height, width.max(height), height)
        };
        let narrower: Vec<_> = fits.map(|(placed, _)| placed).collect();
        narrower.into_iter().chain([widest]).min_by_key(cost).unwrap_or_default()
    }

    fn page_size(&self, placed: &[Cell]) -> Size {
        [0, 1].map(|axis| {
            let ends = placed.iter().map(|cell| cell.corner[axis] + cell.size[axis] - self.padding);
            let end = ends.max().unwrap_or(1);
            if self.power_of_two { end.next_power_of_two() } else { end }
        })
    }
}

#[cfg(test)]
mod tests;
