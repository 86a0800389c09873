//! Searching by box.

use std::ops::Range;

use super::format::{FAN_OUT, MAX_LEVELS, children, grid_cells};
use super::{Object, Rect, Result, World};

/// The objects that meet a box. It allocates nothing, and ends after an error.
pub struct Query<'w> {
    world: &'w World,
    area: Rect,
    /// The node that is being walked at each level. Level 0 is a leaf, whose children are objects.
    path: [Visit; MAX_LEVELS],
    level: usize,
    /// Slots under a node that lies wholly in the area, and so need no test.
    run: Range<usize>,
    /// The children of the current leaf that only their exact boxes can settle.
    doubtful: u16,
    started: bool,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    node: usize,
    /// A bit for each child that is still to be visited.
    pending: u16,
}

impl<'w> Query<'w> {
    pub(super) fn new(world: &'w World, area: Rect) -> Self {
        // A box that is inside out, or has a NaN, meets nothing.
        let hopeless = world.is_empty() || !area.meets(&area);
        let (path, level) = (Default::default(), world.levels.top);
        Self { world, area, path, level, run: 0..0, doubtful: 0, started: hopeless }
    }

    /// How many objects there are. It reads only the parts of the tree along the edge of the box.
    pub fn total(mut self) -> Result<usize> {
        let mut total = 0;
        while self.advance()? {
            total += std::mem::take(&mut self.run).len();
        }
        Ok(total)
    }

    /// Walks on until `run` holds the next hits. Returns false at the end.
    fn advance(&mut self) -> Result<bool> {
        if !std::mem::replace(&mut self.started, true) {
            self.enter_node(self.level, 0)?;
        }
        loop {
            let visit = &mut self.path[self.level];
            if visit.pending == 0 {
                if self.level == self.world.levels.top {
                    return Ok(false);
                }
                self.level += 1;
                continue;
            }
            let lane = visit.pending.trailing_zeros() as usize;
            visit.pending &= visit.pending - 1;
            let (node, child) = (visit.node, visit.node * FAN_OUT + lane);

            if self.level == 0 {
                if self.doubtful >> lane & 1 == 0 || self.meets_exactly(child)? {
                    self.run = child..child + 1;
                    return Ok(true);
                }
                continue;
            }
            let bounds = self.world.node(self.level, node)?.child(lane);
            if self.area.contains(&bounds) {
                let slots = 1 << (4 * self.level);
                self.run = child * slots..self.world.len().min((child + 1) * slots);
                return Ok(true);
            }
            match self.level {
                1 => self.enter_leaf(child, &bounds)?,
                _ => self.enter_node(self.level - 1, child)?,
            }
        }
    }

    fn meets_exactly(&self, slot: usize) -> Result<bool> {
        Ok(self.world.object(self.world.record(slot)?)?.bounds().meets(&self.area))
    }

    fn enter_node(&mut self, level: usize, index: usize) -> Result<()> {
        let node = self.world.node(level, index)?;
        let met = lanes(|lane| node.child(lane).meets(&self.area));
        self.enter(level, index, met, self.world.levels.counts[level - 1]);
        Ok(())
    }

    fn enter_leaf(&mut self, index: usize, bounds: &Rect) -> Result<()> {
        let leaf = self.world.leaf(index)?;
        let edge = |edge: usize, lane: usize| leaf[edge * FAN_OUT + lane];
        let [min_x, min_y, max_x, max_y] = grid_cells(bounds, &self.area);
        let met = lanes(|lane| {
            (edge(0, lane) <= max_x)
                & (edge(1, lane) <= max_y)
                & (edge(2, lane) >= min_x)
                & (edge(3, lane) >= min_y)
        });
        self.doubtful = lanes(|lane| {
            (edge(0, lane) == max_x)
                | (edge(1, lane) == max_y)
                | (edge(2, lane) == min_x)
                | (edge(3, lane) == min_y)
        });
        self.enter(0, index, met, self.world.len());
        Ok(())
    }

    fn enter(&mut self, level: usize, node: usize, met: u16, total_below: usize) {
        let used = u16::MAX >> (FAN_OUT - children(node, total_below).len());
        self.path[level] = Visit { node, pending: met & used };
        self.level = level;
    }

    #[inline]
    fn next_hit(&mut self) -> Result<Option<Object<'w>>> {
        if self.run.is_empty() && !self.advance()? {
            return Ok(None);
        }
        self.run.start += 1;
        self.world.object(self.world.record(self.run.start - 1)?).map(Some)
    }
}

/// A bit for each lane that passes, in a form that compiles to vector instructions.
#[inline]
fn lanes(passes: impl Fn(usize) -> bool) -> u16 {
    (0..FAN_OUT).fold(0, |bits, lane| bits | u16::from(passes(lane)) << lane)
}

impl<'w> Iterator for Query<'w> {
    type Item = Result<Object<'w>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let hit = self.next_hit();
        if hit.is_err() {
            (self.path, self.run) = Default::default();
        }
        hit.transpose()
    }
}
