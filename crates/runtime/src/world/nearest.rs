//! Searching by distance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::built::BuiltObject;
use super::format::{FAN_OUT, LEAF_SIZE, children};
use super::{Object, Result, World, simd};

/// An iterator over objects and their distances from a point, nearest first.
///
/// [`World::nearest`] creates it. It ends after an error.
pub struct Nearest<'w> {
    world: &'w World<'w>,
    point: [f64; 2],
    limit: f64,
    /// Holds only the nearest remaining child of each open node or leaf, which keeps it short.
    queue: BinaryHeap<Reverse<Candidate>>,
    open_nodes: Vec<OpenNode>,
    /// The indices in `open_nodes` that can be reused.
    free: Vec<u32>,
    has_started: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The high half is the bits of the distance, which sort as the distance does. The low half is
    /// 0 for a node, or an object's id plus one. So a node is opened before an object that is as
    /// far away, and tied objects come out by id.
    order: u128,
    node: u32,
    child_index: u8,
}

struct OpenNode {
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
            open_nodes: Vec::with_capacity(FAN_OUT),
            free: Vec::new(),
            has_started: world.is_empty() || x.is_nan() || y.is_nan(),
        }
    }

    /// Stops the search at this distance.
    ///
    /// Call this before any filter. Without it, a filter that matches nothing reads the whole world.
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
                let bounds = BuiltObject { world, leaf, slot: slot as u32 }.bounds();
                *distance = bounds.distance_to(x, y).to_bits();
            }
        } else {
            let count = children(index, world.tree.counts[level - 1]).len();
            let all = simd::distances(world.node(level, index)?, self.point).map(f64::to_bits);
            distances[..count].copy_from_slice(&all[..count]);
        }
        let node = OpenNode { level, index, distances };
        let position = self.free.pop().unwrap_or(self.open_nodes.len() as u32);
        match self.open_nodes.get_mut(position as usize) {
            Some(free) => *free = node,
            None => self.open_nodes.push(node),
        }
        self.queue_next_child_of(position)
    }

    fn queue_next_child_of(&mut self, node: u32) -> Result<()> {
        let OpenNode { level, index, distances } = &mut self.open_nodes[node as usize];
        let nearest = distances.iter().copied().fold(TAKEN, u64::min);
        if nearest == TAKEN {
            self.free.push(node);
            return Ok(());
        }
        let mut tied =
            (0..FAN_OUT).fold(0, |bits, n| bits | u16::from(distances[n] == nearest) << n);
        // The objects of a leaf are in the order of their ids.
        let child_index = simd::take_first(&mut tied);
        distances[child_index] = TAKEN;
        let rank =
            if *level == 0 { self.world.leaf(*index)?.id(child_index).wrapping_add(1) } else { 0 };
        let order = u128::from(nearest) << 64 | u128::from(rank);
        self.queue.push(Reverse(Candidate { order, node, child_index: child_index as u8 }));
        Ok(())
    }

    pub(super) fn next_built(&mut self) -> Result<Option<(BuiltObject<'w>, f64)>> {
        if !std::mem::replace(&mut self.has_started, true) {
            self.open(self.world.tree.root_level, 0)?;
        }
        while let Some(Reverse(Candidate { order, node, child_index })) = self.queue.pop() {
            let distance = f64::from_bits((order >> 64) as u64);
            if !(..=self.limit).contains(&distance) {
                break;
            }
            let OpenNode { level, index, .. } = self.open_nodes[node as usize];
            let child = index * FAN_OUT + usize::from(child_index);
            self.queue_next_child_of(node)?;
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
