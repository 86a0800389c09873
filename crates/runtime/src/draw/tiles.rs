//! Drawing a tile layer. The chunks in view stay decoded from one frame to the next.

use std::ops::{Range, RangeInclusive};

use super::Quad;
use super::canvas::Canvas;
use super::sprite_table::Template;
use crate::world::Transform;
use crate::world::chunk::{self, CELLS, Plane, SIDE};
use crate::world::layer_cells::LayerCells;
use crate::world::tile::frame_at;
use crate::world::{CellRange, Error, Layer, Orientation, Rect, Result, Tile, TileLayer};

/// How many cells a view may span for each quad of the list's limit. Most cells of some layers are empty.
const CELLS_PER_QUAD: u64 = 4;

/// What is kept of a layer while it is in view.
#[derive(Default)]
pub struct TileCache {
    /// The version of the cells that it holds.
    version: u64,
    /// The chunks that are decoded.
    chunks: CellRange,
    /// For each of those, row by row, the indices of its planes.
    chunk_planes: Vec<Range<usize>>,
    planes: Vec<Plane>,
    /// The most planes that one of the chunks has.
    depth: usize,
    /// For each cell value, its quad relative to the cell's top left.
    templates: Vec<Option<Template>>,
    /// The cell values of the animated tiles.
    animated: Vec<usize>,
}

impl TileCache {
    /// Forgets the layer, and keeps the memory for another.
    pub fn clear(&mut self) {
        self.chunks = CellRange::default();
        self.templates.clear();
        self.animated.clear();
    }

    pub fn draw(
        &mut self,
        layer: &Layer,
        source: &LayerCells<'_>,
        cells: CellRange,
        canvas: &mut Canvas<'_>,
    ) -> Result<()> {
        let [columns, rows] = cells.size();
        if columns * rows > CELLS_PER_QUAD.saturating_mul(canvas.limit as u64) {
            return Err(Error::ViewTooLarge(canvas.limit));
        }
        if self.version != source.version() {
            self.version = source.version();
            self.clear();
        }
        self.update_templates(layer, source, canvas)?;
        self.decode(source, cells.chunks(), canvas.limit)?;
        canvas.is_animated |= !self.animated.is_empty();

        let first_quad = canvas.quads.len();
        let tiles = source.layer;
        let grid = &tiles.grid;
        let view = canvas.view.area;
        let shift = [grid.origin[0] - view.min_x, grid.origin[1] - view.min_y];
        let drawer = Drawer { cache: self, tiles, shift, screen: canvas.screen() };
        for plane in 0..self.depth {
            drawer.draw_plane(plane, cells, canvas)?;
        }
        if canvas.view.scale != 1.0 {
            for quad in &mut canvas.quads[first_quad..] {
                quad.corners = quad.corners.map(|at| at.map(|n| n * canvas.view.scale as f32));
            }
        }
        Ok(())
    }

    fn update_templates(
        &mut self,
        layer: &Layer,
        source: &LayerCells<'_>,
        canvas: &Canvas<'_>,
    ) -> Result<()> {
        let tile_of = |value| source.tile(value).expect("the level table was checked");
        if self.templates.is_empty() {
            self.templates.push(None);
            for value in 1..=source.max_value() {
                self.templates.push(template(tile_of(value), layer, canvas)?);
                if !tile_of(value).frames.is_empty() {
                    self.animated.push(value);
                }
            }
        } else {
            for &value in &self.animated {
                self.templates[value] = template(tile_of(value), layer, canvas)?;
            }
        }
        Ok(())
    }

    /// Makes sure that these chunks are decoded.
    fn decode(&mut self, source: &LayerCells<'_>, chunks: CellRange, limit: usize) -> Result<()> {
        if self.chunks.contains(chunks.min) && self.chunks.contains(chunks.max) {
            return Ok(());
        }
        let [columns, rows] = chunks.size().map(|count| count as usize);
        self.chunks = chunks;
        self.depth = 0;
        self.planes.clear();
        self.chunk_planes.clear();
        // A view of the same size may span one more chunk each way, and must not allocate then.
        self.chunk_planes.reserve((columns + 1) * (rows + 1));
        self.planes.reserve(((columns + 1) * (rows + 1)).min(CELLS));
        self.chunk_planes.resize(columns * rows, 0..0);
        source.visit_chunks(chunks, |[column, row], bytes| {
            let first = self.planes.len();
            let planes = source.decode([column, row], bytes, &mut self.planes)?;
            self.depth = self.depth.max(planes);
            let index = self.chunk_index(column, row);
            self.chunk_planes[index] = first..first + planes;
            // This bounds the memory that deep stacks take.
            let is_too_much = self.planes.len() > limit / 64 + 4 * chunk::MAX_PLANES;
            if is_too_much { Err(Error::ViewTooLarge(limit)) } else { Ok(()) }
        })
    }

