//! Tracking which objects enter and leave a camera's view.

use rustc_hash::FxHashSet;

use super::{Object, Rect, Result};

/// The set of objects that a game currently has spawned.
///
/// It tracks ids and not chunks, so an object of any size enters once and leaves once, whether the
/// object moves or the camera does.
///
/// ```
/// # use assetc_runtime as assetc;
/// # std::env::set_current_dir("../../tests/data/format-1").unwrap();
/// use assetc::world::{Rect, View, World};
///
/// let world = World::open("output/yard.world")?;
/// let mut view = View::new();
/// for x in [0.0, 16.0, 32.0] {
///     let change = view.update(world.query(Rect::new(x, 0.0, x + 640.0, 360.0)))?;
///     println!("spawn {:?} and despawn {:?}", change.entered, change.left);
/// }
/// # Ok::<(), assetc::world::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct View {
    current: FxHashSet<u64>,
    /// The previous set, kept to reuse its allocation.
    spare: FxHashSet<u64>,
}

/// The objects that entered and left a [`View`] in one update.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewChange<'w> {
    /// The objects that entered the view, sorted by id.
    pub entered: Vec<Object<'w>>,
    /// The ids of the objects that left the view or were removed, sorted.
    pub left: Vec<u64>,
}

impl View {
    /// Creates an empty view.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the view's contents with the results of a search, and returns the difference.
    ///
    /// After an error the view is unchanged.
    pub fn update<'w>(
        &mut self,
        hits: impl IntoIterator<Item = Result<Object<'w>>>,
    ) -> Result<ViewChange<'w>> {
        self.apply(hits, |_| true)
    }

    /// Works like [`Self::update`], but an object enters only once it intersects `inner`.
    ///
    /// Pass the results of a search of a larger rectangle, and a shaking camera will not bring the
    /// same objects in and out.
    pub fn update_with_inner<'w>(
        &mut self,
        hits: impl IntoIterator<Item = Result<Object<'w>>>,
        inner: Rect,
    ) -> Result<ViewChange<'w>> {
        self.apply(hits, |object| object.bounds().intersects(&inner))
    }

    fn apply<'w>(
        &mut self,
        hits: impl IntoIterator<Item = Result<Object<'w>>>,
        may_enter: impl Fn(&Object<'w>) -> bool,
    ) -> Result<ViewChange<'w>> {
        let (mut change, next) = (ViewChange::default(), &mut self.spare);
        next.clear();
        // One very large view must not slow every later update.
        next.shrink_to(4 * self.current.len());
        for object in hits {
            let object = object?;
            let is_known = self.current.contains(&object.id());
            if is_known {
                next.insert(object.id());
            } else if may_enter(&object) && next.insert(object.id()) {
                change.entered.push(object);
            }
        }
        if next.len() - change.entered.len() < self.current.len() {
            change.left.extend(self.current.difference(next));
        }
        change.entered.sort_unstable_by_key(Object::id);
        change.left.sort_unstable();
        std::mem::swap(&mut self.current, next);
        Ok(change)
    }

    /// Returns true if the object with this id is in the view.
    pub fn contains(&self, id: u64) -> bool {
        self.current.contains(&id)
    }

    /// Returns the ids of the objects in the view, in no particular order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u64> {
        self.current.iter().copied()
    }
}
