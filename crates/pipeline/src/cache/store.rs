//! The cache as a build sees it: records by key, and blobs by their own digest.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pack::{Extent, Pack, Record, Writer};
use super::{Digest, pack};
use crate::disk;

const UNPOISONED: &str = "no thread panics while it holds a lock";

pub enum StoreError {
    /// A blob is missing, or is not what its digest says.
    Damaged,
    Write(io::Error),
}

pub struct Store {
    cache: PathBuf,
    /// What was there before this build. Most lookups end here, and so take no lock.
    old: Entries,
    new: RwLock<Entries>,
    writer: Mutex<Writer>,
    /// Whether any pack was too damaged to open.
    pub has_damaged_packs: bool,
    /// When the store was opened, in milliseconds.
    opened: u64,
    /// The cache's packs when it was last looked at.
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Entries {
    records: FxHashMap<Digest, Record>,
    blobs: FxHashMap<Digest, (Arc<File>, Extent)>,
}

impl Store {
    pub fn open(cache: &Path) -> Self {
        let mut entries = Entries::default();
        let mut has_damaged_packs = false;
        let paths = Pack::list(cache);
        for pack in Pack::open_each(paths.clone()) {
            let Ok(Pack { file, contents, .. }) = pack else {
                has_damaged_packs = true;
                continue;
            };
            entries.records.extend(contents.records);
            entries.blobs.extend(
                contents.blobs.into_iter().map(|(digest, extent)| (digest, (file.clone(), extent))),
            );
        }
        Self {
            cache: cache.to_owned(),
            old: entries,
            new: RwLock::default(),
            writer: Mutex::new(Writer::new(cache)),
            has_damaged_packs,
            opened: millis(SystemTime::now()),
            paths,
        }
    }

    /// Whether another build has changed the cache since it was opened.
    pub fn is_behind(&self) -> bool {
        Pack::list(&self.cache) != self.paths
    }

    /// Reads the value under `key`, if it and all its blobs are here, and `read` accepts it.
    pub fn lookup<T>(&self, key: Digest, read: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        self.lookup_old(key, &read).or_else(|| self.lookup_new(key, &read))
    }

    /// The same among the records that were there before this build.
    pub fn lookup_old<T>(&self, key: Digest, read: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        self.read_whole(self.old.records.get(&key)?, read)
    }

    pub fn lookup_new<T>(&self, key: Digest, read: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let record = self.new.read().expect(UNPOISONED).records.get(&key)?.clone();
        self.read_whole(&record, read)
    }

    fn read_whole<T>(&self, record: &Record, read: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        if !record.blobs.iter().all(|&blob| self.size_of(blob).is_some()) {
            return None;
        }
        read(&record.value)
    }

    /// Whether the record under `key` and all its blobs are here.
    pub fn contains(&self, key: Digest) -> bool {
        self.lookup(key, |_| Some(())).is_some()
    }

    pub fn record(&self, key: Digest) -> Option<Record> {
        let new = self.new.read().expect(UNPOISONED);
        new.records.get(&key).or(self.old.records.get(&key)).cloned()
    }

    pub fn size_of(&self, blob: Digest) -> Option<u64> {
        match self.old.blobs.get(&blob) {
            Some((_, extent)) => Some(extent.length),
            None => Some(self.new.read().expect(UNPOISONED).blobs.get(&blob)?.1.length),
        }
    }

    pub fn insert(&self, key: Digest, value: Vec<u8>, blobs: Vec<Digest>) {
        let record = Record { value, blobs, made: millis(SystemTime::now()) };
        self.writer.lock().expect(UNPOISONED).add_record(key, record.clone());
        self.new.write().expect(UNPOISONED).records.insert(key, record);
    }

    pub fn put(&self, bytes: &[u8]) -> io::Result<Digest> {
        let digest = Digest::of(bytes);
        let mut writer = self.writer.lock().expect(UNPOISONED);
        if self.size_of(digest).is_none() {
            let place = writer.add_blob(digest, bytes)?;
            self.new.write().expect(UNPOISONED).blobs.insert(digest, place);
        }
        Ok(digest)
    }

    pub fn get(&self, digest: Digest) -> Result<Vec<u8>, StoreError> {
        if let Some((file, extent)) = self.old.blobs.get(&digest) {
            return pack::read_blob(file, digest, *extent).ok_or(StoreError::Damaged);
        }
        let place = self.new.read().expect(UNPOISONED).blobs.get(&digest).cloned();
        let (file, extent) = place.ok_or(StoreError::Damaged)?;
        let mut writer = self.writer.lock().expect(UNPOISONED);
        if !writer.is_writing(&file) {
            drop(writer);
            return pack::read_blob(&file, digest, extent).ok_or(StoreError::Damaged);
        }
        writer.flush_for(extent).map_err(StoreError::Write)?;
        drop(writer);
        // This build has just hashed these bytes, and nothing else can have touched them.
        disk::read_at(&file, extent.offset, extent.length as usize).map_err(|_| StoreError::Damaged)
    }

    /// A file that is deleted when it is closed. The system's own folder for those may be held in memory.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(super::create(&self.cache, pack::FOLDER)?)
    }

    /// Makes what was added available to later builds.
    pub fn commit(&self) -> io::Result<()> {
        self.writer.lock().expect(UNPOISONED).close()
    }
}

/// What a store needs when it stays open for many builds.
impl Store {
    /// Makes the new entries old, after a build has committed them.
    fn age_entries(&mut self) {
        let new = std::mem::take(self.new.get_mut().expect(UNPOISONED));
        self.old.records.extend(new.records);
        self.old.blobs.extend(new.blobs);
    }

    /// Forgets what was made since the store was opened but before `recent`, and is no longer used.
    pub fn forget_unused(&mut self, used: &FxHashSet<Digest>, recent: SystemTime) {
        self.age_entries();
        let Entries { records, blobs } = &mut self.old;
        let stale = self.opened..millis(recent);
        let is_wanted =
            |key: &Digest, record: &Record| used.contains(key) || !stale.contains(&record.made);
        let wanted = records.iter().filter(|(key, record)| is_wanted(key, record));
        let needed: FxHashSet<Digest> =
            wanted.flat_map(|(_, record)| record.blobs.iter().copied()).collect();
        blobs.retain(|digest, _| needed.contains(digest));
        // No step names the bands of a page, but they are in use while their blobs are.
        let is_band = |record: &Record| {
            !record.blobs.is_empty() && record.blobs.iter().all(|blob| needed.contains(blob))
        };
        records.retain(|key, record| is_wanted(key, record) || is_band(record));
    }

    /// If packs have been merged or pruned, finds each blob anew and lets go of the deleted files.
    pub fn follow_moves(&mut self) {
        let before = std::mem::replace(&mut self.paths, Pack::list(&self.cache));
        if before.iter().all(|path| self.paths.binary_search(path).is_ok()) {
            return;
        }
        self.age_entries();
        let blobs = &mut self.old.blobs;
        let known = std::mem::take(blobs);
        for Pack { file, contents, .. } in Pack::open_each(self.paths.clone()).flatten() {
            let moved = contents.blobs.into_iter().filter(|(digest, _)| known.contains_key(digest));
            blobs.extend(moved.map(|(digest, extent)| (digest, (file.clone(), extent))));
        }
    }
}

fn millis(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}
