//! Where the cells of a tile layer are.

use serde::{Deserialize, Serialize};

use super::chunk;
use super::{Rect, YAxis};
use crate::index::is_default;

/// How the cells of a grid are arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles in rows and columns.
    #[default]
    Orthogonal,
    /// Diamonds. Columns run down to the right, and rows down to the left.
    Isometric,
    /// Diamonds or hexagons, with every other row moved right by half a cell.
    StaggeredRows,
    /// Diamonds or hexagons, with every other column moved down by half a cell.
    StaggeredColumns,
}

/// The geometry of a tile layer. Rows are numbered as in the editor, whichever way y grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Grid {
    /// How the cells are arranged.
    #[serde(skip_serializing_if = "is_default")]
    pub orientation: Orientation,
    /// The width and the height of a cell's bounding box.
    pub cell_size: [f64; 2],
    /// The top left of cell (0, 0)'s bounding box before any stagger, with y down.
    #[doc(hidden)]
    pub origin: [f64; 2],
    /// The distance between staggered rows or columns.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "is_default")]
    pub step: f64,
    /// Whether the even rows or columns are the ones that are moved.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "is_default")]
    pub stagger_even: bool,
    /// Whether an orthogonal grid is drawn from its last column, and from its last row.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "is_default")]
    pub reversed: [bool; 2],
    #[serde(skip)]
    pub(super) y_axis: YAxis,
}

/// A rectangle of cells, with both corners included. It is empty if `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellRange {
    /// The first column and row.
    pub min: [i32; 2],
    /// The last column and row.
    pub max: [i32; 2],
}

impl Default for CellRange {
    fn default() -> Self {
        Self { min: [0; 2], max: [-1; 2] }
    }
}

impl CellRange {
    /// Columns and rows lie within this distance of 0, so that their sums do not overflow.
    #[doc(hidden)]
    pub const LIMIT: i32 = 1 << 29;
    const ALL: Self = Self { min: [-Self::LIMIT; 2], max: [Self::LIMIT; 2] };

    /// Returns the number of columns and of rows.
    pub fn size(&self) -> [u64; 2] {
        [0, 1].map(|axis| (i64::from(self.max[axis]) - i64::from(self.min[axis]) + 1).max(0) as u64)
    }

    /// Returns true if the range has no cells.
    pub fn is_empty(&self) -> bool {
        self.size().contains(&0)
    }

    /// Returns true if the cell at this column and row is in the range.
    pub fn contains(&self, cell: [i32; 2]) -> bool {
        (0..2).all(|axis| (self.min[axis]..=self.max[axis]).contains(&cell[axis]))
    }

    /// Returns the smallest range that contains both.
    #[doc(hidden)]
    pub fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// Returns the chunks that hold the cells.
    pub(crate) fn chunks(&self) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        let chunk_of = |cell: i32| cell.div_euclid(chunk::SIDE);
        Self { min: self.min.map(chunk_of), max: self.max.map(chunk_of) }
    }

    pub(super) fn is_within_limit(&self) -> bool {
        Self::ALL.contains(self.min) && Self::ALL.contains(self.max)
    }
}

impl Grid {
    /// Returns the bounding box of a cell, in world coordinates.
    pub fn cell_bounds(&self, column: i32, row: i32) -> Rect {
        self.cell_box().moved_by(self.top_left(column, row)).for_y_axis(self.y_axis)
    }

    /// Returns the column and the row of the cell at a point in the world.
    pub fn cell_at(&self, x: f64, y: f64) -> [i32; 2] {
        let y = y * self.y_axis.sign();
        let near = self.cells_reaching(Rect::point(x, y), &self.cell_box(), CellRange::ALL);
        let mut best = (f64::INFINITY, near.min);
        for row in near.min[1]..=near.max[1] {
            for column in near.min[0]..=near.max[0] {
                let [left, top] = self.top_left(column, row);
                let distance = self.distance_from_centre([x - left, y - top]);
                // A point on an edge belongs to the later cell.
                if distance <= best.0 {
                    best = (distance, [column, row]);
                }
            }
        }
        best.1
    }

    /// Returns the outline of a cell, in world coordinates.
    pub fn cell_outline(&self, column: i32, row: i32) -> Vec<[f64; 2]> {
        let [width, height] = self.cell_size;
        let [inset_x, inset_y] = self.corner_inset();
        let mut points = vec![
            [inset_x, 0.0],
            [width - inset_x, 0.0],
            [width, inset_y],
            [width, height - inset_y],
            [width - inset_x, height],
            [inset_x, height],
            [0.0, height - inset_y],
            [0.0, inset_y],
        ];
        points.dedup();
        if points.first() == points.last() {
            points.pop();
        }
        points.into_iter().map(|point| self.to_world(column, row, point)).collect()
    }

    /// Converts a point that is relative to a cell's top left, with y down.
    pub(super) fn to_world(self, column: i32, row: i32, [x, y]: [f64; 2]) -> [f64; 2] {
        let [left, top] = self.top_left(column, row);
        [left + x, (top + y) * self.y_axis.sign() + 0.0]
    }

