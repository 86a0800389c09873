//! A world too large to arrange at once is cut into vertical slabs, and each slab into partitions.

use std::collections::BTreeMap;
use std::io;

use assetc_runtime::world::YAxis;
use assetc_runtime::world::format::Kind;

use super::Workspace;
use super::row::Row;
use super::sorter::Sorter;

/// A sample of the rows' positions. It is picked by id, so that the order of the rows has no effect.
#[derive(Default)]
pub struct Sample(BTreeMap<u64, [f64; 2]>);

impl Sample {
    const SIZE: usize = 1024;

    #[inline]
    pub fn offer(&mut self, row: &Row<'_>) {
        let hash = row.id.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        if self.0.len() < Self::SIZE
            || self.0.last_key_value().is_some_and(|(last, _)| hash < *last)
        {
            self.0.insert(hash, row.pose.position);
            if self.0.len() > Self::SIZE {
                self.0.pop_last();
            }
        }
    }

    /// How many of `partitions` a slab should have for them to be about square.
    pub fn partitions_per_slab(&self, partitions: usize) -> usize {
        // Between quartiles, which a far-off object does not move.
        let [width, height] = [0, 1].map(|axis| {
            let mut values: Vec<f64> = self.0.values().map(|position| position[axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            1.0 + values[values.len() * 3 / 4] - values[values.len() / 4]
        });
        let slabs = (partitions as f64 * width / height).sqrt().round() as usize;
        partitions.div_ceil(slabs.clamp(1, partitions))
    }
}

/// Takes rows in any order, and gives them back by slab and then from top to bottom.
pub struct Slabs<'a> {
    workspace: Workspace<'a>,
    kinds: &'a [Kind],
    y_axis: YAxis,
    by_x: Sorter<'a>,
}

impl<'a> Slabs<'a> {
    pub fn new(workspace: Workspace<'a>, kinds: &'a [Kind], y_axis: YAxis) -> Self {
        Self { workspace, kinds, y_axis, by_x: Sorter::new(workspace) }
    }

    pub fn push(&mut self, rank: u32, row: &Row<'_>) -> io::Result<()> {
        let [x, _] = row.bounds(self.kinds, self.y_axis).centre();
        self.by_x.push(key(x, rank), |out| row.write(out))
    }

    pub fn drain(
        self,
        slab_size: usize,
        mut visit: impl FnMut(u32, &Row<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut by_y = Sorter::new(self.workspace);
        let mut count = 0usize;
        let mut visit_slab =
            |slab: Sorter<'_>| slab.drain(|key, row| visit(key as u32, &Row::read(row)));
        self.by_x.drain(|by_x, bytes| {
            let [_, y] = Row::read(bytes).bounds(self.kinds, self.y_axis).centre();
            // Every other slab is taken upward, so that one partition always adjoins the next.
            let y = if (count / slab_size).is_multiple_of(2) { y } else { -y };
            by_y.push(key(y, by_x as u32), |out| out.extend_from_slice(bytes))?;
            count += 1;
            if count.is_multiple_of(slab_size) {
                visit_slab(std::mem::replace(&mut by_y, Sorter::new(self.workspace)))?;
            }
            Ok(())
        })?;
        visit_slab(by_y)
    }
}

/// Sorts as the coordinate does, and then by rank.
fn key(coordinate: f64, rank: u32) -> u128 {
    let bits = coordinate.to_bits();
    let ordered = if coordinate.is_sign_negative() { !bits } else { bits | 1 << 63 };
    u128::from(ordered) << 64 | u128::from(rank)
}
