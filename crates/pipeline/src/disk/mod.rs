//! File operations that differ between systems, or that are easy to get wrong.

pub mod ledger;
mod stamp;

use std::fs::{File, Metadata};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};
use std::{fs, io};

pub use self::stamp::{Stamp, StampReader};

/// Opens an ordinary file. Opening a named pipe would wait for ever, and a device may never end.
pub fn open(path: &Path) -> io::Result<File> {
    Ok(open_with_metadata(path)?.0)
}

pub fn open_with_metadata(path: &Path) -> io::Result<(File, Metadata)> {
    open_ordinary(File::options().read(true), path)
}

fn open_ordinary(options: &mut fs::OpenOptions, path: &Path) -> io::Result<(File, Metadata)> {
    // An ordinary file takes no notice of these, and a pipe or a terminal then does no harm.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NONBLOCK | libc::O_NOCTTY);
    let file = options.open(path)?;
    match file.metadata()? {
        metadata if metadata.is_file() => Ok((file, metadata)),
        _ => Err(io::Error::other("it is not an ordinary file")),
    }
}

/// Reads a file that is parsed whole.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, metadata) = open_with_metadata(path)?;
    if metadata.len() > 1 << 30 {
        return Err(io::Error::other("it is larger than the limit of 1 GiB"));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads part of a file that other threads are reading too.
pub fn read_at(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    #[cfg(unix)]
    std::os::unix::fs::FileExt::read_exact_at(file, &mut bytes, offset)?;
    #[cfg(windows)]
    {
        let mut filled = 0;
        while filled < length {
            match std::os::windows::fs::FileExt::seek_read(
                file,
                &mut bytes[filled..],
                offset + filled as u64,
            )? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => filled += count,
            }
        }
    }
    Ok(bytes)
}

/// The files of a folder that have this extension. A folder that is not there has none.
pub fn list(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    paths.sort();
    paths
}

/// Where the standard library could not look at a folder, it says only that the folder exists.
pub fn create_folder(path: impl AsRef<Path>) -> io::Result<()> {
    match fs::create_dir_all(&path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            if fs::metadata(path)?.is_dir() { Ok(()) } else { Err(error) }
        }
        made => made,
    }
}

/// Opens a file whose only use is to be locked, without changing it.
pub fn lock_file(path: &Path) -> io::Result<File> {
    refuse_link(path)?;
    Ok(open_ordinary(File::options().create(true).truncate(false).write(true), path)?.0)
}

/// A link in place of something that assetc makes would lead its writes elsewhere.
pub fn refuse_link(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        let message = format!("{} is a link, which assetc did not make", path.display());
        return Err(io::Error::other(message));
    }
    Ok(())
}

