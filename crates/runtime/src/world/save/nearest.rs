//! Searching a world and its changes by distance.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Save;
use super::entry::Entry;
use super::search::Committed;
use super::store::{Node, Tree};
use crate::world;
use crate::world::{Object, Rect, Result};

/// An iterator over a save's objects and their distances from a point, nearest first.
///
/// [`Save::nearest`] creates it. It ends after an error.
pub struct Nearest<'s> {
    save: &'s Save<'s>,
    point: [f64; 2],
    limit: f64,
    committed: Option<Committed<'s>>,
    built: world::Nearest<'s>,
    /// The changes in memory are queued in ever wider rings. This is the outer radius of the last one.
    searched_radius: f64,
    /// Keyed by the bits of the distance, which sort as the distance does.
    queue: BTreeMap<(u64, TieBreak), Candidate<'s>>,
    nodes_queued: u64,
    has_ended: bool,
}

/// A node is read before an object that is as far away, so that tied objects come out by id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum TieBreak {
    Node(u64),
    Object(u64),
}

enum Candidate<'s> {
    /// A node of the save, as its parent and its index there.
    Node(Arc<Node>, usize),
    /// The world file's next object. One is queued at a time.
    Built(Object<'s>),
    Changed(Entry),
}

impl<'s> Nearest<'s> {
    const FIRST_RING: f64 = 64.0;

    pub(super) fn new(save: &'s Save<'s>, x: f64, y: f64) -> Self {
        Self {
            save,
            point: [x, y],
            limit: f64::INFINITY,
            committed: None,
            built: save.world().nearest(x, y),
            searched_radius: -1.0,
            queue: BTreeMap::new(),
            nodes_queued: 0,
            has_ended: x.is_nan() || y.is_nan(),
        }
    }

    /// Stops the search at this distance.
    ///
    /// Call this before any filter. Without it, a filter that matches nothing reads the whole world.
    pub fn up_to(self, distance: f64) -> Self {
        Self { limit: distance, built: self.built.up_to(distance), ..self }
    }

    fn queue_next_built(&mut self, committed: &mut Committed<'s>) -> Result<()> {
        while let Some((built, distance)) = self.built.next_built()? {
            if committed.is_unchanged(&built)? {
                self.queue.insert(
                    (distance.to_bits(), TieBreak::Object(built.id())),
                    Candidate::Built(built.into()),
                );
                break;
            }
        }
        Ok(())
    }

    fn queue_changed(&mut self, entry: Entry, distance: f64) {
        self.queue
            .insert((distance.to_bits(), TieBreak::Object(entry.id())), Candidate::Changed(entry));
    }

    fn queue_items(&mut self, committed: &Committed<'s>, node: &Arc<Node>) {
        let [x, y] = self.point;
        for index in committed.entries_in(node).filter(|&index| node.bounds(index) != Rect::EMPTY) {
            let distance = node.bounds(index).distance_to(x, y);
            if node.level > 0 {
                self.nodes_queued += 1;
                let key = (distance.to_bits(), TieBreak::Node(self.nodes_queued));
                self.queue.insert(key, Candidate::Node(node.clone(), index));
            } else if committed.open.in_memory(node.entry(index).id()).is_none() {
                self.queue_changed(node.entry(index), distance);
            }
        }
    }

    fn widen(&mut self) -> Result<()> {
        let [x, y] = self.point;
        let inner = self.searched_radius;
        let outer = if inner > 1e16 { f64::INFINITY } else { Self::FIRST_RING.max(4.0 * inner) };
        let area =
            if outer.is_finite() { Rect::around_circle(x, y, outer) } else { Rect::EVERYWHERE };
        let open = self.save.current();
        for object in open.query_memory(area) {
            let distance = object.bounds().distance_to(x, y);
            if inner < distance && distance <= outer {
                self.queue_changed(object.entry(&open.world)?, distance);
            }
        }
        self.searched_radius = outer;
        Ok(())
    }

    fn next_hit(&mut self, committed: &mut Committed<'s>) -> Result<Option<(Object<'s>, f64)>> {
        loop {
            let nearest =
                self.queue.keys().next().map_or(f64::INFINITY, |key| f64::from_bits(key.0));
            if self.searched_radius < nearest.min(self.limit) {
                self.widen()?;
                continue;
            }
            match self.queue.pop_first().filter(|_| nearest <= self.limit) {
                None => return Ok(None),
                Some((_, Candidate::Changed(entry))) => return Ok(Some((entry.into(), nearest))),
                Some((_, Candidate::Built(object))) => {
                    self.queue_next_built(committed)?;
                    return Ok(Some((object, nearest)));
                }
                Some((_, Candidate::Node(parent, index))) => {
                    self.queue_items(committed, &committed.snapshot.child(&parent, index)?);
                }
            }
        }
    }

    fn advance(&mut self) -> Result<Option<(Object<'s>, f64)>> {
        let mut committed = match self.committed.take() {
            Some(committed) => committed,
            None => {
                let mut committed = Committed::new(self.save)?;
                self.queue_next_built(&mut committed)?;
                if let Some(top) = committed.snapshot.top()? {
                    self.queue_items(&committed, &top);
                }
                committed
            }
        };
        let hit = self.next_hit(&mut committed)?;
        self.committed = hit.is_some().then_some(committed);
        Ok(hit)
    }
}

impl<'s> Iterator for Nearest<'s> {
    type Item = Result<(Object<'s>, f64)>;

    fn next(&mut self) -> Option<Self::Item> {
        let hit = if self.has_ended { None } else { self.advance().transpose() };
        self.has_ended = !matches!(hit, Some(Ok(_)));
        hit
    }
}
