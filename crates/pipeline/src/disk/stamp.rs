//! What the file system says of a file: if all of it is as before, so is the content.

use std::fs;
use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    /// Seconds and nanoseconds.
    modified: (i64, u32),
    /// Unlike the time of modification, this one cannot be set back.
    changed: (u32, u32),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        Self::new(&fs::metadata(path).ok()?)
    }

    /// A path's stamp, if any change since `moment` would have given it another.
    pub fn settled(path: &Path, moment: SystemTime) -> Option<Self> {
        Self::of(path).filter(|stamp| stamp.settles() < moment)
    }

    #[cfg(unix)]
    pub fn new(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec() as u32),
            changed: (metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32),
        })
    }

    /// Without a time of change nothing proves a file unchanged, so it is hashed every time.
    #[cfg(not(unix))]
    pub fn new(_: &Metadata) -> Option<Self> {
        None
    }

    /// Until then, another write might leave the same times.
    pub fn settles(&self) -> SystemTime {
        let (seconds, nanoseconds) = self.changed;
        // Kernels move file times on every 10 ms or sooner; some file systems keep only seconds.
        let tick = Duration::from_millis(if nanoseconds == 0 { 2100 } else { 20 });
        SystemTime::UNIX_EPOCH + Duration::new(seconds.into(), nanoseconds) + tick
    }
}
