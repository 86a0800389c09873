//! Writing records. Each node that changes is written under a new number, with all those above it.

use std::cell::RefCell;
use std::sync::Arc;

use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, params};

use super::Tree;
use super::cache::Cache;
use super::edits::{Edit, Edits};
use super::node::{Link, Node, Root, item_bounds, shared_bytes};
use crate::world::save::Error;
use crate::world::{Rect, Result};

/// A node with more bytes than this is split, unless it has one or two items.
const NODE_SIZE: usize = 18_000;

/// A node's first key, and the value that links to it.
type Child = (Vec<u8>, Vec<u8>);
type Item<'a> = (&'a [u8], &'a [u8]);

pub struct Writer {
    pub database: Connection,
    /// The root as this connection last saw it, or `None` if the file has no tree yet.
    pub root: Option<Root>,
}

impl Writer {
    /// Runs `work` in a transaction, which is rolled back if it fails.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
        let database = self.database.transaction_with_behavior(Immediate)?;
        // The lock should rule this out, but someone may have deleted it.
        if self.root.is_some() && self.root != Some(Root::read(&database)?) {
            return Err(Error::ChangedElsewhere.into());
        }
        let mut transaction = Transaction {
            database: &database,
            root: self.root.unwrap_or(Root::NEW),
            edits: Edits::default(),
            cache: RefCell::default(),
        };
        let outcome = work(&mut transaction)?;
        transaction.flush()?;
        let root = Root { revision: transaction.root.revision + 1, ..transaction.root };
        let put = "INSERT INTO nodes VALUES (0, ?1) ON CONFLICT DO UPDATE SET data = ?1";
        database.prepare_cached(put)?.execute([root.to_bytes()])?;
        database.commit()?;
        self.root = Some(root);
        Ok(outcome)
    }
}

/// Reads do not see an edit until it has been [flushed](Self::flush).
pub struct Transaction<'a> {
    pub database: &'a Connection,
    pub root: Root,
    edits: Edits,
    cache: RefCell<Cache>,
}

impl Tree for Transaction<'_> {
    fn top_link(&self) -> Option<Link> {
        self.root.top
    }

    fn node(&self, link: Link) -> Result<Arc<Node>> {
        let mut cache = self.cache.borrow_mut();
        match cache.get(link) {
            Some(node) => Ok(node),
            None => Ok(cache.insert(link, Node::read(self.database, link)?.into())),
        }
    }
}

