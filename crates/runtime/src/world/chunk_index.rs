//! Finding a layer's chunks. They are grouped in regions of 16 by 16, so that a view reads three
//! ranges of the file however large the layer is: the list of regions, a region's table, its chunks.

use super::format::{Section, size_at, u32_at};
use super::{CellRange, Error, Result, TileLayer, World};

const REGION_SIDE: i32 = 16;
const REGION_SIZE: usize = 16;
const ENTRY_SIZE: usize = 8;

/// Returns a layer's part of the cells section. Each chunk comes with its column and row.
pub fn write(mut chunks: Vec<([i32; 2], Vec<u8>)>) -> Vec<u8> {
    let region_of = |[column, row]: [i32; 2]| [row, column].map(|n| n.div_euclid(REGION_SIDE));
    chunks.sort_unstable_by_key(|&([column, row], _)| (region_of([column, row]), row, column));
    let regions = Vec::from_iter(chunks.chunk_by(|a, b| region_of(a.0) == region_of(b.0)));

    let size_of = |region: &[([i32; 2], Vec<u8>)]| {
        4 + region.iter().map(|(_, bytes)| ENTRY_SIZE + bytes.len()).sum::<usize>()
    };
    let mut start = 4 + REGION_SIZE * regions.len();
    let mut out = Vec::with_capacity(start + regions.iter().copied().map(size_of).sum::<usize>());
    out.extend((regions.len() as u32).to_le_bytes());
    for region in &regions {
        out.extend(region_of(region[0].0).map(i32::to_le_bytes).as_flattened());
        out.extend((start as u64).to_le_bytes());
        start += size_of(region);
    }
    for region in regions {
        out.extend((region.len() as u32).to_le_bytes());
        let mut end = 0;
        for (position, bytes) in region {
            let [column, row] = position.map(|n| n.rem_euclid(REGION_SIDE));
            end += bytes.len() as u32;
            out.extend((row * REGION_SIDE + column).to_le_bytes());
            out.extend(end.to_le_bytes());
        }
        for (_, bytes) in region {
            out.extend(bytes);
        }
    }
    out
}

impl World<'_> {
    /// Returns the bytes of the chunk at a column and a row, if it is stored.
    pub(crate) fn chunk(&self, layer: &TileLayer, at: [i32; 2]) -> Result<Option<&[u8]>> {
        let mut found = None;
        self.visit_chunks(layer, CellRange { min: at, max: at }, |_, bytes| {
            found = Some(bytes);
            Ok(())
        })?;
        Ok(found)
    }

    /// Calls `visit` with the column, the row and the bytes of each stored chunk in a range of chunks.
    pub(crate) fn visit_chunks<'w>(
        &'w self,
        layer: &TileLayer,
        chunks: CellRange,
        mut visit: impl FnMut([i32; 2], &'w [u8]) -> Result<()>,
    ) -> Result<()> {
        if chunks.is_empty() {
            return Ok(());
        }
        self.release_memory_if_over_limit();
        let start = usize::try_from(layer.start).unwrap_or(usize::MAX);
        let read = |offset: usize, length| {
            let section = self.header.section(Section::Cells);
            self.blocks.read(section, start.saturating_add(offset), length)
        };
        let region_at = |number: usize| -> Result<_> {
            let bytes = read(number.saturating_mul(REGION_SIZE).saturating_add(4), REGION_SIZE)?;
            Ok(([u32_at(bytes, 4) as i32, u32_at(bytes, 0) as i32], size_at(bytes, 8)))
        };
        let wanted = CellRange {
            min: chunks.min.map(|n| n.div_euclid(REGION_SIDE)),
            max: chunks.max.map(|n| n.div_euclid(REGION_SIDE)),
        };

        let count = u32_at(read(0, 4)?, 0) as usize;
        let mut candidates = 0..count;
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            let ([column, row], _) = region_at(middle)?;
            if (row, column) < (wanted.min[1], wanted.min[0]) {
                candidates.start = middle + 1;
            } else {
                candidates.end = middle;
            }
        }
        for number in candidates.start..count {
            let (region, offset) = region_at(number)?;
            if (region[1], region[0]) > (wanted.max[1], wanted.max[0]) {
                break;
            } else if !wanted.contains(region) {
                continue;
            }
            let table_size = (u32_at(read(offset, 4)?, 0) as usize).saturating_mul(ENTRY_SIZE);
            let table = read(offset + 4, table_size)?;
            let mut chunk_start = 0;
            for entry in table.as_chunks::<ENTRY_SIZE>().0 {
                let place = i32::from(entry[0]);
                let within = [place % REGION_SIDE, place / REGION_SIDE];
                let position = [0, 1].map(|axis| region[axis] * REGION_SIDE + within[axis]);
                let end = u32_at(entry, 4) as usize;
                if end < chunk_start {
                    return Err(Error::Malformed("its chunks are out of order"));
                }
                if chunks.contains(position) {
                    let at = (offset + 4 + table_size).saturating_add(chunk_start);
                    visit(position, read(at, end - chunk_start)?)?;
                }
                chunk_start = end;
            }
        }
        Ok(())
    }
}
