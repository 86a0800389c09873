//! The collision shapes of a tile layer, with solid cells merged into rectangles.

use super::cells::FoundCells;
use super::layer_cells::LayerCells;
use super::{Cell, Grid, Layer, Orientation, Rect, Result, Shape, Tile, TileShape, World};

/// A shape for a physics engine, in world coordinates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider<'w> {
    /// The kind of outline.
    pub shape: Shape,
    /// The bounding box, which a rectangle or an ellipse fills.
    pub bounds: Rect,
    /// The vertices of a polygon or a polyline.
    pub points: Vec<[f64; 2]>,
    /// The tile or the IntGrid value. Merged cells have the same value, class and properties.
    pub tile: &'w Tile,
    /// The tile's collision shape that this comes from, if any, for its name and properties.
    pub tile_shape: Option<&'w TileShape>,
}

/// Solid cells side by side in one row.
struct Run<'w> {
    first: Cell<'w>,
    last_column: i32,
    /// The index of its collider, which may have begun in an earlier row.
    collider: usize,
}

impl World<'_> {
    /// Returns the colliders of a tile layer that overlap or touch `area`.
    ///
    /// On an orthogonal grid, the solid cells in the area are merged into rectangles. On any other,
    /// each is a polygon.
    pub fn colliders<'w>(&'w self, layer: &'w Layer, area: Rect) -> Result<Vec<Collider<'w>>> {
        in_area(LayerCells::new(self, layer, None), area)
    }
}

pub(super) fn in_area(found: FoundCells<'_>, area: Rect) -> Result<Vec<Collider<'_>>> {
    let Some(cells) = found?.filter(|cells| cells.layer.solid != Some(false)) else {
        return Ok(Vec::new());
    };
    let layer = cells.layer;
    let grid = &layer.grid;
    let range = cells.reaching(area.for_y_axis(cells.world.y_axis()));
    let mut colliders = Vec::new();
    let mut merger = Merger::default();
    let mut last_solid = None;
    for cell in cells.in_range(range) {
        let cell @ Cell { column, row, tile } = cell?;
        if !tile.solid && layer.solid.is_none() {
            let shapes = tile.shapes.iter().map(|shape| place(shape, cell, grid));
            colliders.extend(shapes.filter(|collider| collider.bounds.intersects(&area)));
            continue;
        }
        // Of the tiles that are stacked in a cell, only the first counts.
        let bounds = grid.cell_bounds(column, row);
        if last_solid.replace([column, row]) == Some([column, row]) || !bounds.intersects(&area) {
            continue;
        }
        if grid.orientation == Orientation::Orthogonal {
            merger.add(cell, grid);
        } else {
            let points = grid.cell_outline(column, row);
            colliders.push(Collider { shape: Shape::Polygon, points, ..solid(tile, bounds) });
        }
    }
    merger.end_row(grid);
    merger.rectangles.append(&mut colliders);
    Ok(merger.rectangles)
}

fn solid(tile: &Tile, bounds: Rect) -> Collider<'_> {
    let tile_shape = if tile.solid { tile.shapes.first() } else { None };
    Collider { shape: Shape::Rectangle, bounds, points: Vec::new(), tile, tile_shape }
}

fn place<'w>(tile_shape: &'w TileShape, cell: Cell<'w>, grid: &Grid) -> Collider<'w> {
    let to_world = |&point| grid.to_world(cell.column, cell.row, point);
    let mut points = Vec::from_iter(tile_shape.points.iter().map(to_world));
    let bounds = Rect::around_points(points.iter().copied());
    let shape = tile_shape.shape;
    if !shape.has_points() {
        points.clear();
    }
    Collider { shape, bounds, points, tile: cell.tile, tile_shape: Some(tile_shape) }
}

/// Joins cells into runs, and each run to one of the same width just above it.
#[derive(Default)]
struct Merger<'w> {
    rectangles: Vec<Collider<'w>>,
    above: Vec<Run<'w>>,
    current: Vec<Run<'w>>,
}

impl<'w> Merger<'w> {
    /// Cells must come row by row.
    fn add(&mut self, cell: Cell<'w>, grid: &Grid) {
        if let Some(run) = self.current.last_mut() {
            if run.first.row != cell.row {
                self.end_row(grid);
            } else if run.last_column + 1 == cell.column && collide_alike(run.first.tile, cell.tile)
            {
                run.last_column = cell.column;
                return;
            }
        }
        self.current.push(Run { first: cell, last_column: cell.column, collider: 0 });
    }

    fn end_row(&mut self, grid: &Grid) {
        for run in &mut self.current {
            let Cell { column, row, tile } = run.first;
            let bounds =
                grid.cell_bounds(column, row).union(grid.cell_bounds(run.last_column, row));
            let found = self.above.binary_search_by_key(&column, |above| above.first.column);
            if let Ok(above) = found.map(|index| &self.above[index])
                && above.first.row + 1 == row
                && above.last_column == run.last_column
                && collide_alike(above.first.tile, tile)
            {
                run.collider = above.collider;
                let merged = &mut self.rectangles[run.collider].bounds;
                *merged = merged.union(bounds);
            } else {
                run.collider = self.rectangles.len();
                self.rectangles.push(solid(tile, bounds));
            }
        }
        std::mem::swap(&mut self.above, &mut self.current);
        self.current.clear();
    }
}

/// Whether a game could tell the colliders of two solid tiles apart only by their sprites.
fn collide_alike(a: &Tile, b: &Tile) -> bool {
    fn labels(tile: &Tile) -> Option<(&String, &super::Properties)> {
        let shape = tile.shapes.first().filter(|_| tile.solid)?;
        let is_plain = shape.name.is_empty() && shape.properties.is_empty();
        if is_plain { None } else { Some((&shape.name, &shape.properties)) }
    }
    std::ptr::eq(a, b)
        || (a.value == b.value
            && a.class == b.class
            && a.properties == b.properties
            && labels(a) == labels(b))
}
