//! The changes that are not yet committed, by id and by place.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rstar::{AABB, RTree, RTreeObject};
use rustc_hash::FxHashMap;

use super::change::{Change, Resolved};
use super::entry::Entry;
use crate::world::Rect;

/// How far an object may move before the tree must hear of it.
const SLACK: f64 = 64.0;
/// Building the tree anew costs as much as updating one in this many of its objects.
const REBUILD_SHARE: usize = 16;

#[derive(Clone)]
pub struct Touched {
    pub change: Change,
    /// The built object's place in the world file.
    pub slot: Option<u32>,
    pub now: Option<Resolved>,
}

#[derive(Default)]
pub struct Layer {
    /// With each object, the box by which the tree knows it.
    objects: FxHashMap<u64, (Touched, Option<Rect>)>,
    /// Dropped when much moves at once, and built again by the next search.
    tree: OnceLock<RTree<Loose>>,
    updates_since_search: AtomicUsize,
}

#[derive(PartialEq)]
struct Loose(u64, Rect);

impl RTreeObject for Loose {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.1)
    }
}

fn envelope(Rect { min_x, min_y, max_x, max_y }: Rect) -> AABB<[f64; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

impl Layer {
    /// Takes the changes, and leaves room for as many again, up to what moves in a busy frame.
    pub fn take(&mut self) -> Self {
        let mut next = Self::default();
        next.objects.reserve(self.len().min(1 << 14));
        std::mem::replace(self, next)
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<&Touched> {
        self.objects.get(&id).map(|(touched, _)| touched)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &Touched)> {
        self.objects.iter().map(|(id, (touched, _))| (*id, touched))
    }

    pub fn put(&mut self, id: u64, touched: Touched) {
        let bounds = touched.now.as_ref().map(|now| now.entry.bounds());
        let old = self.objects.get(&id).and_then(|(_, loose)| *loose);
        let new = loosen(old, bounds);
        self.objects.insert(id, (touched, new));
        self.update_tree(id, old, new);
    }

    /// Moves an object that is here, and says whether it was.
    pub fn shift(&mut self, id: u64, position: [f64; 2]) -> bool {
        let Some((Touched { change, now: Some(now), .. }, loose)) = self.objects.get_mut(&id)
        else {
            return false;
        };
        let bounds = now.reach.moved_by(position);
        change.position = Some(position);
        now.entry.relocate(bounds, position);
        let (old, new) = (*loose, loosen(*loose, Some(bounds)));
        *loose = new;
        self.update_tree(id, old, new);
        true
    }

    fn update_tree(&mut self, id: u64, old: Option<Rect>, new: Option<Rect>) {
        let Some(tree) = self.tree.get_mut().filter(|_| old != new) else { return };
        *self.updates_since_search.get_mut() += 1;
        if *self.updates_since_search.get_mut() > 8 + tree.size() / REBUILD_SHARE {
            return drop(self.tree.take());
        }
        old.and_then(|old| tree.remove(&Loose(id, old)));
        new.into_iter().for_each(|new| tree.insert(Loose(id, new)));
    }

    pub fn query(&self, area: Rect) -> impl Iterator<Item = &Entry> {
        let loose = self.objects.iter().filter_map(|(id, (_, loose))| Some(Loose(*id, (*loose)?)));
        let tree = self.tree.get_or_init(|| RTree::bulk_load(loose.collect()));
        self.updates_since_search.store(0, Relaxed);
        let near = tree.locate_in_envelope_intersecting(envelope(area));
        let entries = near.filter_map(|Loose(id, _)| Some(&self.get(*id)?.now.as_ref()?.entry));
        entries.filter(move |entry| entry.bounds().intersects(&area))
    }
}

fn loosen(old: Option<Rect>, bounds: Option<Rect>) -> Option<Rect> {
    bounds.map(|bounds| old.filter(|old| old.contains(&bounds)).unwrap_or(bounds.grown(SLACK)))
}
