//! Walking a tree's nodes down to its twigs: the nodes whose children are leaves.

use super::format::{FAN_OUT, LEAF_HEAD, MAX_LEVELS, NODE_SIZE, Node, children};
use super::simd::{each, take_first};
use super::{Rect, Result, World, simd};

pub struct Walk<'w> {
    pub world: &'w World<'w>,
    pub area: Rect,
    /// With a count, nodes that lie wholly in the area are not entered, and their objects are added.
    pub passed_over: Option<usize>,
    /// The node that is being walked at each level above the twigs.
    path: [Visit<'w>; MAX_LEVELS],
    /// 0 before the root is entered, and above the root at the end.
    level: usize,
}

#[derive(Clone, Copy)]
pub struct Visit<'w> {
    pub node: Node<'w>,
    index: u32,
    /// A bit for each child that meets the area and is still to be visited.
    pub pending: u16,
}

impl Visit<'_> {
    pub const NONE: Self = Self { node: Node(&[0; NODE_SIZE]), index: 0, pending: 0 };

    #[inline]
    pub fn first_child(&self) -> usize {
        self.index as usize * FAN_OUT
    }
}

impl<'w> Walk<'w> {
    #[inline]
    pub fn new(world: &'w World<'w>, area: Rect) -> Self {
        // A box that is inside out, or has a NaN, meets nothing.
        let level = if world.is_empty() || !area.intersects(&area) { MAX_LEVELS } else { 0 };
        Self { world, area, passed_over: None, path: [Visit::NONE; MAX_LEVELS], level }
    }

    pub fn end(&mut self) {
        self.level = MAX_LEVELS;
    }

    /// The next twig with leaves that meet the area. At the end, one with none.
    #[inline]
    pub fn next_twig(&mut self) -> Result<Visit<'w>> {
        let top = self.world.levels.top;
        while self.level <= top {
            let (level, index) = match &mut self.path[self.level % MAX_LEVELS] {
                _ if self.level == 0 => (top, 0),
                Visit { pending: 0, .. } => {
                    self.level += 1;
                    continue;
                }
                parent => (self.level - 1, parent.first_child() + take_first(&mut parent.pending)),
            };
            let visit = self.enter(level, index)?;
            self.level = level.max(2);
            match level {
                1 if visit.pending != 0 => return Ok(visit),
                _ => self.path[level % MAX_LEVELS] = visit,
            }
        }
        Ok(Visit::NONE)
    }

    #[inline]
    fn enter(&mut self, level: usize, index: usize) -> Result<Visit<'w>> {
        let (world, node) = (self.world, self.world.node(level, index)?);
        let used = (1u32 << children(index, world.levels.counts[level - 1]).len()) - 1;
        let mut visit = Visit {
            node,
            index: index as u32,
            pending: simd::meeting(node, &self.area) & used as u16,
        };
        if let Some(count) = &mut self.passed_over {
            let (inside, slots) =
                (visit.pending & simd::inside(node, &self.area), FAN_OUT.pow(level as u32));
            let objects = |lane| slots.min(world.len() - (visit.first_child() + lane) * slots);
            *count += each(inside).map(objects).sum::<usize>();
            visit.pending &= !inside;
        }
        let pending = each(visit.pending).map(|lane| visit.first_child() + lane);
        match level {
            1 => pending.for_each(|leaf| world.prefetch(0, leaf, LEAF_HEAD)),
            2 => pending.for_each(|twig| {
                // Finding a page's address takes longer than reading from it, so that starts early too.
                world.prefetch(0, twig * FAN_OUT + FAN_OUT / 4, 1);
                world.prefetch(0, twig * FAN_OUT + FAN_OUT / 4 * 3, 1);
                world.prefetch(1, twig, NODE_SIZE);
            }),
            _ => {}
        }
        Ok(visit)
    }
}
