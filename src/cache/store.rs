//! The cache as a build sees it: records by key, and blobs by their own digest.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, RwLock};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::Digest;
use super::pack::{self, Extent, Pack, Record, Writer};

const UNPOISONED: &str = "no thread panics while it holds a lock";

pub enum StoreError {
    /// A blob is missing, or is not what its digest says.
    Damaged,
    Write(io::Error),
}

pub struct Store {
    entries: RwLock<Entries>,
    writer: Mutex<Writer>,
    /// Whether opening met a pack that is beyond use.
    pub has_damaged_packs: bool,
}

#[derive(Default)]
struct Entries {
    records: FxHashMap<Digest, Record>,
    blobs: FxHashMap<Digest, (Arc<File>, Extent)>,
}

impl Store {
    pub fn open(cache: &Path) -> Self {
        let (packs, damaged) = Pack::open_all(cache);
        let mut entries = Entries::default();
        for Pack { file, contents, .. } in packs {
            entries.records.extend(contents.records);
            entries.blobs.extend(
                contents.blobs.into_iter().map(|(digest, extent)| (digest, (file.clone(), extent))),
            );
        }
        Self {
            entries: entries.into(),
            writer: Writer::new(cache).into(),
            has_damaged_packs: !damaged.is_empty(),
        }
    }

    /// Reads the value under `key`, if it and all its blobs are here.
    pub fn recall<T>(&self, key: Digest, read: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let entries = self.entries.read().expect(UNPOISONED);
        let record = entries.records.get(&key)?;
        record
            .blobs
            .iter()
            .all(|blob| entries.blobs.contains_key(blob))
            .then(|| read(&record.value))?
    }

    pub fn remember(&self, key: Digest, value: Vec<u8>, blobs: Vec<Digest>) {
        let made = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let record = Record { value, blobs, made };
        self.writer.lock().expect(UNPOISONED).add_record(key, record.clone());
        self.entries.write().expect(UNPOISONED).records.insert(key, record);
    }

    pub fn put(&self, bytes: &[u8]) -> Result<Digest, StoreError> {
        let digest = Digest::of(bytes);
        let mut writer = self.writer.lock().expect(UNPOISONED);
        if !self.entries.read().expect(UNPOISONED).blobs.contains_key(&digest) {
            let place = writer.add_blob(digest, bytes).map_err(StoreError::Write)?;
            self.entries.write().expect(UNPOISONED).blobs.insert(digest, place);
        }
        Ok(digest)
    }

    pub fn get(&self, digest: Digest) -> Result<Vec<u8>, StoreError> {
        let place = self.entries.read().expect(UNPOISONED).blobs.get(&digest).cloned();
        let (file, extent) = place.ok_or(StoreError::Damaged)?;
        self.writer
            .lock()
            .expect(UNPOISONED)
            .flush_for(&file, extent)
            .map_err(StoreError::Write)?;
        pack::read_blob(&file, digest, extent).ok_or(StoreError::Damaged)
    }

    /// Makes what was added available to later builds.
    pub fn commit(&self) -> io::Result<()> {
        self.writer.lock().expect(UNPOISONED).close()
    }
}
