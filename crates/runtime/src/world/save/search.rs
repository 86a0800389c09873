//! Searching a world and its changes as one. For each id, the first of these wins: the uncommitted
//! changes, those of a commit in flight, the committed changes, and the world file.

use std::ops::Range;
use std::sync::Arc;

use super::change::Change;
use super::change_set::ChangedObject;
use super::keys::{SectionId, Table};
use super::open_world::OpenWorld;
use super::slot_states::{RUN_LENGTH, Run, SlotState};
use super::store::{Node, Snapshot, Tree};
use super::{Entry, Nearest, Save};
use crate::world::built::BuiltObject;
use crate::world::{Hits, Object, RUNTIME_IDS, Rect, Result, hits};

impl Save<'_> {
    /// Returns the objects whose bounds overlap or touch `area`, in no particular order.
    pub fn query(&self, area: Rect) -> impl Hits<'_, Object<'_>> {
        let open = self.current();
        let mut built = open.world.query(area);
        let mut in_memory = open.query_memory(area);
        let mut started = None;
        let mut next = move || -> Result<_> {
            let (committed, walk) = match &mut started {
                Some(started) => started,
                unstarted => {
                    let committed = Committed::new(self)?;
                    let walk = EntryWalk::new(&committed)?;
                    unstarted.insert((committed, walk))
                }
            };
            while let Some(entry) = walk.next(committed, &area)? {
                if open.in_memory(entry.id()).is_none() {
                    return Ok(Some(entry.into()));
                }
            }
            while let Some(built) = built.next_built()? {
                if committed.is_unchanged(&built)? {
                    return Ok(Some(built.into()));
                }
            }
            in_memory.next().map(|object| Ok(object.entry(&open.world)?.into())).transpose()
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
        let world = self.world();
        let to_object = |object: &ChangedObject| match object.change.removed {
            true => Ok(None),
            false => Ok(Some(object.entry(world)?.into())),
        };
        if let Some(object) = self.current().in_memory(id) {
            return to_object(object);
        }
        let base = world.find(id)?;
        if base.is_none() && !RUNTIME_IDS.contains(&id) {
            return Ok(None);
        }
        let (snapshot, section) = self.snapshot()?;
        let handle = base.map_or(id, |built| built.slot.into());
        match snapshot.get(&section.key(Table::Changes, handle), Change::read)? {
            Some((change, _)) => to_object(&ChangedObject::new(id, base, change, world.y_axis())?),
            None => Ok(base.map(Object::from)),
        }
    }
}

/// The committed changes, as one search sees them.
pub struct Committed<'s> {
    pub open: &'s OpenWorld<'s>,
    pub snapshot: Snapshot<'s>,
    section: SectionId,
    /// The run of slots that was read last, and its number.
    run: Option<(u32, Run)>,
}

impl<'s> Committed<'s> {
    pub fn new(save: &'s Save<'s>) -> Result<Self> {
        let (snapshot, section) = save.snapshot()?;
        Ok(Self { open: save.current(), snapshot, section, run: None })
    }

    /// Returns the indices of a node's items that are this world's entries, or may hold some.
    pub fn entries_in(&self, node: &Node) -> Range<usize> {
        node.with_prefix(&self.section.table(Table::Entries))
    }

    /// Returns true if the save has neither changed nor removed a built object.
    #[inline]
    pub fn is_unchanged(&mut self, built: &BuiltObject<'_>) -> Result<bool> {
        let number = built.slot / RUN_LENGTH;
        let (_, run) = match &mut self.run {
            Some(last) if last.0 == number => last,
            other => other.insert((number, Run::read(&self.snapshot, self.section, built.slot)?)),
        };
        Ok(run.get(built.slot) == SlotState::AsBuilt && self.open.in_memory(built.id()).is_none())
    }
}

/// A walk down the tree to the entries in an area. Each node comes with its items that are left.
struct EntryWalk(Vec<(Range<usize>, Arc<Node>)>);

impl EntryWalk {
    fn new(committed: &Committed<'_>) -> Result<Self> {
        let top = committed.snapshot.top()?;
        Ok(Self(Vec::from_iter(top.map(|top| (committed.entries_in(&top), top)))))
    }

    #[inline]
    fn next(&mut self, committed: &Committed<'_>, area: &Rect) -> Result<Option<Entry>> {
        while let Some((pending, node)) = self.0.last_mut() {
            let Some(index) = pending.find(|&index| node.bounds(index).intersects(area)) else {
                self.0.pop();
                continue;
            };
            if node.level == 0 {
                return Ok(Some(node.entry(index)));
            }
            let child = committed.snapshot.child(node, index)?;
            self.0.push((committed.entries_in(&child), child));
        }
        Ok(None)
    }
}
