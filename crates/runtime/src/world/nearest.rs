//! Searching by distance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::built::Built;
use super::format::{FAN_OUT, LEAF_SIZE, children};
use super::{Object, Result, World, simd};

/// Objects and their distances from a point, nearest first. It ends after an error.
pub struct Nearest<'w> {
    world: &'w World<'w>,
    point: [f64; 2],
    limit: f64,
    /// Of each opened node or leaf, only the nearest child that is left, which keeps this short.
    queue: BinaryHeap<Reverse<Candidate>>,
    /// The children of each opened node or leaf, and the places here that are free again.
    families: Vec<Family>,
    free: Vec<u32>,
    has_begun: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a distance, which sort as it does, and then 0 for a node or an object's id plus
    /// one. So a node is opened before an object as far away, and objects that tie come out by id.
    order: u128,
    family: u32,
    lane: u8,
}

struct Family {
    level: usize,
    index: usize,
    /// The bits of each child's distance, or [`TAKEN`].
    distances: [u64; FAN_OUT],
}

const TAKEN: u64 = u64::MAX;

impl<'w> Nearest<'w> {
    pub(super) fn new(world: &'w World<'w>, x: f64, y: f64) -> Self {
        Self {
            world,
            point: [x, y],
            limit: f64::INFINITY,
            queue: BinaryHeap::with_capacity(FAN_OUT),
            families: Vec::with_capacity(FAN_OUT),
            free: Vec::new(),
            has_begun: world.is_empty() || x.is_nan() || y.is_nan(),
        }
    }

    /// Ends at this distance. Put it before a filter, or a search for what is not there reads all.
    pub fn up_to(self, distance: f64) -> Self {
        Self { limit: distance, ..self }
    }

    fn open(&mut self, level: usize, index: usize) -> Result<()> {
        let (world, [x, y]) = (self.world, self.point);
        let mut distances = [TAKEN; FAN_OUT];
        if level == 0 {
            world.prefetch(0, index, LEAF_SIZE);
            let leaf = world.leaf(index)?;
            for (distance, slot) in distances.iter_mut().zip(children(index, world.len())) {
                let bounds = Built { world, leaf, slot: slot as u32 }.bounds();
                *distance = bounds.distance_to(x, y).to_bits();
            }
        } else {
            let count = children(index, world.levels.counts[level - 1]).len();
            let all = simd::distances(world.node(level, index)?, self.point).map(f64::to_bits);
            distances[..count].copy_from_slice(&all[..count]);
        }
        let family = Family { level, index, distances };
        let place = self.free.pop().unwrap_or(self.families.len() as u32);
        match self.families.get_mut(place as usize) {
            Some(free) => *free = family,
            None => self.families.push(family),
        }
        self.offer_next_of(place)
    }

    fn offer_next_of(&mut self, family: u32) -> Result<()> {
        let Family { level, index, distances } = &mut self.families[family as usize];
        let least = distances.iter().copied().fold(TAKEN, u64::min);
        if least == TAKEN {
            self.free.push(family);
            return Ok(());
        }
        let mut tied = (0..FAN_OUT).fold(0, |bits, n| bits | u16::from(distances[n] == least) << n);
        // The objects of a leaf are in the order of their ids.
        let lane = simd::take_first(&mut tied);
        distances[lane] = TAKEN;
        let rank = if *level == 0 { self.world.leaf(*index)?.id(lane).wrapping_add(1) } else { 0 };
        let order = u128::from(least) << 64 | u128::from(rank);
        self.queue.push(Reverse(Candidate { order, family, lane: lane as u8 }));
        Ok(())
    }

    pub(super) fn next_built(&mut self) -> Result<Option<(Built<'w>, f64)>> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.open(self.world.levels.top, 0)?;
        }
        while let Some(Reverse(Candidate { order, family, lane })) = self.queue.pop() {
            let distance = f64::from_bits((order >> 64) as u64);
            if !(..=self.limit).contains(&distance) {
                break;
            }
            let Family { level, index, .. } = self.families[family as usize];
            let child = index * FAN_OUT + usize::from(lane);
            self.offer_next_of(family)?;
            match level {
                0 => return Ok(Some((self.world.built(child)?, distance))),
                _ => self.open(level - 1, child)?,
            }
        }
        Ok(None)
    }
}

impl<'w> Iterator for Nearest<'w> {
    type Item = Result<(Object<'w>, f64)>;

    fn next(&mut self) -> Option<Self::Item> {
        let hit = self.next_built().inspect_err(|_| self.queue.clear()).transpose()?;
        Some(hit.map(|(built, distance)| (built.into(), distance)))
    }
}
