//! A few cells of a tile layer, which show how far a resize has moved the others.

use super::fingerprint::hash;
use crate::world::save::encoding::{Input, Output};
use crate::world::{CellRange, Layer, Result, World};

/// How many columns and rows are sampled, evenly from the first to the last.
const SIDE: i64 = 8;

/// A hash of each sampled cell, row by row.
#[derive(Clone)]
pub struct CellSample(Vec<u32>);

impl CellSample {
    /// Samples a range of a layer, after moving the range by `shift`.
    pub fn of(world: &World<'_>, layer: &Layer, range: CellRange, shift: [i32; 2]) -> Result<Self> {
        let mut hashes = Vec::new();
        for index in 0..SIDE * SIDE {
            let steps = [index % SIDE, index / SIDE];
            let [column, row] = [0, 1].map(|axis| {
                let [min, max] = [range.min[axis], range.max[axis]].map(i64::from);
                (min + (max - min) * steps[axis] / (SIDE - 1) + i64::from(shift[axis])) as i32
            });
            hashes.push(world.tile_at(layer, column, row)?.map_or(0, |tile| {
                hash(tile.sprite.as_deref().unwrap_or_default()) ^ tile.value as u32
            }));
        }
        Ok(Self(hashes))
    }

    pub fn count_same(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).filter(|(a, b)| a == b).count()
    }

    pub fn write(&self, out: &mut Output) {
        for &hash in &self.0 {
            out.u32(hash);
        }
    }

    pub fn read(input: &mut Input<'_>) -> Result<Self> {
        Ok(Self((0..SIDE * SIDE).map(|_| input.u32()).collect::<Result<_>>()?))
    }
}
