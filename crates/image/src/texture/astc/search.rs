//! Finds a good encoding of one block.
//!
//! For each shape that is tried, the error of every way of sharing out the bits is estimated.
//! Only the most promising are really encoded.

use wide::{f32x4, f32x16};

use super::block::Block;
use super::grids::GRIDS;
use super::layout::{Encoded, Shape};
use super::lines::{Fit, Positions};
use super::modes::Choice;
use super::partitions::{PATTERNS, Partitioning, Ranking};
use super::ranges::WEIGHT_RANGES;
use super::{lines, modes};
use crate::texture::lanes::{round, sum, sum_16};

/// A plan is dropped if its estimate is this many times the best error so far.
const MARGIN: f32 = 1.2;
/// The shares of the errors from rounding weights and endpoints that are left after refitting.
/// They were found by trial.
const WEIGHT_ROUNDING: f32 = 0.65;
const ENDPOINT_ROUNDING: f32 = 0.03;

#[derive(Clone, Copy)]
pub struct Settings {
    /// The search stops at this sum of squared errors.
    pub good_enough: f32,
    /// For two and three partitions: the patterns that are ranked, and those that are fitted.
    pub patterns: [(usize, usize); 2],
    /// The most plans that are encoded at each stage.
    pub plans: usize,
    /// Whether one plane may have a smaller grid too. Two are so short of bits that they always may.
    pub all_grids: bool,
}

/// One way of sharing out the bits.
#[derive(Clone, Copy)]
struct Plan {
    estimate: f32,
    fit: usize,
    weight_range: usize,
    modes: [u8; 3],
}

struct Search<'a> {
    block: &'a Block,
    settings: Settings,
    best: Option<Encoded>,
    error: f32,
}

pub fn search(block: &Block, settings: Settings) -> Encoded {
    let mut search = Search { block, settings, best: None, error: f32::INFINITY };
    search.try_shapes([(&PATTERNS[0][0], None)]);
    if !search.is_done() {
        search.try_two_planes();
    }
    if !search.is_done() {
        search.try_partitions();
    }
    search.best.expect("a single partition always fits")
}

