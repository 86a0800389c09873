//! A coarse view of a world, from the upper levels of its tree.

use super::format::{FAN_OUT, children};
use super::{Rect, Result, World};

impl World<'_> {
    /// Visits groups of objects that meet `area`, each as its box and its number of objects. A group
    /// is no more than `size` across, or else is one leaf. No object's own record is read.
    pub fn clusters(
        &self,
        area: Rect,
        size: f64,
        mut visit: impl FnMut(Rect, usize),
    ) -> Result<()> {
        let mut waiting = Vec::from_iter((!self.is_empty()).then_some((self.levels.top, 0)));
        while let Some((level, index)) = waiting.pop() {
            let (node, slots) = (self.node(level, index)?, FAN_OUT.pow(level as u32));
            for child in children(index, self.levels.counts[level - 1]) {
                let bounds = node.child(child % FAN_OUT);
                let is_small =
                    (bounds.max_x - bounds.min_x).max(bounds.max_y - bounds.min_y) <= size;
                match bounds.intersects(&area) {
                    true if is_small || level == 1 => {
                        visit(bounds, slots.min(self.len() - child * slots))
                    }
                    true => waiting.push((level - 1, child)),
                    false => {}
                }
            }
        }
        Ok(())
    }
}
