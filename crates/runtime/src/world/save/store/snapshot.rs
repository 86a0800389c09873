//! Reading a save from many threads at once, through a pool of connections and a shared cache.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use rusqlite::Connection;

use super::Tree;
use super::cache::Cache;
use super::database::connect;
use super::node::{Link, Node, Root};
use crate::world::save::Error;
use crate::world::{self, Result};

pub struct Readers {
    pub path: PathBuf,
    idle: Mutex<Vec<Connection>>,
    cache: Mutex<Cache>,
    has_seen_damage: AtomicBool,
}

/// The save as it was at one commit.
pub struct Snapshot<'a> {
    readers: &'a Readers,
    pub root: Root,
    connection: OnceCell<Connection>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with the lock")
}

impl Readers {
    pub fn new(path: PathBuf) -> Self {
        let has_seen_damage = AtomicBool::new(false);
        Self { path, idle: Mutex::default(), cache: Mutex::default(), has_seen_damage }
    }

    pub fn close(&mut self) {
        self.idle = Mutex::default();
    }

    /// Starts a snapshot of the latest commit.
    pub fn latest(&self) -> Result<Snapshot<'_>> {
        let (connection, root) = self.watch(self.begin())?;
        Ok(Snapshot { readers: self, root, connection: connection.into() })
    }

    /// Starts a snapshot of a save that nobody is writing to. SQLite is not called until a node is
    /// missing from the cache.
    pub fn at(&self, root: Root) -> Snapshot<'_> {
        Snapshot { readers: self, root, connection: OnceCell::new() }
    }

    /// Fails once any read has met damage. A write could then spoil what is left.
    pub fn check_sound(&self) -> Result<()> {
        if self.has_seen_damage.load(Relaxed) {
            return Err(Error::damaged("an earlier read failed, so nothing more is written to it"));
        }
        Ok(())
    }

    pub fn watch<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Err(world::Error::Save(Error::Damaged(_))) = outcome {
            self.has_seen_damage.store(true, Relaxed);
        }
        outcome
    }

    fn begin(&self) -> Result<(Connection, Root)> {
        let idle = lock(&self.idle).pop();
        let connection = match idle {
            Some(connection) => connection,
            None => connect(&self.path, false)?,
        };
        connection.prepare_cached("BEGIN")?.execute([])?;
        let root = Root::read(&connection)?;
        Ok((connection, root))
    }
}

impl Snapshot<'_> {
    fn read(&self, link: Link) -> Result<Node> {
        if let Some(connection) = self.connection.get() {
            return Node::read(connection, link);
        }
        let (connection, root) = self.readers.begin()?;
        if root != self.root {
            return Err(Error::ChangedElsewhere.into());
        }
        Node::read(self.connection.get_or_init(|| connection), link)
    }
}

impl Tree for Snapshot<'_> {
    fn top_link(&self) -> Option<Link> {
        self.root.top
    }

    fn node(&self, link: Link) -> Result<Arc<Node>> {
        if let Some(node) = lock(&self.readers.cache).get(link) {
            return Ok(node);
        }
        let node = self.readers.watch(self.read(link))?;
        Ok(lock(&self.readers.cache).insert(link, node.into()))
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take()
            && connection.prepare_cached("COMMIT").and_then(|mut end| end.execute([])).is_ok()
        {
            lock(&self.readers.idle).push(connection);
        }
    }
}
