//! Opening a save's file: one connection that writes, under a lock, and a pool of those that read.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, io};

use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, ErrorCode, OpenFlags, params};

use super::Error;
use crate::world::{RUNTIME_IDS, Result, World};

/// "asav".
const APPLICATION_ID: i32 = 0x6173_6176;
pub const VERSION: i32 = 1;
/// How long to wait for another program to close the save.
const PATIENCE: Duration = Duration::from_secs(2);

/// The row of the `save` table.
pub struct About {
    pub base: Vec<u8>,
    pub next_id: u64,
    pub revision: i64,
}

/// An absolute path is never taken for a URI or for `:memory:`, and a real one has only one lock.
pub fn locate(path: &Path) -> Result<PathBuf> {
    match fs::metadata(path) {
        _ if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) => {
            Err(Error::NotASave.into())
        }
        // SQLite takes a file of one byte for an empty one.
        Ok(metadata) if !metadata.is_file() || metadata.len() == 1 => Err(Error::NotASave.into()),
        Ok(_) => Ok(path.canonicalize().map_err(Error::Io)?),
        Err(error) if path.is_symlink() => Err(Error::Io(error).into()),
        Err(_) => {
            let path = std::path::absolute(path).map_err(Error::Io)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(Error::NotASave)?;
            Ok(folder.canonicalize().map_err(Error::Io)?.join(name))
        }
    }
}

pub fn connect(path: &Path, may_create: bool) -> Result<Connection> {
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, may_create);
    if !may_create && !path.try_exists().map_err(Error::Io)? {
        return Err(
            Error::Io(io::Error::new(io::ErrorKind::NotFound, "there is no such file")).into()
        );
    }
    let connection = Connection::open_with_flags(path, flags)?;
    connection.set_prepared_statement_cache_capacity(32);
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    Ok(connection)
}

/// Fails unless a file and its folder may be written. SQLite needs both even to read a save, and with
/// only the folder it would leave files there that keep every later writer out.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        metadata => metadata?,
    };
    let may_write_file = || {
        connect_unchecked(path)
            .is_ok_and(|connection| connection.is_readonly(rusqlite::MAIN_DB) == Ok(false))
    };
    if metadata.permissions().readonly() || !may_write_file() {
        let message = "it is write-protected, or cannot be opened for writing";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    path.parent().map_or(Ok(()), |folder| tempfile::tempfile_in(folder).map(drop))
}

/// Opens the file and reads nothing. Opening it any other way would drop this process's locks on it.
fn connect_unchecked(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
}

/// Copies a save that is not writable, with its log if it has one.
pub fn copy(path: &Path, to: &Path) -> io::Result<()> {
    for suffix in ["", "-wal"] {
        let [from, to] = [path, to].map(|path| with_suffix(path, suffix));
        if suffix.is_empty() || from.exists() {
            io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)?;
        }
    }
    Ok(())
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.to_owned();
    path.as_mut_os_string().push(suffix);
    path
}

/// Makes the tables in a file that has none, and readies a save for writing.
pub fn prepare(database: &mut Connection, world: &World<'_>) -> Result<About> {
    let is_new =
        database.query_row("SELECT NOT EXISTS (SELECT 1 FROM sqlite_master) AND application_id = 0 AND user_version = 0
         FROM pragma_application_id, pragma_user_version", [], |row| row.get(0))?;
    if is_new {
        let transaction = database.transaction_with_behavior(Immediate)?;
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", VERSION)?;
        let row = params![world.project()?, world.name()?, world.hash(), RUNTIME_IDS.start as i64];
        transaction.execute("INSERT INTO save VALUES (?, ?, ?, ?, 0)", row)?;
        transaction.commit()?;
    }
    let about = about(database, world)?;
    // With a write-ahead log, searches go on during a commit.
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -8192",
    )?;
    Ok(about)
}

/// Refuses what is not a save of this world.
pub fn about(database: &Connection, world: &World<'_>) -> Result<About> {
    let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, VERSION) => {}
        (APPLICATION_ID, version) if version > VERSION => {
            return Err(Error::Newer(version as u32).into());
        }
        _ => return Err(Error::NotASave.into()),
    }
    let (project, name, base, next_id, revision): (Box<str>, Box<str>, _, i64, _) = database
        .query_row("SELECT project, world, base, next_id, revision FROM save", [], |row| {
            row.try_into()
        })?;
    if (&*project, &*name) != (world.project()?, world.name()?) {
        return Err(Error::OtherWorld { project, world: name }.into());
    }
    Ok(About { base, next_id: next_id as u64, revision })
}

/// The sole right to write to a save. It is SQLite's own lock on an empty file beside the save,
/// because that is the one kind which Rust and Java share on every system.
pub struct Lock {
    path: PathBuf,
    held: Mutex<Option<Connection>>,
}

impl Lock {
    pub fn take(save: &Path) -> Result<Self> {
        let (path, began) = (with_suffix(save, "-lock"), Instant::now());
        loop {
            // Opened anew each time, because its holder deletes it.
            let held = Connection::open(&path)?;
            held.busy_timeout(Duration::ZERO)?;
            match held.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE") {
                Ok(()) => return Ok(Self { path, held: Some(held).into() }),
                Err(error)
                    if began.elapsed() > PATIENCE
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
        // Windows deletes no open file, and elsewhere a closed one may already have a new holder.
        if cfg!(windows) {
            self.held = Mutex::default();
        }
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

pub struct Readers {
    path: PathBuf,
    /// Without the lock, another program may fit the save to a world other than this one.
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
        let connection = idle.map_or_else(|| connect(&self.path, false), Ok)?;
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
