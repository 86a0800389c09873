//! Opening a save's SQLite file, creating its tables, and checking which world it belongs to.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, OpenFlags, params};

use super::Error;
use crate::world::{RUNTIME_IDS, Result, World};

/// The bytes "asav".
const APPLICATION_ID: i32 = 0x6173_6176;
pub const VERSION: i32 = 1;

/// The row of the `save` table.
pub struct Metadata {
    /// The hash of the world that the changes were last applied to.
    pub base: Vec<u8>,
    pub next_id: u64,
    pub revision: i64,
}

/// Returns a save's canonical path. SQLite never takes an absolute path for a URI or `:memory:`, and
/// resolving links gives each save a single lock file.
pub fn locate(path: &Path) -> Result<PathBuf> {
    if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(Error::NotASave.into());
    }
    match fs::metadata(path) {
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
    if let Some(folder) = path.parent() {
        tempfile::tempfile_in(folder)?;
    }
    Ok(())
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

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.to_owned();
    path.as_mut_os_string().push(suffix);
    path
}

/// Creates the tables if the file has none, and sets up the connection for writing.
pub fn prepare(database: &mut Connection, world: &World<'_>) -> Result<Metadata> {
    let is_new = database.query_row(
        "SELECT NOT EXISTS (SELECT 1 FROM sqlite_master) AND application_id = 0 AND user_version = 0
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
    let metadata = read_metadata(database, world)?;
    // With a write-ahead log, searches go on during a commit.
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -8192",
    )?;
    Ok(metadata)
}

/// Reads the metadata. Fails if the file is not a save of this world.
pub fn read_metadata(database: &Connection, world: &World<'_>) -> Result<Metadata> {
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
    Ok(Metadata { base, next_id: next_id as u64, revision })
}
