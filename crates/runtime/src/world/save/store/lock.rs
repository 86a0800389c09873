//! The lock that gives one program at a time the right to write a save.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::database::with_suffix;
use crate::world::Result;

/// How long to wait for another program to close the save.
const TIMEOUT: Duration = Duration::from_secs(2);

/// SQLite's own lock on an empty file beside the save. That is the only kind of lock that Rust and
/// Java share on every system.
pub struct Lock {
    path: PathBuf,
    held: Mutex<Option<Connection>>,
}

impl Lock {
    pub fn take(save: &Path) -> Result<Self> {
        let path = with_suffix(save, "-lock");
        let began = Instant::now();
        loop {
            // The file is opened again each time, because its holder deletes it.
            let held = Connection::open(&path)?;
            held.busy_timeout(Duration::ZERO)?;
            match held.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE") {
                Ok(()) => return Ok(Self { path, held: Some(held).into() }),
                Err(error)
                    if began.elapsed() > TIMEOUT
                        || error.sqlite_error_code() == Some(ErrorCode::NotADatabase) =>
                {
                    return Err(error.into());
                }
                Err(_) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Windows cannot delete an open file. Elsewhere, closing first could delete a new holder's.
        if cfg!(windows) {
            self.held = Mutex::default();
        }
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
