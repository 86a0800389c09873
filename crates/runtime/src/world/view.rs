//! What a camera has gained and lost since it last looked.

use rustc_hash::FxHashSet;

use super::{Object, Rect, Result};

/// The set of objects that a game has in play. It goes by ids and not by chunks, so an object of
/// any size enters once and leaves once, whether it moves or the camera does.
///
/// ```
/// # use assetc_runtime as assetc;
/// # std::env::set_current_dir("../../tests/data/format-1").unwrap();
/// use assetc::world::{Rect, View, World};
///
/// let (world, mut view) = (World::open("output/yard.world")?, View::new());
/// for x in [0.0, 16.0, 32.0] {
///     let change = view.update(world.query(Rect::new(x, 0.0, x + 640.0, 360.0)))?;
///     println!("spawn {:?} and despawn {:?}", change.entered, change.left);
/// }
/// # Ok::<(), assetc::world::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct View {
    seen: FxHashSet<u64>,
    /// The set before the last, kept for its memory.
    spare: FxHashSet<u64>,
}

/// How a view differs from the one before.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewChange<'w> {
    /// The objects that are new to it, by id.
    pub entered: Vec<Object<'w>>,
    /// The ids of those that are no longer in it, or were removed, in order.
    pub left: Vec<u64>,
}

impl View {
    /// A view with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the view hold the results of a search. After an error it is as it was.
    pub fn update<'w>(
        &mut self,
        hits: impl IntoIterator<Item = Result<Object<'w>>>,
    ) -> Result<ViewChange<'w>> {
        self.follow(hits, |_| true)
    }

    /// Like [`Self::update`], but an object enters only once it meets `inner`. With a search of a
    /// larger box, a camera that shakes does not bring the same objects in and out.
    pub fn update_with_inner<'w>(
        &mut self,
        hits: impl IntoIterator<Item = Result<Object<'w>>>,
        inner: Rect,
    ) -> Result<ViewChange<'w>> {
        self.follow(hits, |object| object.bounds().intersects(&inner))
    }

    fn follow<'w>(
        &mut self,
        hits: impl IntoIterator<Item = Result<Object<'w>>>,
        may_enter: impl Fn(&Object<'w>) -> bool,
    ) -> Result<ViewChange<'w>> {
        let (mut change, now) = (ViewChange::default(), &mut self.spare);
        now.clear();
        // One look at a whole map must not slow every later update.
        now.shrink_to(4 * self.seen.len());
        for object in hits {
            let object = object?;
            let is_known = self.seen.contains(&object.id());
            if is_known {
                now.insert(object.id());
            } else if may_enter(&object) && now.insert(object.id()) {
                change.entered.push(object);
            }
        }
        if now.len() - change.entered.len() < self.seen.len() {
            change.left.extend(self.seen.difference(now));
        }
        change.entered.sort_unstable_by_key(Object::id);
        change.left.sort_unstable();
        std::mem::swap(&mut self.seen, now);
        Ok(change)
    }

    /// Whether an object is in the view.
    pub fn contains(&self, id: u64) -> bool {
        self.seen.contains(&id)
    }

    /// The ids of the objects in the view, in no particular order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u64> {
        self.seen.iter().copied()
    }
}