    #[inline]
    fn chunk_index(&self, column: i32, row: i32) -> usize {
        let CellRange { min, max } = self.chunks;
        (row - min[1]) as usize * (max[0] - min[0] + 1) as usize + (column - min[0]) as usize
    }

    /// Returns one of the planes of the chunk that has this cell.
    #[inline]
    fn plane_at(&self, column: i32, row: i32, plane: usize) -> Option<&Plane> {
        let index = self.chunk_index(column.div_euclid(SIDE), row.div_euclid(SIDE));
        self.planes[self.chunk_planes[index].clone()].get(plane)
    }
}

fn template(tile: &Tile, layer: &Layer, canvas: &Canvas<'_>) -> Result<Option<Template>> {
    let (id, transform) = match (frame_at(&tile.frames, canvas.seconds), &tile.sprite) {
        (Some(frame), _) => (&frame.sprite, frame.transform.unwrap_or(tile.transform)),
        (None, Some(sprite)) => (sprite, tile.transform),
        (None, None) => return Ok(None),
    };
    let like =
        Quad::blank(layer.number, canvas.sprites.color(layer.tint, layer.opacity * tile.opacity));
    Ok(canvas.sprites.template(canvas.sprite_number(id)?, &transform, &Transform::UNIT, &like))
}

struct Drawer<'a> {
    cache: &'a TileCache,
    tiles: &'a TileLayer,
    /// Where the grid's origin is on the screen.
    shift: [f64; 2],
    screen: Rect,
}

impl Drawer<'_> {
    /// Draws cells in the editor's order, which matters where tiles overlap.
    fn draw_plane(&self, plane: usize, cells: CellRange, canvas: &mut Canvas<'_>) -> Result<()> {
        let CellRange { min, max } = cells;
        let grid = &self.tiles.grid;
        if grid.orientation == Orientation::Isometric {
            for sum in min[0] + min[1]..=max[0] + max[1] {
                for column in min[0].max(sum - max[1])..=max[0].min(sum - min[1]) {
                    self.draw_cell(plane, column, sum - column, canvas.quads);
                }
                canvas.check_room(0.0)?;
            }
            return Ok(());
        }
        for number in 0..=max[1] - min[1] {
            let row = if grid.reversed[1] { max[1] - number } else { min[1] + number };
            let first_quad = canvas.quads.len();
            if grid.orientation == Orientation::StaggeredColumns {
                for is_lower in [false, true] {
                    let first = min[0] + i32::from(grid.is_staggered(min[0]) != is_lower);
                    for column in (first..=max[0]).step_by(2) {
                        self.draw_cell(plane, column, row, canvas.quads);
                    }
                }
            } else {
                self.draw_row(plane, min[0]..=max[0], row, canvas.quads);
            }
            if grid.reversed[0] {
                canvas.quads[first_quad..].reverse();
            }
            canvas.check_room(0.0)?;
        }
        Ok(())
    }

    /// Draws cells that lie side by side, a chunk at a time.
    fn draw_row(
        &self,
        plane: usize,
        columns: RangeInclusive<i32>,
        row: i32,
        quads: &mut Vec<Quad>,
    ) {
        let grid = &self.tiles.grid;
        let mut column = *columns.start();
        while column <= *columns.end() {
            let last = (column | (SIDE - 1)).min(*columns.end());
            if let Some(values) = self.cache.plane_at(column, row, plane) {
                let [mut x, y] = grid.offset(column, row);
                for &value in &values[chunk::index_of(column, row)..=chunk::index_of(last, row)] {
                    self.draw_value(value, [x, y], quads);
                    x += grid.cell_size[0];
                }
            }
            column = last + 1;
        }
    }

    #[inline]
    fn draw_cell(&self, plane: usize, column: i32, row: i32, quads: &mut Vec<Quad>) {
        if let Some(values) = self.cache.plane_at(column, row, plane) {
            let value = values[chunk::index_of(column, row)];
            self.draw_value(value, self.tiles.grid.offset(column, row), quads);
        }
    }

    #[inline(always)]
    fn draw_value(&self, value: u32, [x, y]: [f64; 2], quads: &mut Vec<Quad>) {
        let Some(template) = &self.cache.templates[value as usize] else { return };
        let [shift_x, shift_y] = self.shift;
        if template.bounds.moved_by([x + shift_x, y + shift_y]).overlaps(&self.screen) {
            // The inner sums are exact, so neighbours get the very same edge, and leave no crack.
            let place = |[u, v]: [f64; 2]| [((x + u) + shift_x) as f32, ((y + v) + shift_y) as f32];
            quads.push(Quad { corners: template.corners.map(place), ..template.quad });
        }
    }
}
