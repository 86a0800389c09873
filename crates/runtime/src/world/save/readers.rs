//! A pool of connections for reading a save, so that many threads can search it at once.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rusqlite::Connection;

use super::Error;
use super::database::connect;
use crate::world::Result;

pub struct Readers {
    path: PathBuf,
    /// Set if we do not hold the lock, since another program may then rebase the save.
    expected_base: Option<[u8; 32]>,
    idle: Mutex<Vec<Connection>>,
}

/// A connection that sees the save as it was at one commit.
pub struct Snapshot<'a> {
    readers: &'a Readers,
    connection: Option<Connection>,
}

impl Readers {
    pub fn new(path: PathBuf, expected_base: Option<[u8; 32]>) -> Self {
        Self { path, expected_base, idle: Mutex::default() }
    }

    /// Closes the connections, and returns the path of their file.
    pub fn close(&mut self) -> &Path {
        self.idle = Mutex::default();
        &self.path
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let idle = self.idle.lock().expect("nothing panics with the lock").pop();
        let connection = match idle {
            Some(connection) => connection,
            None => connect(&self.path, false)?,
        };
        connection.prepare_cached("BEGIN")?.execute([])?;
        let snapshot = Snapshot { readers: self, connection: Some(connection) };
        if let Some(base) = self.expected_base
            && !snapshot.prepare_cached("SELECT 1 FROM save WHERE base = ?")?.exists([base])?
        {
            return Err(Error::ChangedElsewhere.into());
        }
        Ok(snapshot)
    }
}

impl Deref for Snapshot<'_> {
    type Target = Connection;

    #[inline]
    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("only dropping takes it")
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        if self.prepare_cached("COMMIT").and_then(|mut end| end.execute([])).is_ok() {
            let mut idle = self.readers.idle.lock().expect("nothing panics with the lock");
            idle.extend(self.connection.take());
        }
    }
}
