//! Searching a world and its changes as one. For each id, the newest of these has the say: the recent
//! changes, those of a commit in flight, the committed ones, and the world file.

use super::database::Snapshot;
use super::entry::{Entries, Entry};
use super::hidden::Hidden;
use super::layer::Touched;
use super::{Nearest, Save, buckets, rows};
use crate::world::built::Built;
use crate::world::{Hits, Object, Rect, Result, hits};

impl Save<'_> {
    /// The objects whose boxes overlap or touch `area`, in no particular order.
    pub fn query(&self, area: Rect) -> impl Hits<'_, Object<'_>> {
        let (mut built, mut in_memory) = (self.world.query(area), self.query_memory(area));
        let (mut committed, mut unread, mut entries) = (None, Vec::new(), Entries::default());
        let mut next = move || -> Result<_> {
            let committed = match &mut committed {
                Some(committed) => committed,
                unopened => {
                    let committed = unopened.insert(Committed::new(self)?);
                    unread = buckets::meeting(&committed.snapshot, area)?;
                    committed
                }
            };
            loop {
                if let Some(entry) = entries.next_where(|id, bounds| {
                    bounds.intersects(&area) && self.in_memory(id).is_none()
                }) {
                    return Ok(Some(entry.into()));
                }
                let Some((number, _)) = unread.pop() else { break };
                entries = buckets::read(&committed.snapshot, number)?;
            }
            while let Some(built) = built.next_built()? {
                if committed.leaves_alone(&built)? {
                    return Ok(Some(built.into()));
                }
            }
            Ok(in_memory.next().cloned().map(Object::from))
        };
        let mut has_ended = !area.intersects(&area);
        std::iter::from_fn(move || {
            let hit = if has_ended { None } else { next().transpose() };
            has_ended = !matches!(hit, Some(Ok(_)));
            hit
        })
    }

    /// The objects whose boxes hold a point, if only on an edge.
    pub fn at(&self, x: f64, y: f64) -> impl Hits<'_, Object<'_>> {
        self.query(Rect::point(x, y))
    }

    /// The objects whose boxes are no further than `radius` from a point, in no particular order.
    pub fn within(&self, x: f64, y: f64, radius: f64) -> impl Hits<'_, Object<'_>> {
        hits::within(self.query(Rect::around_circle(x, y, radius)), x, y, radius)
    }

    /// Every object, by the distance from a point to its box, nearest first and then by id.
    pub fn nearest(&self, x: f64, y: f64) -> Nearest<'_> {
        Nearest::new(self, x, y)
    }

    /// The object with this id.
    pub fn get(&self, id: u64) -> Result<Option<Object<'_>>> {
        if let Some(touched) = self.in_memory(id) {
            return Ok(touched.now.clone().map(|now| now.entry.into()));
        }
        let base = self.world.find(id)?;
        Ok(match rows::get(&*self.readers.snapshot()?, id)? {
            Some(stored) => {
                stored.change.resolve(id, base, self.world.y_axis())?.map(|now| now.entry.into())
            }
            None => base.map(Object::from),
        })
    }

    #[inline]
    pub(super) fn in_memory(&self, id: u64) -> Option<&Touched> {
        self.recent.get(id).or_else(|| self.flight.as_ref()?.layer.get(id))
    }

    pub(super) fn query_memory(&self, area: Rect) -> impl Iterator<Item = &Entry> {
        let in_flight = self.flight.iter().flat_map(move |flight| flight.layer.query(area));
        self.recent
            .query(area)
            .chain(in_flight.filter(|entry| self.recent.get(entry.id()).is_none()))
    }
}

/// The committed changes, as one search sees them.
pub struct Committed<'s> {
    save: &'s Save<'s>,
    pub snapshot: Snapshot<'s>,
    hidden: Hidden,
}

impl<'s> Committed<'s> {
    pub fn new(save: &'s Save<'s>) -> Result<Self> {
        Ok(Self { save, snapshot: save.readers.snapshot()?, hidden: Hidden::default() })
    }

    /// Whether the save has done nothing to a built object.
    #[inline]
    pub fn leaves_alone(&mut self, built: &Built<'_>) -> Result<bool> {
        Ok(!self.hidden.has(&self.snapshot, built.slot)?
            && self.save.in_memory(built.id()).is_none())
    }
}
