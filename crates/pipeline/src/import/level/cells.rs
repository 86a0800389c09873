//! A layer's cells are compressed as they are read, so a large map is never in memory as plain numbers.

use assetc_runtime::world::chunk::{self, CELLS, Encoder, Plane, SIDE};
use assetc_runtime::world::{CellRange, chunk_index};
use rustc_hash::FxHashMap;

/// The most cells that the layers of one file may have, counted in whole chunks.
pub const MAX_CELLS: u64 = 1 << 29;
/// The most different tiles in one layer.
pub const MAX_TILES: usize = 1 << 18;
/// Once this many planes are uncompressed, they are all compressed.
const MAX_OPEN_PLANES: usize = 4096;

/// A layer's part of the cells section, and what is in it.
pub struct Cells {
    pub bytes: Vec<u8>,
    pub range: CellRange,
    pub count: u64,
}

/// Takes cells in any order.
#[derive(Default)]
pub struct CellsBuilder {
    open: FxHashMap<[i32; 2], Vec<Plane>>,
    open_planes: usize,
    closed: FxHashMap<[i32; 2], Cells>,
    encoder: Encoder,
}

impl CellsBuilder {
    /// Sets cells that lie side by side, starting at this column and row.
    pub fn set(&mut self, [mut column, row]: [i32; 2], plane: usize, mut values: &[u32]) {
        while !values.is_empty() {
            let room = (SIDE - column.rem_euclid(SIDE)) as usize;
            let (part, rest) = values.split_at(room.min(values.len()));
            if part.iter().any(|&value| value != 0) {
                let plane = self.plane([column, row].map(|n| n.div_euclid(SIDE)), plane);
                plane[chunk::index_of(column, row)..][..part.len()].copy_from_slice(part);
            }
            column += part.len() as i32;
            values = rest;
        }
    }

    fn plane(&mut self, position: [i32; 2], plane: usize) -> &mut Plane {
        if self.open_planes > MAX_OPEN_PLANES {
            self.close_all();
        }
        let planes = self.open.entry(position).or_insert_with(|| {
            let mut planes = Vec::with_capacity(1);
            if let Some(closed) = self.closed.remove(&position) {
                self.open_planes += chunk::decode(&closed.bytes, usize::MAX, &mut planes)
                    .expect("it was encoded here");
            }
            planes
        });
        if planes.len() <= plane {
            self.open_planes += plane + 1 - planes.len();
            planes.resize(plane + 1, [0; CELLS]);
        }
        &mut planes[plane]
    }

    fn close_all(&mut self) {
        self.open_planes = 0;
        for (position, planes) in self.open.drain() {
            let [left, top] = position.map(|n| n * SIDE);
            let mut range = CellRange::default();
            let mut count = 0;
            for plane in &planes {
                for (values, row) in plane.chunks(SIDE as usize).zip(top..) {
                    let is_used = |value: &u32| *value != 0;
                    let Some(first) = values.iter().position(is_used) else { continue };
                    let last = values.iter().rposition(is_used).unwrap_or(first);
                    let [min, max] = [first, last].map(|column| [left + column as i32, row]);
                    range = range.union(CellRange { min, max });
                    count += values.iter().copied().filter(is_used).count() as u64;
                }
            }
            let bytes = self.encoder.encode(&planes);
            self.closed.insert(position, Cells { bytes, range, count });
        }
    }

    pub fn finish(mut self) -> Cells {
        self.close_all();
        let mut range = CellRange::default();
        let mut count = 0;
        let mut chunks = Vec::with_capacity(self.closed.len());
        for (position, chunk) in self.closed {
            range = range.union(chunk.range);
            count += chunk.count;
            chunks.push((position, chunk.bytes));
        }
        Cells { bytes: chunk_index::write(chunks), range, count }
    }
}

/// Counts the cells of a file's layers, so that an absurd size is refused before any is read.
#[derive(Default)]
pub struct CellBudget(u64);

impl CellBudget {
    /// Takes a rectangle of cells. The error is a message.
    pub fn take(&mut self, start: [i64; 2], size: [u32; 2]) -> Result<(), String> {
        let limit = i64::from(CellRange::LIMIT);
        let is_near = |axis: usize| (-limit..=limit - i64::from(size[axis])).contains(&start[axis]);
        // A thin strip costs as much as one that fills its chunks.
        let [columns, rows] = size.map(|side| u64::from(side).next_multiple_of(16));
        self.0 = self.0.saturating_add(columns.saturating_mul(rows));
        if self.0 > MAX_CELLS {
            let [width, height] = size;
            Err(format!(
                "with these {width}×{height} cells the file has more than the limit of 536,870,912"
            ))
        } else if !is_near(0) || !is_near(1) {
            Err("these cells are more than 536,870,912 columns or rows from the origin".to_owned())
        } else {
            Ok(())
        }
    }
}