impl Transaction<'_> {
    pub fn put(&mut self, key: &[u8], record: &[u8]) {
        self.edits.push(key, Some(record));
    }

    pub fn delete(&mut self, key: &[u8]) {
        self.edits.push(key, None);
    }

    /// Applies the edits so far. Of those with one key, the last wins.
    pub fn flush(&mut self) -> Result<()> {
        let mut edits = std::mem::take(&mut self.edits);
        let edits = edits.sorted();
        if edits.is_empty() {
            return Ok(());
        }
        let mut children = Vec::new();
        let mut level = 0;
        match self.root.top.zip(self.top()?) {
            Some((link, top)) => {
                level = top.level;
                self.apply(link, &top, &edits, &mut children)?;
            }
            None => self.write_nodes(0, &merge(None, &edits), &mut children)?,
        }
        self.set_top(level, children)
    }

    /// Deletes every record whose key has this prefix.
    pub fn delete_all(&mut self, prefix: &[u8]) -> Result<()> {
        self.flush()?;
        let Some((link, top)) = self.root.top.zip(self.top()?) else { return Ok(()) };
        let mut children = Vec::new();
        self.remove(link, &top, prefix, &mut children)?;
        self.set_top(top.level, children)
    }

    fn set_top(&mut self, mut level: u8, mut children: Vec<Child>) -> Result<()> {
        while children.len() > 1 {
            level = level.checked_add(1).ok_or_else(|| Error::damaged("its tree is too deep"))?;
            let below = std::mem::take(&mut children);
            self.write_nodes(level, &as_items(&below), &mut children)?;
        }
        self.root.top = children.first().map(|(_, value)| Link::from_value(value));
        Ok(())
    }

    /// Replaces a node with any number of others, which are appended to `out`.
    fn apply(
        &mut self,
        link: Link,
        node: &Node,
        mut edits: &[Edit<'_>],
        out: &mut Vec<Child>,
    ) -> Result<()> {
        self.delete_node(link)?;
        if node.level == 0 {
            return self.write_nodes(0, &merge(Some(node), edits), out);
        }
        let mut children = Vec::with_capacity(node.len());
        for index in 0..node.len() {
            let is_last = index + 1 == node.len();
            let count = edits.partition_point(|(key, _)| is_last || **key < *node.key(index + 1));
            let own = edits.split_off(..count).expect("the count is within the edits");
            if own.is_empty() {
                children.push((node.key(index).to_vec(), node.value(index).to_vec()));
            } else {
                let child = self.child(node, index)?;
                self.apply(Link::from_value(node.value(index)), &child, own, &mut children)?;
            }
        }
        self.write_nodes(node.level, &as_items(&children), out)
    }

    /// Replaces a node with one that has no keys with this prefix, or with none.
    fn remove(
        &mut self,
        link: Link,
        node: &Node,
        prefix: &[u8],
        out: &mut Vec<Child>,
    ) -> Result<()> {
        self.delete_node(link)?;
        let affected = node.with_prefix(prefix);
        let mut kept = Vec::new();
        for index in 0..node.len() {
            if !affected.contains(&index) {
                kept.push((node.key(index).to_vec(), node.value(index).to_vec()));
            } else if node.level > 0 {
                let child = self.child(node, index)?;
                self.remove(Link::from_value(node.value(index)), &child, prefix, &mut kept)?;
            }
        }
        self.write_nodes(node.level, &as_items(&kept), out)
    }

    fn delete_node(&self, link: Link) -> Result<()> {
        let mut delete = self.database.prepare_cached("DELETE FROM nodes WHERE number = ?")?;
        match delete.execute([link.number])? {
            1 => Ok(()),
            _ => Err(Error::damaged("some of its records are missing")),
        }
    }

    fn write_nodes(&mut self, level: u8, items: &[Item<'_>], out: &mut Vec<Child>) -> Result<()> {
        let Some(&(first_key, _)) = items.first() else { return Ok(()) };
        let mut size = 0;
        let is_too_large = items.iter().any(|(key, value)| {
            size += key.len() + value.len();
            size > NODE_SIZE
        });
        if is_too_large && items.len() > 1 + usize::from(level > 0) {
            let (low, high) = items.split_at(split_point(items));
            self.write_nodes(level, low, out)?;
            return self.write_nodes(level, high, out);
        }
        let bytes = Node::encode(level, items);
        let link = Link { number: self.root.next_node, checksum: crc32fast::hash(&bytes) };
        self.root.next_node += 1;
        let mut insert = self.database.prepare_cached("INSERT INTO nodes VALUES (?, ?)")?;
        insert.execute(params![link.number, bytes])?;
        let bounds = Rect::around(items.iter().map(|(key, value)| item_bounds(level, key, value)));
        out.push((first_key.to_vec(), link.to_value(bounds)));
        Ok(())
    }
}

fn as_items(children: &[Child]) -> Vec<Item<'_>> {
    children.iter().map(|(key, value)| (&key[..], &value[..])).collect()
}

/// Returns a leaf's records with sorted edits applied.
fn merge<'a>(leaf: Option<&'a Node>, edits: &[Edit<'a>]) -> Vec<Item<'a>> {
    let mut items = Vec::with_capacity(leaf.map_or(0, Node::len) + edits.len());
    let mut next = 0;
    for &(key, record) in edits {
        if let Some(leaf) = leaf {
            let found = leaf.search_from(next, key);
            let (Ok(index) | Err(index)) = found;
            items.extend((next..index).map(|kept| (leaf.key(kept), leaf.value(kept))));
            next = index + usize::from(found.is_ok());
        }
        if let Some(record) = record {
            items.push((key, record));
        }
    }
    if let Some(leaf) = leaf {
        items.extend((next..leaf.len()).map(|kept| (leaf.key(kept), leaf.value(kept))));
    }
    items
}

/// Splits at the highest bit in which the keys differ, leaving out an eighth at each end. That
/// halves a square of the Z curve, which keeps the bounds of nodes compact.
fn split_point(items: &[Item<'_>]) -> usize {
    let margin = items.len() / 8;
    let middle = &items[margin..items.len() - margin];
    let [first, last] = [middle[0].0, middle[middle.len() - 1].0];
    let byte = shared_bytes(first, last);
    // Keys are out of order only in a file whose checksums were forged.
    if first >= last {
        return items.len() / 2;
    }
    let mut lowest_above = last[..=byte].to_vec();
    if let Some(other) = first.get(byte) {
        lowest_above[byte] &= u8::MAX << (other ^ last[byte]).ilog2();
    }
    margin + middle.partition_point(|(key, _)| **key < *lowest_above).clamp(1, middle.len() - 1)
}
