//! Finding changes by comparing listings of a folder. notify's own poller compares only modification
//! times, which an edit may preserve.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use assetc_pipeline::disk::Stamp;

use super::watcher::Change;

/// A folder's entries. One whose metadata cannot be read, such as a broken link, has no state.
pub type Listing = BTreeMap<PathBuf, Option<FileState>>;

#[derive(PartialEq)]
pub struct FileState {
    is_folder: bool,
    size: u64,
    modified: Option<SystemTime>,
    stamp: Option<Stamp>,
    /// When this turns true there is one more build, for a write that the stamp could not show.
    is_settled: bool,
}

impl FileState {
    fn read(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let stamp = Stamp::of(path);
        let is_settled = stamp.as_ref().is_none_or(|stamp| stamp.settles() < SystemTime::now());
        Some(Self {
            is_folder: metadata.is_dir(),
            size: metadata.len(),
            modified: metadata.modified().ok(),
            stamp,
            is_settled,
        })
    }
}

pub fn list(folder: &Path) -> Listing {
    let mut listing = Listing::new();
    let Ok(entries) = fs::read_dir(folder) else { return listing };
    for entry in entries.flatten() {
        let path = entry.path();
        let state = FileState::read(&path);
        listing.insert(path, state);
    }
    listing
}

pub fn changes_between(before: &Listing, now: &Listing) -> Vec<(PathBuf, Change)> {
    let mut changes = Vec::new();
    for (path, state) in now {
        let change = match before.get(path) {
            None => Change::Created,
            Some(old) if old == state => continue,
            // A folder may have been removed and recreated between two polls, with a build in between.
            Some(_) if state.as_ref().is_some_and(|state| state.is_folder) => Change::Created,
            Some(_) => Change::Written,
        };
        changes.push((path.clone(), change));
    }
    for path in before.keys() {
        if !now.contains_key(path) {
            changes.push((path.clone(), Change::Removed));
        }
    }
    changes
}
