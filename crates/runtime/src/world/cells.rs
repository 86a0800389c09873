//! Reading the cells of a tile layer.

use super::chunk::{self, SIDE};
use super::layer_cells::LayerCells;
use super::{CellRange, Layer, Rect, Result, Tile, World};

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

/// The cells of a layer, `None` for a layer that has no cells, or the error from finding them.
pub(super) type FoundCells<'w> = Result<Option<LayerCells<'w>>>;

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
        in_area(LayerCells::new(self, layer, None), area)
    }

    /// Returns the top tile in a cell of a layer, or else its IntGrid value.
    ///
    /// This decodes a chunk. To read many cells, [`Self::cells`] is much faster.
    pub fn tile_at<'w>(
        &'w self,
        layer: &'w Layer,
        column: i32,
        row: i32,
    ) -> Result<Option<&'w Tile>> {
        tile_at(LayerCells::new(self, layer, None), [column, row])
    }

    /// Returns the IntGrid value in a cell of a layer, or 0 if it has none.
    pub fn value_at(&self, layer: &Layer, column: i32, row: i32) -> Result<i64> {
        value_at(LayerCells::new(self, layer, None), [column, row])
    }
}

pub(super) fn in_area(found: FoundCells<'_>, area: Rect) -> impl Iterator<Item = Result<Cell<'_>>> {
    let (cells, error) = match found {
        Ok(cells) => (cells, None),
        Err(error) => (None, Some(Err(error))),
    };
    error.into_iter().chain(cells.into_iter().flat_map(move |cells| {
        let grid = &cells.layer.grid;
        let down = area.for_y_axis(cells.world.y_axis());
        let range = grid.cells_reaching(down, &grid.cell_box(), cells.range());
        cells.in_range(range).filter(move |cell| match cell {
            Ok(cell) => grid.cell_bounds(cell.column, cell.row).intersects(&area),
            Err(_) => true,
        })
    }))
}

pub(super) fn tile_at(found: FoundCells<'_>, cell: [i32; 2]) -> Result<Option<&Tile>> {
    Ok(stack_at(found, cell)?.last().map(|cell| cell.tile))
}

pub(super) fn value_at(found: FoundCells<'_>, cell: [i32; 2]) -> Result<i64> {
    Ok(stack_at(found, cell)?.first().map_or(0, |cell| cell.tile.value))
}

fn stack_at(found: FoundCells<'_>, cell: [i32; 2]) -> Result<Vec<Cell<'_>>> {
    let Some(cells) = found? else { return Ok(Vec::new()) };
    cells.in_range(CellRange { min: cell, max: cell }).collect()
}

impl<'w> LayerCells<'w> {
    /// Returns what is in a range of cells, row by row. It decodes one row of chunks at a time.
    pub(super) fn in_range(self, range: CellRange) -> impl Iterator<Item = Result<Cell<'w>>> {
        let mut rows = Vec::new();
        let listed = self.visit_chunks(range.chunks(), |[_, row], _| {
            rows.push(row);
            Ok(())
        });
        rows.sort_unstable();
        rows.dedup();
        let strips = rows.into_iter().flat_map(move |row| {
            let mut cells = Vec::new();
            let error = self.read_strip(range, row, &mut cells).err();
            cells.into_iter().map(Ok).chain(error.map(Err))
        });
        listed.err().map(Err).into_iter().chain(strips)
    }

    /// Appends the cells of a range that are in one row of chunks.
    fn read_strip(
        &self,
        range: CellRange,
        chunk_row: i32,
        cells: &mut Vec<Cell<'w>>,
    ) -> Result<()> {
        let mut strip = range.chunks();
        strip.min[1] = chunk_row;
        strip.max[1] = chunk_row;
        let mut planes = Vec::new();
        let mut chunks = Vec::new();
        self.visit_chunks(strip, |position, bytes| {
            let first = planes.len();
            self.decode(position, bytes, &mut planes)?;
            chunks.push((position[0], first..planes.len()));
            Ok(())
        })?;
        chunks.sort_by_key(|(column, _)| *column);

        let span = |axis: usize, chunk: i32| {
            range.min[axis].max(chunk * SIDE)..=range.max[axis].min(chunk * SIDE + (SIDE - 1))
        };
        for row in span(1, chunk_row) {
            for (chunk_column, own_planes) in &chunks {
                for column in span(0, *chunk_column) {
                    for plane in &planes[own_planes.clone()] {
                        if let Some(tile) = self.tile(plane[chunk::index_of(column, row)] as usize)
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
