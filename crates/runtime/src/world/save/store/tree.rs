//! Reading records from the tree.

use std::sync::Arc;

use super::node::{Link, Node};
use crate::world::Result;
use crate::world::save::encoding::malformed;

/// The records of a save at one moment.
pub trait Tree {
    fn top_link(&self) -> Option<Link>;

    fn node(&self, link: Link) -> Result<Arc<Node>>;

    fn top(&self) -> Result<Option<Arc<Node>>> {
        self.top_link().map(|link| self.node(link)).transpose()
    }

    fn child(&self, parent: &Node, index: usize) -> Result<Arc<Node>> {
        let child = self.node(Link::from_value(parent.value(index)))?;
        // This rules out cycles, even in a file whose checksums were forged.
        if child.level != parent.level - 1 || child.first_key() != parent.key(index) {
            return Err(malformed());
        }
        Ok(child)
    }

    /// Decodes the record with this key, if there is one.
    fn get<T>(&self, key: &[u8], decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let Some(mut node) = self.top()? else { return Ok(None) };
        while node.level > 0 {
            node = self.child(&node, node.first_from(key))?;
        }
        node.search(key).ok().map(|index| decode(node.value(index))).transpose()
    }

    /// Visits the records whose keys have a prefix, in order, each with the rest of its key.
    fn scan(&self, prefix: &[u8], mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        self.scan_while(prefix, |suffix, value| visit(suffix, value).map(|()| true))
    }

    /// Works like [`Self::scan`], but stops when `visit` returns false.
    fn scan_while(
        &self,
        prefix: &[u8],
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<bool>,
    ) -> Result<()> {
        let Some(top) = self.top()? else { return Ok(()) };
        let mut path = vec![(top.with_prefix(prefix), top)];
        while let Some((pending, node)) = path.last_mut() {
            let Some(index) = pending.next() else {
                path.pop();
                continue;
            };
            if node.level > 0 {
                let child = self.child(node, index)?;
                path.push((child.with_prefix(prefix), child));
            } else if !visit(
                node.key(index).strip_prefix(prefix).ok_or_else(malformed)?,
                node.value(index),
            )? {
                break;
            }
        }
        Ok(())
    }
}
