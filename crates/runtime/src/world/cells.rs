//! Reading the cells of a tile layer.

use super::chunk::{self, SIDE};
use super::{CellRange, Layer, Rect, Result, Tile, TileLayer, World};

/// A tile or an IntGrid value, in its cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell<'w> {
    /// The cell's column, as the editor counts them.
    pub column: i32,
    /// The cell's row, counted down the screen.
    pub row: i32,
    /// What the cell holds.
    pub tile: &'w Tile,
}

impl World<'_> {
    /// Returns what is in the cells of a layer whose bounding boxes overlap or touch `area`.
    ///
    /// Cells come row by row. In one cell, an IntGrid value comes first, and then the tiles from
    /// the bottom up. A layer that is not a tile layer has no cells.
    pub fn cells<'w>(
        &'w self,
        layer: &'w Layer,
        area: Rect,
    ) -> impl Iterator<Item = Result<Cell<'w>>> {
        layer.tile_layer().into_iter().flat_map(move |layer| {
            let grid = &layer.grid;
            let down = area.for_y_axis(self.y_axis());
            let range = grid.cells_reaching(down, &grid.cell_box(), layer.range);
            self.cells_in(layer, range).filter(move |cell| match cell {
                Ok(cell) => grid.cell_bounds(cell.column, cell.row).intersects(&area),
                Err(_) => true,
            })
        })
    }

    /// Returns the top tile in a cell of a layer, or else its IntGrid value.
    ///
    /// This decodes a chunk. To read many cells, [`Self::cells`] is much faster.
    pub fn tile_at(&self, layer: &Layer, column: i32, row: i32) -> Result<Option<&Tile>> {
        Ok(self.stack_at(layer, [column, row])?.last().map(|cell| cell.tile))
    }

    /// Returns the IntGrid value in a cell of a layer, or 0 if it has none.
    pub fn value_at(&self, layer: &Layer, column: i32, row: i32) -> Result<i64> {
        Ok(self.stack_at(layer, [column, row])?.first().map_or(0, |cell| cell.tile.value))
    }

    fn stack_at(&self, layer: &Layer, cell: [i32; 2]) -> Result<Vec<Cell<'_>>> {
        let Some(layer) = layer.tile_layer() else { return Ok(Vec::new()) };
        self.cells_in(layer, CellRange { min: cell, max: cell }).collect()
    }

    /// Returns what is in a range of cells, row by row. It decodes one row of chunks at a time.
    pub(super) fn cells_in<'w>(
        &'w self,
        layer: &TileLayer,
        range: CellRange,
    ) -> impl Iterator<Item = Result<Cell<'w>>> {
        let mut rows = Vec::new();
        let listed = self.visit_chunks(layer, range.chunks(), |[_, row], _| {
            rows.push(row);
            Ok(())
        });
        rows.sort_unstable();
        rows.dedup();
        let strips = rows.into_iter().flat_map(move |row| {
            let mut cells = Vec::new();
            let error = self.read_strip(layer, range, row, &mut cells).err();
            cells.into_iter().map(Ok).chain(error.map(Err))
        });
        listed.err().map(Err).into_iter().chain(strips)
    }

    /// Appends the cells of a range that are in one row of chunks.
    fn read_strip<'w>(
        &'w self,
        layer: &TileLayer,
        range: CellRange,
        chunk_row: i32,
        cells: &mut Vec<Cell<'w>>,
    ) -> Result<()> {
        let tiles = &self.level_table()?.tiles;
        let mut strip = range.chunks();
        strip.min[1] = chunk_row;
        strip.max[1] = chunk_row;
        let mut planes = Vec::new();
        let mut chunks = Vec::new();
        self.visit_chunks(layer, strip, |[column, _], bytes| {
            let first = planes.len();
            chunk::decode(bytes, layer.tiles.len(), &mut planes)?;
            chunks.push((column, first..planes.len()));
            Ok(())
        })?;

        let span = |axis: usize, chunk: i32| {
            range.min[axis].max(chunk * SIDE)..=range.max[axis].min(chunk * SIDE + (SIDE - 1))
        };
        for row in span(1, chunk_row) {
            for (chunk_column, own_planes) in &chunks {
                for column in span(0, *chunk_column) {
                    for plane in &planes[own_planes.clone()] {
                        let value = plane[chunk::index_of(column, row)] as usize;
                        // A layer from another world may name a tile that this one lacks.
                        if value > 0
                            && let Some(tile) = tiles.get(layer.tiles[value - 1] as usize)
                        {
                            cells.push(Cell { column, row, tile });
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
