//! A save's file: a sorted map from keys to records, kept as a B+ tree of blobs in SQLite.
//!
//! SQLite gives atomic commits, but trusts its own pages: after a flipped bit it may skip a row
//! without a word. So each node holds the checksums of its children, and whatever a lookup finds,
//! or does not find, is vouched for by the root.

mod cache;
pub mod database;
mod edits;
mod lock;
mod node;
mod snapshot;
mod transaction;
mod tree;

pub use self::lock::Lock;
pub use self::node::{Node, Root};
pub use self::snapshot::{Readers, Snapshot};
pub use self::transaction::{Transaction, Writer};
pub use self::tree::Tree;
