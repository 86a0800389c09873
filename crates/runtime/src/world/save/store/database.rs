//! Opening a save's SQLite file, and checking its format.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rusqlite::{Connection, OpenFlags};

use crate::world::Result;
use crate::world::save::Error;

/// The bytes "asav".
const APPLICATION_ID: i32 = 0x6173_6176;
pub const VERSION: i32 = 2;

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
    // With pages of twice the usual size, a node takes half as many reads and writes.
    connection.execute_batch(
        "PRAGMA page_size = 8192; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON",
    )?;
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

/// Copies the latest commit of a save that another program may be writing to.
pub fn copy_live(path: &Path, to: &Path) -> Result<()> {
    connect(path, false)?.execute("VACUUM INTO ?", [to.to_string_lossy()])?;
    Ok(())
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.to_owned();
    path.as_mut_os_string().push(suffix);
    path
}

/// Returns the format of a save, or `None` if the file is empty.
pub fn version(database: &Connection) -> Result<Option<i32>> {
    let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, version @ 1..=VERSION) => Ok(Some(version)),
        (APPLICATION_ID, version) if version > VERSION => Err(Error::Newer(version as u32).into()),
        (0, 0) if !database.prepare("SELECT 1 FROM sqlite_master")?.exists([])? => Ok(None),
        _ => Err(Error::NotASave.into()),
    }
}

pub fn create_table(database: &Connection) -> Result<()> {
    database
        .execute_batch("CREATE TABLE nodes (number INTEGER PRIMARY KEY, data BLOB NOT NULL)")?;
    database.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(database.pragma_update(None, "user_version", VERSION)?)
}

/// With a write-ahead log, searches go on during a commit.
pub fn use_log(database: &Connection) -> Result<()> {
    Ok(database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -8192",
    )?)
}

/// Checks SQLite's own pages. A write that trusted a damaged list of free pages could overwrite
/// sound ones.
pub fn check_pages(database: &Connection) -> Result<()> {
    let report: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if report == "ok" { Ok(()) } else { Err(Error::damaged("its pages are inconsistent")) }
}
