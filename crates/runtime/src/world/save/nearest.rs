//! Searching a world and its changes by distance.

use std::collections::BTreeMap;

use super::entry::Entry;
use super::search::Committed;
use super::{Save, buckets};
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
    /// SQLite cannot search by distance, so changes are queued in ever wider rings. This is the
    /// outer radius of the last one.
    searched_radius: f64,
    /// Keyed by the bits of the distance, which sort as the distance does.
    queue: BTreeMap<(u64, TieBreak), Candidate<'s>>,
    has_ended: bool,
}

/// A bucket is read before an object that is as far away, so that tied objects come out by id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum TieBreak {
    Bucket(i64),
    Object(u64),
}

enum Candidate<'s> {
    Bucket(i64),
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
            built: save.world.nearest(x, y),
            searched_radius: -1.0,
            queue: BTreeMap::new(),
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

    fn widen(&mut self, committed: &Committed<'s>) -> Result<()> {
        let ([x, y], inner) = (self.point, self.searched_radius);
        let outer = if inner > 1e16 { f64::INFINITY } else { Self::FIRST_RING.max(4.0 * inner) };
        let area =
            if outer.is_finite() { Rect::around_circle(x, y, outer) } else { Rect::EVERYWHERE };
        let in_ring = |bounds: Rect| {
            Some(bounds.distance_to(x, y)).filter(|gap| inner < *gap && *gap <= outer)
        };
        for (number, bounds) in buckets::intersecting(&committed.snapshot, area)? {
            let key =
                in_ring(bounds).map(|distance| (distance.to_bits(), TieBreak::Bucket(number)));
            self.queue.extend(key.map(|key| (key, Candidate::Bucket(number))));
        }
        for entry in self.save.query_memory(area) {
            in_ring(entry.bounds())
                .into_iter()
                .for_each(|gap| self.queue_changed(entry.clone(), gap));
        }
        self.searched_radius = outer;
        Ok(())
    }

    fn next_hit(&mut self, committed: &mut Committed<'s>) -> Result<Option<(Object<'s>, f64)>> {
        loop {
            let nearest =
                self.queue.keys().next().map_or(f64::INFINITY, |key| f64::from_bits(key.0));
            if self.searched_radius < nearest.min(self.limit) {
                self.widen(committed)?;
                continue;
            }
            match self.queue.pop_first().filter(|_| nearest <= self.limit) {
                None => return Ok(None),
                Some((_, Candidate::Changed(entry))) => return Ok(Some((entry.into(), nearest))),
                Some((_, Candidate::Built(object))) => {
                    self.queue_next_built(committed)?;
                    return Ok(Some((object, nearest)));
                }
                Some((_, Candidate::Bucket(number))) => {
                    let (save, [x, y]) = (self.save, self.point);
                    let entries = buckets::read(&committed.snapshot, number)?;
                    for entry in entries.filter(|entry| save.in_memory(entry.id()).is_none()) {
                        let distance = entry.bounds().distance_to(x, y);
                        self.queue_changed(entry, distance);
                    }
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
