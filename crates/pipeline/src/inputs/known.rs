//! The hashes that an earlier build recorded, so that an unchanged file is not opened.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::FileRecord;
use crate::disk::StampReader;

#[derive(Default)]
pub struct KnownFiles {
    files: Vec<FileRecord>,
    /// Whether this build has found each to be unchanged, so that no use of it need look again.
    is_checked: Vec<AtomicBool>,
    /// By a hash of the path. A build with nothing to do never needs it.
    places: OnceLock<FxHashMap<u64, usize>>,
}

impl KnownFiles {
    pub fn new(files: Vec<FileRecord>) -> Self {
        let is_checked = files.iter().map(|_| false.into()).collect();
        Self { files, is_checked, places: OnceLock::new() }
    }

    /// Whether no file has changed. It stops at the first that has.
    pub fn are_unchanged(&self) -> bool {
        self.checks().all(|is_same| is_same)
    }

    /// Looks at every file ahead of its use.
    pub fn check_all(&self) {
        self.places();
        self.checks().for_each(drop);
    }

    /// Has every file looked at again when it is used, as time has passed.
    pub fn forget_checks(&self) {
        for is_checked in &self.is_checked {
            is_checked.store(false, Relaxed);
        }
    }

    fn checks(&self) -> impl ParallelIterator<Item = bool> {
        let places = (0..self.files.len()).into_par_iter().with_min_len(64);
        places.map_init(StampReader::default, |reader, place| self.check(reader, place))
    }

    fn check(&self, reader: &mut StampReader, place: usize) -> bool {
        let file = &self.files[place];
        if self.is_checked[place].load(Relaxed) {
            return true;
        }
        let is_same = file.is_settled && reader.stamp(&file.path) == file.stamp;
        self.is_checked[place].store(is_same, Relaxed);
        is_same
    }

    /// The record of a file that was unchanged when this build first looked.
    pub(super) fn get(&self, path: &Path) -> Option<&FileRecord> {
        let place = self.place_of(path)?;
        let file = &self.files[place];
        if !self.is_checked[place].load(Relaxed) {
            if !file.has_same_stamp() {
                return None;
            }
            self.is_checked[place].store(true, Relaxed);
        }
        Some(file)
    }

    /// The record of a file that is unchanged at this moment.
    pub(super) fn get_now(&self, path: &Path) -> Option<&FileRecord> {
        Some(&self.files[self.place_of(path)?]).filter(|file| file.has_same_stamp())
    }

    fn place_of(&self, path: &Path) -> Option<usize> {
        let place = *self.places().get(&FxBuildHasher.hash_one(path.as_os_str()))?;
        (self.files[place].path.as_os_str() == path.as_os_str()).then_some(place)
    }

    fn places(&self) -> &FxHashMap<u64, usize> {
        let hashes = self.files.iter().map(|file| FxBuildHasher.hash_one(file.path.as_os_str()));
        self.places.get_or_init(|| hashes.zip(0..).collect())
    }
}