/// Makes the renames within a folder durable, where the system has a way to.
pub fn sync_folder(folder: &Path) {
    // Windows cannot open a folder as a file, and some network file systems refuse to sync one.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// A new file that gets its real name only when it is whole, and is removed if it never does.
pub struct Draft {
    pub file: File,
    name: DraftName,
}

/// A draft that is on disk and closed, so that hundreds may wait for their names.
pub struct DraftName(PathBuf);

impl Draft {
    const EXTENSION: &str = "assetc-draft";

    /// Each write goes to its end, wherever a read has left the cursor.
    pub fn new(folder: &Path) -> io::Result<Self> {
        Self::with(File::options().read(true).append(true), folder)
    }

    pub fn seekable(folder: &Path) -> io::Result<Self> {
        Self::with(File::options().write(true), folder)
    }

    fn with(options: &mut fs::OpenOptions, folder: &Path) -> io::Result<Self> {
        let path = folder.join(format!(".{}.{}", unique_name(), Self::EXTENSION));
        let file = options.create_new(true).open(&path)?;
        // The lock tells `sweep` that the writer is alive. Some file systems have no locks.
        let _ = file.try_lock();
        Ok(Self { file, name: DraftName(path) })
    }

    /// Gives the draft its name without waiting for the disk.
    pub fn rename(self, to: &Path) -> io::Result<()> {
        // On Windows the lock would also keep readers out, and they would take that for damage.
        if cfg!(windows) {
            let _ = self.file.unlock();
        }
        self.name.rename(to)?;
        let _ = self.file.unlock();
        Ok(())
    }

    pub fn close(self) -> DraftName {
        self.name
    }

    pub fn sync(&self) -> io::Result<()> {
        // Some network drives cannot sync, as macOS reports for SMB.
        let is_unsupported = |error: &io::Error| {
            #[cfg(unix)]
            if error.raw_os_error() == Some(libc::ENOTSUP) {
                return true;
            }
            matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
        };
        match self.file.sync_data() {
            Err(error) if is_unsupported(&error) => Ok(()),
            result => result,
        }
    }

    /// Removes the drafts that killed processes left in a folder.
    pub fn sweep(folder: &Path) {
        for path in list(folder, Self::EXTENSION) {
            if open(&path).is_ok_and(|file| is_abandoned(&file)) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// A live writer locks its draft before it writes, but may not have done so yet.
fn is_abandoned(draft: &File) -> bool {
    let Ok(metadata) = draft.metadata() else { return false };
    let age = metadata.modified().ok().and_then(|time| time.elapsed().ok());
    let would_be_locked = metadata.len() > 0 || age > Some(Duration::from_secs(60));
    would_be_locked && draft.try_lock().is_ok()
}

impl DraftName {
    pub fn rename(mut self, to: &Path) -> io::Result<()> {
        // On Windows a virus scanner or an indexer may hold either file for a moment.
        let is_held =
            |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32));
        let mut pause = Duration::from_millis(1);
        while let Err(error) = fs::rename(&self.0, to) {
            if !is_held(&error) || pause > Duration::from_secs(1) {
                return Err(error);
            }
            std::thread::sleep(pause);
            pause *= 2;
        }
        self.0.clear();
        Ok(())
    }
}

impl Drop for DraftName {
    fn drop(&mut self) {
        if self.0 != Path::new("") {
            let _ = fs::remove_file(&self.0);
        }
    }
}

/// A name that no other process will choose, and that sorts after earlier ones.
pub fn unique_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    format!("{now:016x}-{:x}-{:x}", std::process::id(), COUNT.fetch_add(1, Relaxed))
}

/// Whether a file's name starts with sixteen hex digits and a dash, as all in a cache do.
pub fn has_generated_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.get(16) == Some(&b'-') && name[..16].iter().all(u8::is_ascii_hexdigit)
}

/// The folder that holds `path`, in a form that can be opened.
pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// Where a path leads, whether or not all of it exists yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        // Alone, `C:` means the current folder of that drive.
        if real.has_root() {
            real = follow_links(&real);
        }
    }
    real
}

/// Every entry of a folder that the system looks up to follow a path, through any links. If one of
/// them is replaced, the path may lead elsewhere.
pub fn route(path: &Path) -> Vec<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut entries = Vec::new();
    let mut links = 0;
    let mut real = PathBuf::new();
    let mut rest = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else { return entries };
        let mut after = parts.as_path().to_owned();
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Prefix(_) | Component::RootDir => real.push(part),
            Component::Normal(name) => {
                real.push(name);
                entries.push(real.clone());
                if links < MAX_LINKS
                    && let Ok(target) = real.read_link()
                {
                    links += 1;
                    real.pop();
                    after = dunce::simplified(&target).join(after);
                }
            }
        }
        rest = after;
    }
}

/// A path without links, if it leads anywhere. On Windows it has no `\\?\` unless it needs that,
/// since Blender, Make and people do not know such paths.
pub fn follow_links(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// A file's path as its folder's listing gives it: resolved, but for the file's own name.
pub fn as_listed(file: &Path) -> PathBuf {
    resolve(parent(file)).join(file.file_name().unwrap_or_default())
}
