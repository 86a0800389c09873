//! Searching a world and its changes as one. For each id, the first of these wins: the uncommitted
//! changes, those of a background commit, the committed changes, and the world file.

use super::change_set::ChangedObject;
use super::entry::{Entries, Entry};
use super::hidden::HiddenSlots;
use super::readers::Snapshot;
use super::{Nearest, Save, buckets, rows};
use crate::world::built::BuiltObject;
use crate::world::{Hits, Object, Rect, Result, hits};

impl Save<'_> {
    /// Returns the objects whose bounds overlap or touch `area`, in no particular order.
    pub fn query(&self, area: Rect) -> impl Hits<'_, Object<'_>> {
        let (mut built, mut in_memory) = (self.world.query(area), self.query_memory(area));
        let (mut committed, mut unread, mut entries) = (None, Vec::new(), Entries::default());
        let mut next = move || -> Result<_> {
            let committed = match &mut committed {
                Some(committed) => committed,
                unopened => {
                    let committed = unopened.insert(Committed::new(self)?);
                    unread = buckets::intersecting(&committed.snapshot, area)?;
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
                if committed.is_unchanged(&built)? {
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

    /// Returns the objects whose bounds contain a point, edges included.
    pub fn at(&self, x: f64, y: f64) -> impl Hits<'_, Object<'_>> {
        self.query(Rect::point(x, y))
    }

    /// Returns the objects whose bounds are within `radius` of a point, in no particular order.
    pub fn within(&self, x: f64, y: f64, radius: f64) -> impl Hits<'_, Object<'_>> {
        hits::within(self.query(Rect::around_circle(x, y, radius)), x, y, radius)
    }

    /// Returns every object with the distance from a point to its bounds, nearest first.
    ///
    /// Objects at the same distance come in the order of their ids.
    pub fn nearest(&self, x: f64, y: f64) -> Nearest<'_> {
        Nearest::new(self, x, y)
    }

    /// Returns the object with this id, if there is one.
    pub fn get(&self, id: u64) -> Result<Option<Object<'_>>> {
        if let Some(changed) = self.in_memory(id) {
            return Ok(changed.resolved.clone().map(|resolved| resolved.entry.into()));
        }
        let base = self.world.find(id)?;
        Ok(match rows::get(&*self.readers.snapshot()?, id)? {
            Some(stored) => stored
                .change
                .resolve(id, base, self.world.y_axis())?
                .map(|resolved| resolved.entry.into()),
            None => base.map(Object::from),
        })
    }

    #[inline]
    pub(super) fn in_memory(&self, id: u64) -> Option<&ChangedObject> {
        self.uncommitted.get(id).or_else(|| self.background.as_ref()?.changes.get(id))
    }

    pub(super) fn query_memory(&self, area: Rect) -> impl Iterator<Item = &Entry> {
        let committing =
            self.background.iter().flat_map(move |background| background.changes.query(area));
        self.uncommitted
            .query(area)
            .chain(committing.filter(|entry| self.uncommitted.get(entry.id()).is_none()))
    }
}

/// The committed changes, as one search sees them.
pub struct Committed<'s> {
    save: &'s Save<'s>,
    pub snapshot: Snapshot<'s>,
    hidden: HiddenSlots,
}

impl<'s> Committed<'s> {
    pub fn new(save: &'s Save<'s>) -> Result<Self> {
        Ok(Self { save, snapshot: save.readers.snapshot()?, hidden: HiddenSlots::default() })
    }

    /// Returns true if the save has neither changed nor removed a built object.
    #[inline]
    pub fn is_unchanged(&mut self, built: &BuiltObject<'_>) -> Result<bool> {
        Ok(!self.hidden.contains(&self.snapshot, built.slot)?
            && self.save.in_memory(built.id()).is_none())
    }
}
