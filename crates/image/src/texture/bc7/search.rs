//! Trying a block's modes, the likeliest first.

use std::array::from_fn;

use wide::f32x16;

use super::block::Block;
use super::layout::{Candidate, MODES, Shape};
use super::line::Subset;
use super::partitions::{Spread, masks};
use crate::texture::lanes::sum_16;

#[derive(Clone, Copy)]
pub struct Settings {
    /// The search ends once a block's error is this small.
    pub good_enough: f32,
    /// How many partitions each mode tries: those of two subsets, and those of three.
    pub partitions: [usize; 2],
    /// How many channels are tried on a line of their own, alpha first.
    pub rotations: usize,
    /// A first fit is refined if its error is within this multiple of the best so far.
    pub margin: f32,
    pub refinements: usize,
}

struct Search<'a> {
    block: &'a Block,
    settings: Settings,
    /// The error of the modes that have no alpha.
    opaque_error: f32,
    best: Candidate,
}

pub fn search(block: &Block, settings: Settings) -> Candidate {
    let transparency = 255.0 - block.values[3];
    let opaque_error = sum_16(block.weights[3] * transparency * transparency);
    let best = Candidate { error: f32::INFINITY, ..Candidate::default() };
    let mut search = Search { block, settings, opaque_error, best };
    search.try_shape(Shape { mode: 6, ..Shape::default() });
    if opaque_error > 0.0 {
        search.try_rotation(0);
        search.try_partitions::<4>(&[7]);
    }
    search.try_partitions::<3>(&[1, 3]);
    for rotation in usize::from(opaque_error > 0.0)..settings.rotations {
        search.try_rotation(rotation);
    }
    search.try_partitions::<3>(&[0, 2]);
    search.best
}

impl Search<'_> {
    fn is_done(&self) -> bool {
        self.best.error <= self.settings.good_enough
    }

    fn try_rotation(&mut self, rotation: usize) {
        for (mode, swaps_indices) in [(5, false), (4, false), (4, true)] {
            self.try_shape(Shape { mode, rotation, swaps_indices, partition: 0 });
        }
    }

    /// The modes have the same number of subsets, and `N` channels.
    fn try_partitions<const N: usize>(&mut self, modes: &[usize]) {
        let subsets = MODES[modes[0]].subsets;
        let tries = self.settings.partitions[subsets - 2];
        if tries == 0 || self.is_done() || (N == 3 && self.opaque_error >= self.best.error) {
            return;
        }
        let spread = Spread::new::<N>(self.block, subsets);
        for &mode in modes {
            let count = 1 << MODES[mode].partition_bits;
            for partition in spread.ranked(count, MODES[mode].precision.index_bits).take(tries) {
                self.try_shape(Shape { mode, partition, ..Shape::default() });
            }
        }
    }

    fn try_shape(&mut self, shape: Shape) {
        if self.is_done() {
            return;
        }
        if let Some(candidate) = self.fit(shape)
            && candidate.error < self.best.error
        {
            self.best = candidate;
        }
    }

    /// Gives up once the error is no better than the best.
    fn fit(&self, shape: Shape) -> Option<Candidate> {
        let limit = self.best.error * self.settings.margin;
        let mode = &MODES[shape.mode];
        let (precision, scalar) = shape.precisions();
        let refinements = self.settings.refinements;
        let mut channels = [0, 1, 2, 3];
        channels.swap(3, (shape.rotation + 3) % 4);
        let mut candidate = Candidate { shape, ..Candidate::default() };
        if mode.channels == 3 && scalar.is_none() {
            candidate.error = self.opaque_error;
        }
        let masks = masks(mode.subsets, shape.partition);
        for (line, &mask) in candidate.lines.iter_mut().zip(&masks[..mode.subsets]) {
            let room = limit - candidate.error;
            *line = if mode.channels == 4 {
                self.subset::<4>(&channels, mask).fit(precision, refinements, room)
            } else {
                self.subset::<3>(&channels, mask).fit(precision, refinements, room)
            };
            candidate.error += line.error;
            if candidate.error >= self.best.error {
                return None;
            }
        }
        if let Some(precision) = scalar {
            let room = limit - candidate.error;
            candidate.lines[1] =
                self.subset::<1>(&channels[3..], u16::MAX).fit(precision, refinements, room);
            candidate.error += candidate.lines[1].error;
        }
        Some(candidate)
    }

    fn subset<const N: usize>(&self, channels: &[usize], mask: u16) -> Subset<N> {
        let members = f32x16::from_array(from_fn(|at| f32::from(mask >> at & 1)));
        Subset {
            values: from_fn(|c| self.block.values[channels[c]]),
            weights: from_fn(|c| self.block.weights[channels[c]] * members),
        }
    }
}
