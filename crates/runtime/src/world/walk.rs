//! Walking the tree down to its leaf parents: the nodes whose children are leaves.

use super::format::{FAN_OUT, LEAF_HEAD, MAX_LEVELS, NODE_SIZE, Node, children};
use super::simd::{set_bits, take_first};
use super::{Rect, Result, World, simd};

pub struct Walk<'w> {
    pub world: &'w World<'w>,
    pub area: Rect,
    /// If set, nodes wholly inside the area are skipped, and their objects are counted here.
    pub skipped_objects: Option<usize>,
    /// The current node at each level above the leaf parents.
    path: [NodeCursor<'w>; MAX_LEVELS],
    /// 0 before the root is entered, and above the root at the end.
    level: usize,
}

#[derive(Clone, Copy)]
pub struct NodeCursor<'w> {
    pub node: Node<'w>,
    index: u32,
    /// A mask of the children that intersect the area and are still to be visited.
    pub pending: u16,
}

impl NodeCursor<'_> {
    pub const NONE: Self = Self { node: Node(&[0; NODE_SIZE]), index: 0, pending: 0 };

    #[inline]
    pub fn first_child(&self) -> usize {
        self.index as usize * FAN_OUT
    }
}

impl<'w> Walk<'w> {
    #[inline]
    pub fn new(world: &'w World<'w>, area: Rect) -> Self {
        // An area that is inside out, or has a NaN, intersects nothing.
        let level = if world.is_empty() || !area.intersects(&area) { MAX_LEVELS } else { 0 };
        Self { world, area, skipped_objects: None, path: [NodeCursor::NONE; MAX_LEVELS], level }
    }

    pub fn end(&mut self) {
        self.level = MAX_LEVELS;
    }

    /// Returns the next leaf parent with leaves that intersect the area, or `NodeCursor::NONE`.
    #[inline]
    pub fn next_leaf_parent(&mut self) -> Result<NodeCursor<'w>> {
        let top = self.world.tree.root_level;
        while self.level <= top {
            let (level, index) = match &mut self.path[self.level % MAX_LEVELS] {
                _ if self.level == 0 => (top, 0),
                NodeCursor { pending: 0, .. } => {
                    self.level += 1;
                    continue;
                }
                parent => (self.level - 1, parent.first_child() + take_first(&mut parent.pending)),
            };
            let cursor = self.enter(level, index)?;
            self.level = level.max(2);
            match level {
                1 if cursor.pending != 0 => return Ok(cursor),
                _ => self.path[level % MAX_LEVELS] = cursor,
            }
        }
        Ok(NodeCursor::NONE)
    }

    #[inline]
    fn enter(&mut self, level: usize, index: usize) -> Result<NodeCursor<'w>> {
        let (world, node) = (self.world, self.world.node(level, index)?);
        let used = (1u32 << children(index, world.tree.counts[level - 1]).len()) - 1;
        let mut cursor = NodeCursor {
            node,
            index: index as u32,
            pending: simd::intersecting(node, &self.area) & used as u16,
        };
        if let Some(count) = &mut self.skipped_objects {
            let (inside, slots) =
                (cursor.pending & simd::inside(node, &self.area), FAN_OUT.pow(level as u32));
            let objects = |child| slots.min(world.len() - (cursor.first_child() + child) * slots);
            *count += set_bits(inside).map(objects).sum::<usize>();
            cursor.pending &= !inside;
        }
        let pending = set_bits(cursor.pending).map(|child| cursor.first_child() + child);
        match level {
            1 => pending.for_each(|leaf| world.prefetch(0, leaf, LEAF_HEAD)),
            2 => pending.for_each(|parent| {
                // A TLB miss takes longer than the read itself, so touch the leaves' pages early too.
                world.prefetch(0, parent * FAN_OUT + FAN_OUT / 4, 1);
                world.prefetch(0, parent * FAN_OUT + FAN_OUT / 4 * 3, 1);
                world.prefetch(1, parent, NODE_SIZE);
            }),
            _ => {}
        }
        Ok(cursor)
    }
}
