//! The cells of one tile layer, with any changes that a save has made to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::chunk::{self, CELLS, Plane};
use super::{CellRange, Layer, Rect, Result, Tile, TileLayer, World};

/// For each cell of a chunk, 0 if it is as built, or else 1 more than an index into the palette.
pub type ChangedChunk = [u16; CELLS];

/// What a save has put in the cells of a layer.
#[derive(Clone)]
pub struct CellChanges {
    /// By row, and then by column.
    pub chunks: BTreeMap<(i32, i32), Arc<ChangedChunk>>,
    /// The cell values that replace a cell's stack: an IntGrid value, and a picture. 0 is none.
    pub palette: Vec<[u32; 2]>,
    /// The tiles of the cell values that follow the layer's own.
    pub tiles: Vec<Tile>,
    /// The layer's range and reach, grown to hold the changes.
    pub range: CellRange,
    pub reach: Rect,
    /// A number that no other state of any layer has had.
    pub version: u64,
}

#[derive(Clone, Copy)]
pub struct LayerCells<'w> {
    pub(super) world: &'w World<'w>,
    pub layer: &'w TileLayer,
    all_tiles: &'w [Tile],
    changes: Option<&'w CellChanges>,
}

impl<'w> LayerCells<'w> {
    /// Returns `None` unless it is a tile layer.
    pub fn new(
        world: &'w World<'w>,
        layer: &'w Layer,
        changes: Option<&'w CellChanges>,
    ) -> Result<Option<Self>> {
        let Some(layer) = layer.tile_layer() else { return Ok(None) };
        Ok(Some(Self { world, layer, all_tiles: &world.level_table()?.tiles, changes }))
    }

    pub fn has_changes(&self) -> bool {
        self.changes.is_some()
    }

    /// Returns a number that changes whenever the cells do.
    pub fn version(&self) -> u64 {
        self.changes.map_or(0, |changes| changes.version)
    }

    pub(super) fn range(&self) -> CellRange {
        self.changes.map_or(self.layer.range, |changes| changes.range)
    }

    /// Returns the cells whose pictures or shapes may reach into an area, which has y down.
    pub fn reaching(&self, area: Rect) -> CellRange {
        let reach =
            self.changes.map_or(Rect::from_edges(self.layer.reach), |changes| changes.reach);
        self.layer.grid.cells_reaching(area, &reach, self.range())
    }

    pub fn max_value(&self) -> usize {
        self.layer.tiles.len() + self.changes.map_or(0, |changes| changes.tiles.len())
    }

    /// Returns `None` for an empty cell, or if the layer is from a world with other tiles.
    #[inline]
    pub fn tile(&self, value: usize) -> Option<&'w Tile> {
        match self.layer.tiles.get(value.checked_sub(1)?) {
            Some(&number) => self.all_tiles.get(number as usize),
            None => self.changes?.tiles.get(value - 1 - self.layer.tiles.len()),
        }
    }

    /// Calls `visit` once with the column, the row and any bytes of each chunk that may have cells.
    pub fn visit_chunks(
        &self,
        chunks: CellRange,
        mut visit: impl FnMut([i32; 2], Option<&'w [u8]>) -> Result<()>,
    ) -> Result<()> {
        let changed = self.changes.map(|changes| &changes.chunks);
        self.world.visit_chunks(self.layer, chunks, |[column, row], bytes| {
            if changed.is_some_and(|changed| changed.contains_key(&(row, column))) {
                return Ok(());
            }
            visit([column, row], Some(bytes))
        })?;
        let Some(changed) = changed else { return Ok(()) };
        let CellRange { min, max } = chunks;
        let mut from = (min[1], min[0]);
        while let Some((&(row, column), _)) = changed.range(from..).next()
            && row <= max[1]
        {
            from = if column < min[0] {
                (row, min[0])
            } else if column > max[0] {
                (row + 1, min[0])
            } else {
                visit([column, row], self.world.chunk(self.layer, [column, row])?)?;
                (row, column + 1)
            };
        }
        Ok(())
    }

    /// Appends the planes of a chunk that was visited, and returns their number.
    pub fn decode(
        &self,
        [column, row]: [i32; 2],
        bytes: Option<&[u8]>,
        planes: &mut Vec<Plane>,
    ) -> Result<usize> {
        let first = planes.len();
        if let Some(bytes) = bytes {
            chunk::decode(bytes, self.layer.tiles.len(), planes)?;
        }
        if let Some(changes) = self.changes
            && let Some(changed) = changes.chunks.get(&(row, column))
        {
            // Pictures go where the layer has its own, so that neighbours overlap in the same order.
            let has_values = |value| self.tile(value).is_some_and(|tile| tile.sprite.is_none());
            let built = planes.get(first).into_iter().flatten().map(|&value| value as usize);
            let is_above_values = built.into_iter().any(has_values);
            planes.resize(planes.len().max(first + 2), [0; CELLS]);
            for (index, &number) in changed.iter().enumerate().filter(|(_, number)| **number > 0) {
                let mut stack = changes.palette[usize::from(number) - 1];
                if stack[0] == 0 && !is_above_values {
                    stack.reverse();
                }
                for (depth, plane) in planes[first..].iter_mut().enumerate() {
                    plane[index] = stack.get(depth).copied().unwrap_or(0);
                }
            }
        }
        Ok(planes.len() - first)
    }
}
