//! The hashes of files, remembered so that an unchanged file is not opened.

use std::fs::{File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;
use std::{fs, io};

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Gathered;
use crate::cache::{Digest, FileNote};
use crate::disk;
use crate::disk::Stamp;

/// A source is read whole, so one larger than this is refused.
const MAX_FILE_SIZE: u64 = 4 << 30;

pub struct Hashes<'a> {
    /// Each with whether this build has used it.
    known: FxHashMap<&'a str, (&'a FileNote, AtomicBool)>,
    /// Whether all that is known was found true at the start of this build.
    is_checked: bool,
    read: Gathered<FileNote>,
    written: Gathered<FileNote>,
    /// Files that had changed too recently for their stamps to be trusted.
    unsettled: Gathered<(PathBuf, Digest, SystemTime)>,
    /// Whether the build has used a file that has no note.
    has_gaps: AtomicBool,
}

/// What a build has learnt of its files.
pub struct Notes {
    /// For each note that it started with, whether that is still of use.
    pub kept: Vec<bool>,
    pub new: Vec<FileNote>,
    /// Whether a change to any file that it used would show in a note.
    pub is_complete: bool,
}

impl<'a> Hashes<'a> {
    pub fn new(known: &'a [FileNote], is_checked: bool) -> Self {
        let (read, written, unsettled, has_gaps) = Default::default();
        let known = known.iter().map(|note| (&*note.path, (note, false.into()))).collect();
        Self { known, is_checked, read, written, unsettled, has_gaps }
    }

    /// A file's hash, if it has not changed since the last build.
    pub fn recall(&self, path: &Path) -> Option<Digest> {
        let (note, is_used) = self.known.get(path.to_str()?)?;
        // To ask a second time is to ask whether it has changed during the build.
        let is_true = (self.is_checked && !is_used.load(Relaxed)) || note.is_true();
        is_used.fetch_or(is_true, Relaxed);
        is_true.then_some(note.digest)
    }

    /// A file's bytes, and the hash of those very bytes.
    pub fn read(&self, path: &Path) -> io::Result<(Digest, Vec<u8>)> {
        self.observe(path, |file, size| {
            if size > MAX_FILE_SIZE {
                return Err(io::Error::other("it is larger than the limit of 4 GiB"));
            }
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(size as usize)?;
            file.take(size).read_to_end(&mut bytes)?;
            Ok((Digest::of(&bytes), bytes))
        })
    }

    /// Lets `read` at a file of any size, and gives the hash of the very bytes that it was shown.
    pub fn stream<T>(
        &self,
        path: &Path,
        read: impl FnOnce(&mut (dyn Read + Send)) -> io::Result<T>,
    ) -> io::Result<(Digest, T)> {
        self.observe(path, |file, _| {
            let mut input = Hashing(file, blake3::Hasher::new());
            let value = read(&mut input)?;
            Ok((input.1.update_reader(file)?.finalize().into(), value))
        })
    }

    /// The hash of a file of any size.
    pub fn digest(&self, path: &Path) -> io::Result<Digest> {
        self.recall(path).map_or_else(|| Ok(self.stream(path, |_| Ok(()))?.0), Ok)
    }

    /// The same for a file that another build may have replaced since this one began.
    pub fn digest_now(&self, path: &Path) -> io::Result<Digest> {
        let is_true = |(note, _): &(&FileNote, _)| note.is_true();
        match path.to_str().and_then(|path| self.known.get(path)).is_some_and(is_true) {
            true => self.digest(path),
            false => Ok(self.stream(path, |_| Ok(()))?.0),
        }
    }

    /// The same for a file that is about to go, so that no note on it is kept.
    pub fn peek(&self, path: &Path) -> io::Result<Digest> {
        match path.to_str().and_then(|path| self.known.get(path)) {
            Some((note, _)) if note.is_true() => Ok(note.digest),
            _ => Ok(blake3::Hasher::new().update_reader(disk::open(path)?)?.finalize().into()),
        }
    }

    fn observe<T>(
        &self,
        path: &Path,
        read: impl FnOnce(&File, u64) -> io::Result<(Digest, T)>,
    ) -> io::Result<(Digest, T)> {
        let began = SystemTime::now();
        let (file, metadata) = disk::open_with_metadata(path)?;
        let (digest, value) = read(&file, metadata.len())?;
        // A write during the read gives the file a new stamp, so this one would never match again.
        match Stamp::new(&metadata) {
            Some(stamp) if stamp.settles() >= began => {
                self.unsettled.push((path.to_owned(), digest, stamp.settles()))
            }
            stamp => self.note(&self.read, path, stamp, digest),
        }
        Ok((digest, value))
    }

    fn note(&self, list: &Gathered<FileNote>, path: &Path, stamp: Option<Stamp>, digest: Digest) {
        match path.to_str().zip(stamp) {
            Some((path, stamp)) => list.push(FileNote { path: path.to_owned(), stamp, digest }),
            None => self.leave_gap(),
        }
    }

    /// Has the next build run in full, though no file changes.
    pub fn leave_gap(&self) {
        self.has_gaps.store(true, Relaxed);
    }

    /// Remembers a file that this build wrote, and `dated` so that any later write would show.
    pub fn vouch(&self, path: &Path, dated: SystemTime, digest: Digest) {
        let is_ours = |metadata: &Metadata| metadata.modified().ok() == Some(dated);
        let stamp =
            fs::metadata(path).ok().filter(is_ours).and_then(|metadata| Stamp::new(&metadata));
        self.note(&self.written, path, stamp, digest);
    }

    /// Files that have settled by now are hashed again, to spare the next build.
    pub fn finish(self, known: &[FileNote]) -> Notes {
        let written = self.written.take();
        let replaced: FxHashSet<_> = written.iter().map(|note| &*note.path).collect();
        let is_replaced = |path: &Path| path.to_str().is_some_and(|path| replaced.contains(path));
        let mut is_complete = true;
        for (path, digest, settles) in self.unsettled.take() {
            is_complete &= is_replaced(&path)
                || (settles < SystemTime::now() && self.digest(&path).ok() == Some(digest));
        }
        is_complete &= self.unsettled.take().is_empty() && !self.has_gaps.load(Relaxed);

        let is_kept = |note: &FileNote| {
            let (own, is_used) = &self.known[&*note.path];
            std::ptr::eq(*own, note) && is_used.load(Relaxed) && !replaced.contains(&*note.path)
        };
        let is_known = |note: &FileNote| {
            self.known.get(&*note.path).is_some_and(|(own, _)| *own == note && is_kept(own))
        };
        let mut new = self.read.take();
        new.retain(|note| !replaced.contains(&*note.path) && !is_known(note));
        new.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        new.dedup();
        let kept = known.iter().map(is_kept).collect();
        new.extend(written);
        Notes { kept, new, is_complete }
    }
}

struct Hashing<'a>(&'a File, blake3::Hasher);

impl Read for Hashing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.update(&buffer[..count]))
    }
}
