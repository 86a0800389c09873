//! A coarse view of a world, from the upper levels of its tree.

use super::format::{FAN_OUT, children};
use super::{Rect, Result, World};

impl World<'_> {
    /// Calls `visit` with the bounds and the object count of each cluster that intersects `area`.
    ///
    /// A cluster is at most `size` across, or else is a single leaf of the tree. No object's own
    /// record is read.
    pub fn clusters(
        &self,
        area: Rect,
        size: f64,
        mut visit: impl FnMut(Rect, usize),
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let mut stack = vec![(self.tree.root_level, 0)];
        while let Some((level, index)) = stack.pop() {
            let node = self.node(level, index)?;
            let slots = FAN_OUT.pow(level as u32);
            for child in children(index, self.tree.counts[level - 1]) {
                let bounds = node.child(child % FAN_OUT);
                if !bounds.intersects(&area) {
                    continue;
                }
                let longer_side = (bounds.max_x - bounds.min_x).max(bounds.max_y - bounds.min_y);
                if longer_side <= size || level == 1 {
                    visit(bounds, slots.min(self.len() - child * slots));
                } else {
                    stack.push((level - 1, child));
                }
            }
        }
        Ok(())
    }
}
