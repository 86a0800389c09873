//! Changes that are not yet committed, indexed by id and by position.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rstar::{AABB, RTree, RTreeObject};
use rustc_hash::FxHashMap;

use super::change::{Change, Resolved};
use super::entry::Entry;
use crate::world::Rect;

/// How far an object may move before the tree must be updated.
const SLACK: f64 = 64.0;
/// Rebuilding the tree costs as much as updating one in this many of its objects.
const REBUILD_SHARE: usize = 16;

#[derive(Clone)]
pub struct ChangedObject {
    pub change: Change,
    /// The object's slot in the world file, unless it was inserted.
    pub slot: Option<u32>,
    /// The object with the change applied, unless it was removed.
    pub resolved: Option<Resolved>,
}

#[derive(Default)]
pub struct ChangeSet {
    /// Each object, with the loose bounds under which the tree holds it.
    objects: FxHashMap<u64, (ChangedObject, Option<Rect>)>,
    /// Dropped when many objects move at once, and rebuilt by the next search.
    tree: OnceLock<RTree<LooseBounds>>,
    updates_since_search: AtomicUsize,
}

/// An object's id and its bounds, grown by [`SLACK`].
#[derive(PartialEq)]
struct LooseBounds(u64, Rect);

impl RTreeObject for LooseBounds {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.1)
    }
}

fn envelope(Rect { min_x, min_y, max_x, max_y }: Rect) -> AABB<[f64; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

impl ChangeSet {
    /// Takes the changes, and reserves space for about as many new ones.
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
    pub fn get(&self, id: u64) -> Option<&ChangedObject> {
        self.objects.get(&id).map(|(changed, _)| changed)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &ChangedObject)> {
        self.objects.iter().map(|(id, (changed, _))| (*id, changed))
    }

    pub fn put(&mut self, id: u64, changed: ChangedObject) {
        let bounds = changed.resolved.as_ref().map(|resolved| resolved.entry.bounds());
        let old = self.objects.get(&id).and_then(|(_, loose)| *loose);
        let new = loosen(old, bounds);
        self.objects.insert(id, (changed, new));
        self.update_tree(id, old, new);
    }

    /// Moves an object. Returns false if it is not in this set, or was removed.
    pub fn move_to(&mut self, id: u64, position: [f64; 2]) -> bool {
        let Some((ChangedObject { change, resolved: Some(resolved), .. }, loose)) =
            self.objects.get_mut(&id)
        else {
            return false;
        };
        let bounds = resolved.local_bounds.moved_by(position);
        change.position = Some(position);
        resolved.entry.relocate(bounds, position);
        let old = *loose;
        let new = loosen(old, Some(bounds));
        *loose = new;
        self.update_tree(id, old, new);
        true
    }

    fn update_tree(&mut self, id: u64, old: Option<Rect>, new: Option<Rect>) {
        if old == new {
            return;
        }
        let Some(tree) = self.tree.get_mut() else { return };
        *self.updates_since_search.get_mut() += 1;
        if *self.updates_since_search.get_mut() > 8 + tree.size() / REBUILD_SHARE {
            self.tree.take();
            return;
        }
        if let Some(old) = old {
            tree.remove(&LooseBounds(id, old));
        }
        if let Some(new) = new {
            tree.insert(LooseBounds(id, new));
        }
    }

    pub fn query(&self, area: Rect) -> impl Iterator<Item = &Entry> {
        let loose =
            self.objects.iter().filter_map(|(id, (_, loose))| Some(LooseBounds(*id, (*loose)?)));
        let tree = self.tree.get_or_init(|| RTree::bulk_load(loose.collect()));
        self.updates_since_search.store(0, Relaxed);
        let near = tree.locate_in_envelope_intersecting(envelope(area));
        let entries =
            near.filter_map(|LooseBounds(id, _)| Some(&self.get(*id)?.resolved.as_ref()?.entry));
        entries.filter(move |entry| entry.bounds().intersects(&area))
    }
}

/// Returns loose bounds that contain `bounds`: the old ones if they still do.
fn loosen(old: Option<Rect>, bounds: Option<Rect>) -> Option<Rect> {
    let bounds = bounds?;
    match old {
        Some(old) if old.contains(&bounds) => Some(old),
        _ => Some(bounds.grown(SLACK)),
    }
}
