//! What the file system says of a file: if all of it is as before, so is the content.

use std::fs;
use std::fs::{File, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    /// The time of modification, in seconds and nanoseconds.
    modified: (i64, u32),
    /// Unlike the time of modification, this one cannot be set back.
    changed: (u32, u32),
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(&fs::metadata(path).ok()?)
    }

    #[cfg(unix)]
    pub fn of_open(_: &File, metadata: &Metadata) -> Option<Self> {
        Self::from_metadata(metadata)
    }

    /// A path's stamp, if any change since `moment` would have given it another.
    pub fn settled(path: &Path, moment: SystemTime) -> Option<Self> {
        Self::of(path).filter(|stamp| stamp.settles() < moment)
    }

    #[cfg(unix)]
    fn from_metadata(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec() as u32),
            changed: (metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32),
        })
    }

    #[cfg(windows)]
    pub fn of(path: &Path) -> Option<Self> {
        use std::os::windows::fs::OpenOptionsExt;

        use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_BACKUP_SEMANTICS;
        // With no access asked for, this stands in no writer's way. The flag lets it open a folder.
        let file = fs::OpenOptions::new()
            .access_mode(0)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
            .open(path)
            .ok()?;
        Self::of_open(&file, &file.metadata().ok()?)
    }

    /// None on a file system that keeps no time of change, such as FAT. Its files are always hashed.
    #[cfg(windows)]
    #[expect(
        unsafe_code,
        reason = "the standard library gives neither the time of change nor the file's index"
    )]
    pub fn of_open(file: &File, metadata: &Metadata) -> Option<Self> {
        use std::os::windows::io::AsRawHandle;

        use windows_sys::Win32::Storage::FileSystem::{
            BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FileBasicInfo, GetFileInformationByHandle,
            GetFileInformationByHandleEx,
        };
        let handle = file.as_raw_handle();
        let mut times = FILE_BASIC_INFO::default();
        let mut identity = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and each pointer is to a value of the type and size that its call fills in.
        let is_known = unsafe {
            GetFileInformationByHandleEx(
                handle,
                FileBasicInfo,
                (&raw mut times).cast(),
                size_of_val(&times) as u32,
            ) != 0
                && GetFileInformationByHandle(handle, &raw mut identity) != 0
        };
        // Windows counts tenths of a microsecond from 1601.
        let since_1970 =
            |ticks: i64| (ticks / 10_000_000 - 11_644_473_600, (ticks % 10_000_000) as u32 * 100);
        let (seconds, nanoseconds) = since_1970(times.ChangeTime);
        is_known.then_some(Self {
            size: metadata.len(),
            inode: u64::from(identity.nFileIndexHigh) << 32 | u64::from(identity.nFileIndexLow),
            modified: since_1970(times.LastWriteTime),
            changed: (seconds.try_into().ok()?, nanoseconds),
        })
    }

    /// The time until which another write might leave the same stamp.
    pub fn settles(&self) -> SystemTime {
        let (seconds, nanoseconds) = self.changed;
        // Kernels move file times on every 10 ms or sooner; some file systems keep only seconds.
        let tick = Duration::from_millis(if nanoseconds == 0 { 2100 } else { 20 });
        SystemTime::UNIX_EPOCH + Duration::new(seconds.into(), nanoseconds) + tick
    }
}

/// Stamps many files. It keeps the last one's folder open, so that the system need not follow the
/// whole path of each of its neighbours.
#[derive(Default)]
pub struct StampReader {
    #[cfg(unix)]
    folder: Option<(Vec<u8>, File)>,
}

impl StampReader {
    #[cfg(unix)]
    pub fn stamp(&mut self, path: &Path) -> Option<Stamp> {
        use std::os::unix::ffi::OsStrExt;

        use rustix::fs::{AtFlags, Mode, OFlags};
        let bytes = path.as_os_str().as_bytes();
        let name_start = bytes.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
        let (folder, name) = bytes.split_at(name_start);
        if self.folder.as_ref().is_none_or(|(open, _)| open != folder) {
            let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
            let opened = rustix::fs::open(folder, flags, Mode::empty()).ok();
            self.folder = opened.map(|handle| (folder.to_vec(), handle.into()));
        }
        let Some((_, handle)) = &self.folder else { return Stamp::of(path) };
        let stat = rustix::fs::statat(handle, name, AtFlags::empty()).ok()?;
        Some(Stamp {
            size: stat.st_size as _,
            inode: stat.st_ino as _,
            modified: (stat.st_mtime as _, stat.st_mtime_nsec as _),
            changed: (stat.st_ctime.try_into().ok()?, stat.st_ctime_nsec as _),
        })
    }

    #[cfg(windows)]
    pub fn stamp(&mut self, path: &Path) -> Option<Stamp> {
        Stamp::of(path)
    }
}
