//! The one way in which a build reads its sources.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

use super::{FileRecord, FolderRecord, FolderRole, KnownFiles, Record};
use crate::cache::Digest;
use crate::disk::{self, Stamp};
use crate::gathered::Gathered;

/// In GiB, for a picture and for a file that is parsed as the project loads.
const MAX_PICTURE_SIZE: u64 = 4;
const MAX_DOCUMENT_SIZE: u64 = 1;

#[derive(Default)]
pub struct Recorder {
    known: Arc<KnownFiles>,
    files: Gathered<FileRecord>,
    /// All but the `files`.
    record: Mutex<Record>,
}

impl Recorder {
    pub fn new(known: Arc<KnownFiles>) -> Self {
        Self { known, ..Self::default() }
    }

    /// All that has been read so far.
    pub fn finish(&self) -> Record {
        let mut record = Record::default();
        record.merge(Record { files: self.files.take(), ..std::mem::take(&mut self.record()) });
        record
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().expect("nothing panics with the lock")
    }

    /// A file's hash, if it has not changed since the last build.
    pub fn recall(&self, path: &Path) -> Option<Digest> {
        let file = self.known.get(path)?;
        self.files.push(file.clone());
        file.digest
    }

    /// The hash of a file of any size.
    pub fn digest(&self, path: &Path) -> io::Result<Digest> {
        match self.recall(path) {
            Some(digest) => Ok(digest),
            None => Ok(self.keep(FileRecord::hash(path))?.0),
        }
    }

    /// The same after another look, for a file that some other program has read since the first.
    pub fn digest_now(&self, path: &Path) -> io::Result<Digest> {
        match self.known.get_now(path).and_then(|file| file.digest) {
            Some(digest) => Ok(digest),
            None => Ok(self.keep(FileRecord::hash(path))?.0),
        }
    }

    /// A picture's bytes, and the hash of those very bytes.
    pub fn read(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        self.read_up_to(path, MAX_PICTURE_SIZE)
    }

    /// The same for a file that is parsed as the project loads.
    pub fn read_document(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        self.read_up_to(path, MAX_DOCUMENT_SIZE)
    }

    fn read_up_to(&self, path: &Path, max_gib: u64) -> io::Result<(Digest, Vec<u8>)> {
        self.keep(FileRecord::observe(path, |file, size| {
            if size > max_gib << 30 {
                return Err(io::Error::other(format!(
                    "it is larger than the limit of {max_gib} GiB"
                )));
            }
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(size as usize)?;
            file.take(size).read_to_end(&mut bytes)?;
            Ok((Digest::of(&bytes), bytes))
        }))
    }

    /// Lets `read` at a file of any size, and gives the hash of the very bytes that it was shown.
    pub fn stream<T>(
        &self,
        path: &Path,
        read: impl FnOnce(&mut (dyn Read + Send)) -> io::Result<T>,
    ) -> io::Result<(Digest, T)> {
        self.keep(FileRecord::observe(path, |file, _| {
            let mut input = Hashing(file, blake3::Hasher::new());
            let value = read(&mut input)?;
            Ok((input.1.update_reader(file)?.finalize().into(), value))
        }))
    }

    fn keep<T>(&self, (file, outcome): (FileRecord, T)) -> T {
        self.files.push(file);
        outcome
    }

    /// Resolves the folders of a path that no listing led to.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let resolved = disk::as_listed(path);
        self.record().paths.insert(path.to_owned(), resolved.clone());
        resolved
    }

    /// Visits each name of a folder, with whether it is a folder itself.
    pub fn list(&self, folder: &Path, visit: impl FnMut(OsString, bool)) -> io::Result<()> {
        let listed = FolderRecord::list(folder, visit)?;
        self.record().folders.entry(folder.to_owned()).or_insert(listed);
        Ok(())
    }

    /// Says what a folder was listed for. Of several roles, the strongest counts.
    pub fn set_role(&self, folder: &Path, role: FolderRole) {
        if let Some(listed) = self.record().folders.get_mut(folder) {
            listed.role = listed.role.max(role);
        }
    }

    /// Outside searched folders, it only matters where a link leads if a path was `followed` through it.
    pub fn forget_unused_links(&self, followed: &BTreeSet<PathBuf>) {
        for folder in self.record().folders.values_mut() {
            if folder.role != FolderRole::Searched {
                folder.links.retain(|link| followed.contains(link));
            }
        }
    }
}

/// The output's files.
impl Recorder {
    /// The hash of one that is wanted.
    pub fn output_digest(&self, path: &Path) -> Option<Digest> {
        let file = self.known.get_now(path).cloned().unwrap_or_else(|| FileRecord::hash(path).0);
        let digest = file.digest;
        self.record().outputs.push(file);
        digest
    }

    /// The hash of one that is about to go, so that nothing is recorded.
    pub fn peek(&self, path: &Path) -> io::Result<Digest> {
        match self.known.get_now(path).and_then(|file| file.digest) {
            Some(digest) => Ok(digest),
            None => Ok(FileRecord::hash(path).1?.0),
        }
    }

    /// Records one that this build wrote, and `dated` early so that any later write would show.
    pub fn wrote(&self, path: &Path, dated: SystemTime, digest: Digest) {
        let stamp = Stamp::of(path);
        let has_date = fs::metadata(path)
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|date| date == dated);
        let is_settled = has_date && stamp.is_some();
        self.record().outputs.push(FileRecord {
            path: path.into(),
            digest: Some(digest),
            stamp,
            is_settled,
        });
    }

    /// Records one that should have gone or changed, so that the next build runs in full.
    pub fn left_undone(&self, path: &Path) {
        self.record().outputs.push(FileRecord {
            path: path.into(),
            digest: None,
            stamp: None,
            is_settled: false,
        });
    }
}

struct Hashing<'a>(&'a File, blake3::Hasher);

impl Read for Hashing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.update(&buffer[..count]);
        Ok(count)
    }
}