    /// Returns how much of each side of its bounding box a cell's outline cuts off at a corner.
    fn corner_inset(&self) -> [f64; 2] {
        let [width, height] = self.cell_size;
        match self.orientation {
            Orientation::Orthogonal => [0.0; 2],
            Orientation::Isometric => [width / 2.0, height / 2.0],
            Orientation::StaggeredRows => [width / 2.0, height - self.step],
            Orientation::StaggeredColumns => [width - self.step, height / 2.0],
        }
    }

    /// Returns 0 at a cell's centre and 1 on its outline, for a point relative to its top left.
    fn distance_from_centre(&self, point: [f64; 2]) -> f64 {
        let [half_width, half_height] = self.cell_size.map(|side| side / 2.0);
        let x = (point[0] - half_width).abs();
        let y = (point[1] - half_height).abs();
        let to_box = (x / half_width).max(y / half_height);
        let [inset_x, inset_y] = self.corner_inset();
        let corner = (half_width - inset_x) * inset_y + half_height * inset_x;
        if corner > 0.0 { to_box.max((x * inset_y + y * inset_x) / corner) } else { to_box }
    }

    /// Returns a cell's bounding box, relative to its top left.
    #[doc(hidden)]
    pub fn cell_box(&self) -> Rect {
        Rect::new(0.0, 0.0, self.cell_size[0], self.cell_size[1])
    }

    /// Returns whether a staggered grid moves this row or column.
    #[inline]
    pub(crate) fn is_staggered(&self, line: i32) -> bool {
        (line & 1 == 1) != self.stagger_even
    }

    /// Returns the top left of a cell's bounding box, relative to the origin.
    #[inline]
    pub(crate) fn offset(&self, column: i32, row: i32) -> [f64; 2] {
        let [width, height] = self.cell_size;
        let [x, y] = [column, row].map(f64::from);
        let stagger = |line| if self.is_staggered(line) { 0.5 } else { 0.0 };
        match self.orientation {
            Orientation::Orthogonal => [x * width, y * height],
            Orientation::Isometric => [(x - y) * width / 2.0, (x + y) * height / 2.0],
            Orientation::StaggeredRows => [(x + stagger(row)) * width, y * self.step],
            Orientation::StaggeredColumns => [x * self.step, (y + stagger(column)) * height],
        }
    }

    /// Returns the top left of a cell's bounding box, with y down.
    #[doc(hidden)]
    pub fn top_left(&self, column: i32, row: i32) -> [f64; 2] {
        let [x, y] = self.offset(column, row);
        [self.origin[0] + x, self.origin[1] + y]
    }

    /// Returns the bounding box of a range of cells, with y down.
    #[doc(hidden)]
    pub fn bounds_of(&self, CellRange { min, max }: CellRange) -> Rect {
        // Two lines from each side include one that is staggered and one that is not.
        let ends = |axis: usize| [min[axis], min[axis] + 1, max[axis] - 1, max[axis]];
        let mut bounds = Rect::EMPTY;
        for row in ends(1) {
            for column in ends(0) {
                if (CellRange { min, max }).contains([column, row]) {
                    bounds = bounds.union(self.cell_box().moved_by(self.top_left(column, row)));
                }
            }
        }
        bounds
    }

    /// Returns a part of `within` that has every cell whose `reach` touches `area`. The reach is
    /// relative to a cell's top left, and both have y down.
    pub(crate) fn cells_reaching(&self, area: Rect, reach: &Rect, within: CellRange) -> CellRange {
        let [width, height] = self.cell_size;
        // The area is narrowed to finite numbers, whose differences are never NaN.
        let finite = |edge: f64| edge.clamp(-1e30, 1e30);
        let left = finite(area.min_x - self.origin[0] - reach.max_x) / width;
        let right = finite(area.max_x - self.origin[0] - reach.min_x) / width;
        let top = finite(area.min_y - self.origin[1] - reach.max_y) / height;
        let bottom = finite(area.max_y - self.origin[1] - reach.min_y) / height;
        if !(left <= right && top <= bottom) {
            return CellRange::default();
        }
        let (min, max) = match self.orientation {
            Orientation::Orthogonal => ([left, top], [right, bottom]),
            Orientation::Isometric => ([top + left, top - right], [bottom + right, bottom - left]),
            Orientation::StaggeredRows => {
                let rows = height / self.step;
                ([left - 0.5, top * rows], [right, bottom * rows])
            }
            Orientation::StaggeredColumns => {
                let columns = width / self.step;
                ([left * columns, top - 0.5], [right * columns, bottom])
            }
        };
        const ROUNDING: f64 = 1e-6;
        CellRange {
            min: [0, 1].map(|axis| within.min[axis].max((min[axis] - ROUNDING).ceil() as i32)),
            max: [0, 1].map(|axis| within.max[axis].min((max[axis] + ROUNDING).floor() as i32)),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_staggered =
            matches!(self.orientation, Orientation::StaggeredRows | Orientation::StaggeredColumns);
        let is_length = |length: f64| (1.0..=f64::from(u32::MAX)).contains(&length);
        self.cell_size.into_iter().all(is_length) && (!is_staggered || is_length(self.step))
    }
}
