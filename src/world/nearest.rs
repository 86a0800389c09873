//! Searching by distance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::format::{FAN_OUT, children};
use super::{Object, Rect, Result, World};

/// Objects and their distances from a point, nearest first. It ends after an error.
pub struct Nearest<'w> {
    world: &'w World,
    point: [f64; 2],
    /// Distances are never negative, so their bits sort as they do.
    queue: BinaryHeap<Reverse<(u64, Candidate)>>,
}

/// A node sorts before an object as far away, so that objects which tie all come out by id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Candidate {
    Node { level: u32, index: u32 },
    Object { id: u64, slot: u32 },
}

impl<'w> Nearest<'w> {
    pub(super) fn new(world: &'w World, x: f64, y: f64) -> Self {
        let mut queue = BinaryHeap::with_capacity(16 * FAN_OUT);
        if !world.is_empty() && !x.is_nan() && !y.is_nan() {
            queue.push(Reverse((0, Candidate::Node { level: world.levels.top as u32, index: 0 })));
        }
        Self { world, point: [x, y], queue }
    }

    fn offer(&mut self, bounds: Rect, candidate: Candidate) {
        let distance = bounds.distance_to(self.point[0], self.point[1]);
        self.queue.push(Reverse((distance.to_bits(), candidate)));
    }

    fn next_hit(&mut self) -> Result<Option<(Object<'w>, f64)>> {
        let world = self.world;
        while let Some(Reverse((distance, candidate))) = self.queue.pop() {
            match candidate {
                Candidate::Object { slot, .. } => {
                    let object = world.object(world.record(slot as usize)?)?;
                    return Ok(Some((object, f64::from_bits(distance))));
                }
                Candidate::Node { level: 0, index } => {
                    for slot in children(index as usize, world.len()) {
                        let object = world.object(world.record(slot)?)?;
                        let (id, slot) = (object.id(), slot as u32);
                        self.offer(object.bounds(), Candidate::Object { id, slot });
                    }
                }
                Candidate::Node { level, index } => {
                    let node = world.node(level as usize, index as usize)?;
                    let level = level - 1;
                    for child in children(index as usize, world.levels.counts[level as usize]) {
                        let index = child as u32;
                        self.offer(node.child(child % FAN_OUT), Candidate::Node { level, index });
                    }
                }
            }
        }
        Ok(None)
    }
}

impl<'w> Iterator for Nearest<'w> {
    type Item = Result<(Object<'w>, f64)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_hit().inspect_err(|_| self.queue.clear()).transpose()
    }
}
