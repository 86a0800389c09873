//! Searching by rectangle.
//!
//! A query mostly waits for memory. So the walk runs one leaf parent ahead, and prefetches that
//! node's leaves while the objects of the previous one are returned.

use super::built::BuiltObject;
use super::format::{FAN_OUT, Leaf, quantize};
use super::simd::{set_bits, take_first};
use super::walk::{NodeCursor, Walk};
use super::{Object, Rect, Result, World, simd};

/// An iterator over the objects that intersect a rectangle.
///
/// [`World::query`] creates it. It allocates nothing, and ends after an error.
pub struct Query<'w> {
    walk: Walk<'w>,
    /// The next leaf parent to open, unless it has no leaves pending.
    ahead: NodeCursor<'w>,
    /// The index of the open leaf parent's first leaf.
    first_leaf: usize,
    /// A mask of that node's leaves that are still to be visited.
    leaves: u16,
    hits_by_leaf: [u16; FAN_OUT],
    hits: LeafHits<'w>,
}

/// The hits of one leaf that are still to come.
#[derive(Clone, Copy)]
struct LeafHits<'w> {
    leaf: Leaf<'w>,
    first_slot: usize,
    mask: u16,
}

impl<'w> LeafHits<'w> {
    #[inline]
    fn take_first(&mut self, world: &'w World<'w>) -> BuiltObject<'w> {
        BuiltObject {
            world,
            leaf: self.leaf,
            slot: (self.first_slot | take_first(&mut self.mask)) as u32,
        }
    }
}

impl<'w> Query<'w> {
    #[inline]
    pub(super) fn new(world: &'w World<'w>, area: Rect) -> Self {
        let hits = LeafHits { leaf: Leaf(&[]), first_slot: 0, mask: 0 };
        Self {
            walk: Walk::new(world, area),
            ahead: NodeCursor::NONE,
            first_leaf: 0,
            leaves: 0,
            hits_by_leaf: [0; FAN_OUT],
            hits,
        }
    }

    /// Counts the objects. This reads only the parts of the tree along the rectangle's edges.
    pub fn total(mut self) -> Result<usize> {
        let mut total = self.hits.mask.count_ones() as usize;
        self.walk.skipped_objects = Some(0);
        loop {
            total += set_bits(self.leaves)
                .map(|child| self.hits_by_leaf[child].count_ones() as usize)
                .sum::<usize>();
            if !self.open_leaf_parent()? {
                return Ok(total + self.walk.skipped_objects.unwrap_or(0));
            }
        }
    }

    /// Finds the hits under the next leaf parent. Returns false at the end.
    fn open_leaf_parent(&mut self) -> Result<bool> {
        let parent =
            if self.ahead.pending == 0 { self.walk.next_leaf_parent()? } else { self.ahead };
        if parent.pending == 0 {
            return Ok(false);
        }
        self.ahead = self.walk.next_leaf_parent()?;
        let Walk { world, ref area, .. } = self.walk;
        world.check_leaf_parent(parent.first_child() / FAN_OUT)?;
        (self.first_leaf, self.leaves) = (parent.first_child(), parent.pending);
        self.hits_by_leaf = [u16::MAX; FAN_OUT];
        if let Some(last) =
            self.hits_by_leaf.get_mut((world.len() / FAN_OUT).wrapping_sub(self.first_leaf))
        {
            *last = (1 << (world.len() % FAN_OUT)) - 1;
        }
        for child in set_bits(parent.pending & !simd::inside(parent.node, area)) {
            let (leaf, first_slot) =
                (world.checked_leaf(self.first_leaf + child), (self.first_leaf + child) * FAN_OUT);
            let (intersecting, ties) =
                simd::intersecting_on_grid(leaf.grid(), quantize(&parent.node.child(child), area));
            let mut hits = self.hits_by_leaf[child] & intersecting;
            if hits & ties != 0 {
                hits &= !misses(world, LeafHits { leaf, first_slot, mask: hits & ties }, area);
            }
            self.hits_by_leaf[child] = hits;
            self.leaves &= !(u16::from(hits == 0) << child);
        }
        Ok(true)
    }

    /// Goes to the next leaf with hits. Returns false at the end.
    #[inline]
    fn next_leaf(&mut self) -> Result<bool> {
        let mut advance = || {
            while self.leaves == 0 {
                if !self.open_leaf_parent()? {
                    return Ok(false);
                }
            }
            let child = take_first(&mut self.leaves);
            let (index, mask) = (self.first_leaf + child, self.hits_by_leaf[child]);
            self.hits = LeafHits {
                leaf: self.walk.world.checked_leaf(index),
                first_slot: index * FAN_OUT,
                mask,
            };
            Ok(true)
        };
        advance().inspect_err(|_| {
            self.walk.end();
            (self.ahead, self.leaves) = (NodeCursor::NONE, 0);
        })
    }

    #[inline]
    pub(super) fn next_built(&mut self) -> Result<Option<BuiltObject<'w>>> {
        let has_hit = self.hits.mask != 0 || self.next_leaf()?;
        Ok(has_hit.then(|| self.hits.take_first(self.walk.world)))
    }
}

/// Tests objects that the grid could not decide. Returns a mask of those that miss the area.
#[inline(never)]
fn misses<'w>(world: &'w World<'w>, mut undecided: LeafHits<'w>, area: &Rect) -> u16 {
    set_bits(undecided.mask)
        .map(|child| u16::from(!undecided.take_first(world).bounds().intersects(area)) << child)
        .sum()
}

impl<'w> Iterator for Query<'w> {
    type Item = Result<Object<'w>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_built().transpose().map(|hit| hit.map(Object::from))
    }

    /// Keeps a leaf's hits in registers, which `next` cannot. With one call, `visit` is inlined.
    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut value: T, mut visit: F) -> T {
        let (world, mut hits) = (self.walk.world, self.hits);
        loop {
            let mut outcome = Ok(true);
            if hits.mask == 0 {
                outcome = self.next_leaf();
                match outcome {
                    Ok(true) => hits = self.hits,
                    Ok(false) => return value,
                    Err(_) => {}
                }
            }
            value = visit(value, outcome.map(|_| hits.take_first(world).into()));
        }
    }
}
