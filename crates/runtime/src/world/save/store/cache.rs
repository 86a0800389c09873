//! The nodes that were read most recently. A node never changes, so none goes stale.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::node::{Link, Node};

/// When this many bytes have been added, the nodes that were not used meanwhile are dropped.
const GENERATION_SIZE: usize = 4 << 20;

#[derive(Default)]
pub struct Cache {
    recent: FxHashMap<Link, Arc<Node>>,
    older: FxHashMap<Link, Arc<Node>>,
    recent_size: usize,
}

impl Cache {
    pub fn get(&mut self, link: Link) -> Option<Arc<Node>> {
        if let Some(node) = self.recent.get(&link) {
            return Some(node.clone());
        }
        let node = self.older.remove(&link)?;
        Some(self.insert(link, node))
    }

    pub fn insert(&mut self, link: Link, node: Arc<Node>) -> Arc<Node> {
        if self.recent_size > GENERATION_SIZE {
            self.older.clear();
            std::mem::swap(&mut self.recent, &mut self.older);
            self.recent_size = 0;
        }
        self.recent_size += node.size();
        self.recent.insert(link, node.clone());
        node
    }
}
