//! Counting texels, in cells that grow whenever there are too many.

use rustc_hash::FxHashMap;

use super::space::{Mean, Point, Space};
use crate::sprite::Texel;

/// Some similar texels, all of one opacity.
#[derive(Clone, Copy)]
pub struct Cell {
    pub point: Point,
    pub count: i64,
}

pub struct Histogram {
    space: Space,
    max_cells: usize,
    /// How many low bits of each channel are ignored.
    dropped_bits: u32,
    cells: FxHashMap<u32, Mean>,
}

impl Histogram {
    pub fn new(space: Space, max_cells: usize) -> Self {
        Self { space, max_cells, dropped_bits: 0, cells: FxHashMap::default() }
    }

    #[inline]
    pub fn add(&mut self, texel: Texel, count: i64) {
        self.cells.entry(self.key(texel)).or_default().add(self.space.point(texel), count);
        if self.cells.len() > self.max_cells {
            self.dropped_bits += 1;
            for (key, mean) in std::mem::take(&mut self.cells) {
                self.cells.entry(self.key(key.to_le_bytes())).or_default().merge(mean);
            }
        }
    }

    /// Opaque texels never share a cell with others.
    #[inline]
    fn key(&self, texel: Texel) -> u32 {
        let mask = u8::MAX << self.dropped_bits;
        let alpha_mask = if texel[3] == 255 { 255 } else { mask };
        u32::from_le_bytes(texel) & u32::from_le_bytes([mask, mask, mask, alpha_mask])
    }

    /// The different texels in order, if each still has a cell to itself.
    pub fn texels(&self) -> Option<Vec<Texel>> {
        if self.dropped_bits > 0 {
            return None;
        }
        Some(self.keys().into_iter().map(u32::to_le_bytes).collect())
    }

    pub fn cells(&self) -> Vec<Cell> {
        let means = self.keys().into_iter().map(|key| self.cells[&key]);
        means.map(|mean| Cell { point: mean.point(), count: mean.count }).collect()
    }

    fn keys(&self) -> Vec<u32> {
        let mut keys = Vec::from_iter(self.cells.keys().copied());
        keys.sort_unstable();
        keys
    }
}
