//! Searching by box.
//!
//! A search mostly waits for memory. So the walk of the nodes runs one twig ahead, and has that
//! twig's leaves fetched while the objects of the one before are handed out.

use super::built::Built;
use super::format::{FAN_OUT, Leaf, quantize};
use super::simd::{each, take_first};
use super::walk::{Visit, Walk};
use super::{Object, Rect, Result, World, simd};

/// The objects that meet a box. It allocates nothing, and ends after an error.
pub struct Query<'w> {
    walk: Walk<'w>,
    /// The next twig to be opened, unless it has no leaves pending.
    ahead: Visit<'w>,
    /// Of the open twig: its first leaf, those still to come, and the hits of each.
    first_leaf: usize,
    leaves: u16,
    hits_by_leaf: [u16; FAN_OUT],
    hits: LeafHits<'w>,
}

/// The hits of one leaf that are still to come.
#[derive(Clone, Copy)]
struct LeafHits<'w> {
    leaf: Leaf<'w>,
    first_slot: usize,
    lanes: u16,
}

impl<'w> LeafHits<'w> {
    #[inline]
    fn take_first(&mut self, world: &'w World<'w>) -> Built<'w> {
        Built {
            world,
            leaf: self.leaf,
            slot: (self.first_slot | take_first(&mut self.lanes)) as u32,
        }
    }
}

impl<'w> Query<'w> {
    #[inline]
    pub(super) fn new(world: &'w World<'w>, area: Rect) -> Self {
        let hits = LeafHits { leaf: Leaf(&[]), first_slot: 0, lanes: 0 };
        Self {
            walk: Walk::new(world, area),
            ahead: Visit::NONE,
            first_leaf: 0,
            leaves: 0,
            hits_by_leaf: [0; FAN_OUT],
            hits,
        }
    }

    /// How many objects there are. It reads only the parts of the tree along the edge of the box.
    pub fn total(mut self) -> Result<usize> {
        let mut total = self.hits.lanes.count_ones() as usize;
        self.walk.passed_over = Some(0);
        loop {
            total += each(self.leaves)
                .map(|lane| self.hits_by_leaf[lane].count_ones() as usize)
                .sum::<usize>();
            if !self.open_twig()? {
                return Ok(total + self.walk.passed_over.unwrap_or(0));
            }
        }
    }

    /// Finds the hits under the next twig. Returns false at the end.
    fn open_twig(&mut self) -> Result<bool> {
        let twig = if self.ahead.pending == 0 { self.walk.next_twig()? } else { self.ahead };
        if twig.pending == 0 {
            return Ok(false);
        }
        self.ahead = self.walk.next_twig()?;
        let Walk { world, ref area, .. } = self.walk;
        world.check_twig(twig.first_child() / FAN_OUT)?;
        (self.first_leaf, self.leaves) = (twig.first_child(), twig.pending);
        self.hits_by_leaf = [u16::MAX; FAN_OUT];
        if let Some(last) =
            self.hits_by_leaf.get_mut((world.len() / FAN_OUT).wrapping_sub(self.first_leaf))
        {
            *last = (1 << (world.len() % FAN_OUT)) - 1;
        }
        for lane in each(twig.pending & !simd::inside(twig.node, area)) {
            let (leaf, first_slot) =
                (world.checked_leaf(self.first_leaf + lane), (self.first_leaf + lane) * FAN_OUT);
            let (met, ties) =
                simd::meeting_on_grid(leaf.grid(), quantize(&twig.node.child(lane), area));
            let mut hits = self.hits_by_leaf[lane] & met;
            if hits & ties != 0 {
                hits &= !misses(world, LeafHits { leaf, first_slot, lanes: hits & ties }, area);
            }
            self.hits_by_leaf[lane] = hits;
            self.leaves &= !(u16::from(hits == 0) << lane);
        }
        Ok(true)
    }

    /// Goes to the next leaf with hits. Returns false at the end.
    #[inline]
    fn next_leaf(&mut self) -> Result<bool> {
        let mut advance = || {
            while self.leaves == 0 {
                if !self.open_twig()? {
                    return Ok(false);
                }
            }
            let lane = take_first(&mut self.leaves);
            let (index, lanes) = (self.first_leaf + lane, self.hits_by_leaf[lane]);
            self.hits = LeafHits {
                leaf: self.walk.world.checked_leaf(index),
                first_slot: index * FAN_OUT,
                lanes,
            };
            Ok(true)
        };
        advance().inspect_err(|_| {
            self.walk.end();
            (self.ahead, self.leaves) = (Visit::NONE, 0);
        })
    }

    #[inline]
    pub(super) fn next_built(&mut self) -> Result<Option<Built<'w>>> {
        let has_hit = self.hits.lanes != 0 || self.next_leaf()?;
        Ok(has_hit.then(|| self.hits.take_first(self.walk.world)))
    }
}

/// Of the objects that the grid leaves in doubt, those whose exact boxes do not meet the area.
#[inline(never)]
fn misses<'w>(world: &'w World<'w>, mut doubtful: LeafHits<'w>, area: &Rect) -> u16 {
    each(doubtful.lanes)
        .map(|lane| u16::from(!doubtful.take_first(world).bounds().intersects(area)) << lane)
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
            if hits.lanes == 0 {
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