impl Search<'_> {
    fn is_done(&self) -> bool {
        self.error <= self.settings.good_enough
    }

    fn try_two_planes(&mut self) {
        let varies = |channel: &usize| {
            let values = self.block.channels[*channel].to_array();
            (*channel == 3 || !self.block.is_grey) && values != [values[0]; 16]
        };
        let mut channels = Vec::from_iter((0..4).filter(varies));
        // With two channels, it makes no difference which has the second plane.
        if channels.len() == 2 {
            channels.remove(0);
        }
        self.try_shapes(channels.into_iter().map(|channel| (&PATTERNS[0][0], Some(channel))));
    }

    fn try_partitions(&mut self) {
        let ranking = Ranking::new(self.block);
        for (count, (tries, keep)) in (2..).zip(self.settings.patterns) {
            if !self.is_done() {
                let patterns = ranking.best(count, tries, keep).into_iter();
                self.try_shapes(patterns.map(|pattern| (pattern, None)));
            }
        }
    }

    fn try_shapes(
        &mut self,
        shapes: impl IntoIterator<Item = (&'static Partitioning, Option<usize>)>,
    ) {
        let mut fits = Vec::new();
        let mut plans = Vec::with_capacity(self.settings.plans + 1);
        for (partitioning, dual) in shapes {
            let full = Fit::new(self.block, Shape { partitioning, dual, grid: &GRIDS[0] });
            if full.error >= self.error {
                continue;
            }
            let choices = modes::choices(self.block, &full.lines[..partitioning.count]);
            let grids = if dual.is_some() || self.settings.all_grids { GRIDS.len() } else { 1 };
            for grid in &GRIDS[..grids] {
                let fit = full.on_grid(grid);
                if fit.error < self.error {
                    self.add_plans(&fit, fits.len(), &choices, &mut plans);
                    fits.push(fit);
                }
            }
        }
        for plan in plans {
            if plan.estimate < self.error * MARGIN && !self.is_done() {
                self.encode(&fits[plan.fit], plan);
            }
        }
    }

    /// Keeps the best plans, in order.
    fn add_plans(&self, fit: &Fit, index: usize, choices: &[Choice], plans: &mut Vec<Plan>) {
        let count = fit.shape.partitioning.count;
        // Ends at 0 or 255 are exact in every range.
        let mut stiffness = 0.0;
        for line in &fit.lines[..count] {
            for end in 0..2 {
                let is_inside = (line.ends[end] - 127.5).abs().simd_lt(f32x4::splat(127.0));
                stiffness += sum(line.stiffness[end] & is_inside);
            }
        }
        for weight_range in fit.shape.weight_ranges() {
            let of_weights =
                fit.error + WEIGHT_ROUNDING * weight_error(fit, WEIGHT_RANGES[weight_range].levels);
            for &Choice { modes, values, error: of_modes } in choices {
                let limit = match plans.get(self.settings.plans - 1) {
                    Some(last) => last.estimate,
                    None => self.error * MARGIN,
                };
                if of_weights + of_modes >= limit {
                    continue;
                }
                let is_mixed = modes[..count].iter().any(|mode| *mode != modes[0]);
                let Some(range) = fit.shape.color_range(weight_range, values, is_mixed) else {
                    continue;
                };
                let step = 255.0 / (range.levels - 1) as f32;
                let estimate = of_weights + of_modes + stiffness * step * step * ENDPOINT_ROUNDING;
                if estimate < limit {
                    let place = plans.partition_point(|plan| plan.estimate <= estimate);
                    plans.insert(place, Plan { estimate, fit: index, weight_range, modes });
                    plans.truncate(self.settings.plans);
                }
            }
        }
    }

    /// Rounds the weights, fits endpoints to them, and then fits the weights to those.
    fn encode(&mut self, fit: &Fit, plan: Plan) {
        let Plan { weight_range, modes, .. } = plan;
        let shape = fit.shape;
        let (_, positions) = choose_weights(shape, weight_range, fit.positions);
        let lines = lines::solve(self.block, shape, &positions);
        let endpoints = modes::quantize(&lines, shape, weight_range, modes);
        let mut ends = [[f32x4::ZERO; 2]; 3];
        for (pair, stored) in ends.iter_mut().zip(&endpoints[..shape.partitioning.count]) {
            *pair = stored.decode();
        }
        let (positions, _) = lines::project(self.block, shape, &ends);
        let (weights, positions) = choose_weights(shape, weight_range, positions);
        let error = lines::error(self.block, shape, &ends, &positions, round);
        if error < self.error {
            self.error = error;
            self.best = Some(Encoded { shape, weight_range, endpoints, weights });
        }
    }
}

/// Rounds positions to weights, and also returns the positions that those stand for.
fn choose_weights(
    shape: Shape,
    range: usize,
    mut positions: Positions,
) -> ([[u8; 16]; 2], [f32x4; 16]) {
    let mut weights = [[0; 16]; 2];
    for (plane, weights) in positions[..shape.planes()].iter_mut().zip(&mut weights) {
        *weights = WEIGHT_RANGES[range].nearest_16(shape.grid.shrink(*plane) * 64.0);
        *plane = shape.grid.decode(*weights);
    }
    (weights, lines::spread(shape, positions))
}

/// An estimate of what rounding to evenly spaced weights adds.
fn weight_error(fit: &Fit, levels: u32) -> f32 {
    let steps = (levels - 1) as f32;
    let mut error = f32x16::ZERO;
    for plane in 0..fit.shape.planes() {
        let exact = fit.positions[plane] * steps;
        let miss = round(exact) - exact;
        error += miss * miss * fit.lengths[plane];
    }
    sum_16(error) / (steps * steps) * fit.shape.grid.count() as f32 / 16.0
}
