//! The record of what was read, and the checks of whether it still holds.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::listing::{self, NamesHash};
use crate::cache::Digest;
use crate::disk::{self, Stamp};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub files: Vec<FileRecord>,
    /// The output files, which a build reads to see that they are as it would write them.
    pub outputs: Vec<FileRecord>,
    /// By path, with symbolic links resolved.
    pub folders: BTreeMap<PathBuf, FolderRecord>,
    /// Paths that no listing led to, as they are written and as they were resolved.
    pub paths: BTreeMap<PathBuf, PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FileRecord {
    pub path: Arc<Path>,
    /// None if the file could not be read.
    pub digest: Option<Digest>,
    pub(super) stamp: Option<Stamp>,
    /// Whether any later write would give the file another stamp.
    pub(super) is_settled: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FolderRecord {
    pub role: FolderRole,
    /// Those of its symbolic links that could lead to a source.
    pub links: Vec<PathBuf>,
    /// None where it would not show a change.
    stamp: Option<Stamp>,
    names: NamesHash,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FolderRole {
    /// Patterns skip it, as some program's output. Only the files that mark it so matter.
    Skipped,
    /// It was listed to find another folder.
    OnTheWay,
    /// A new file in it could change the output.
    Searched,
}

impl FileRecord {
    /// Opens a file, and has `read` hash it and make something of it.
    pub(super) fn observe<T>(
        path: &Path,
        read: impl FnOnce(&std::fs::File, u64) -> io::Result<(Digest, T)>,
    ) -> (Self, io::Result<(Digest, T)>) {
        let began = SystemTime::now();
        let mut record = Self::unreadable(path);
        let outcome = disk::open_with_metadata(path).and_then(|(file, metadata)| {
            // A write during the read gives the file a new stamp, so this one would never match again.
            let stamp = Stamp::of_open(&file, &metadata);
            let (digest, value) = read(&file, metadata.len())?;
            record.digest = Some(digest);
            record.stamp = stamp;
            record.is_settled = stamp.is_some_and(|stamp| stamp.settles() < began);
            Ok((digest, value))
        });
        (record, outcome)
    }

    pub(super) fn hash(path: &Path) -> (Self, io::Result<(Digest, ())>) {
        Self::observe(path, |file, _| {
            Ok((blake3::Hasher::new().update_reader(file)?.finalize().into(), ()))
        })
    }

    fn unreadable(path: &Path) -> Self {
        Self { path: path.into(), digest: None, stamp: None, is_settled: false }
    }

    /// Whether the file system shows the file to be as it was, without opening it.
    pub fn has_same_stamp(&self) -> bool {
        self.is_settled && Stamp::of(&self.path) == self.stamp
    }

    /// Whether the file has the same content. If so, it takes the file's stamp of now.
    fn refresh(&mut self) -> bool {
        if self.has_same_stamp() {
            return true;
        }
        let (now, _) = Self::hash(&self.path);
        let is_same = now.digest.is_some() && now.digest == self.digest;
        if is_same {
            *self = now;
        }
        is_same
    }
}

impl FolderRecord {
    /// Visits each name of a folder, with whether it is a folder itself.
    pub(super) fn list(
        folder: &Path,
        visit: impl FnMut(std::ffi::OsString, bool),
    ) -> io::Result<Self> {
        let stamp = Stamp::settled(folder, SystemTime::now());
        let (names, links) = listing::list(folder, visit)?;
        // A link may come to lead elsewhere, and leave its folder's stamp as it was.
        let stamp = stamp.filter(|_| links.is_empty());
        Ok(Self { role: FolderRole::Skipped, links, stamp, names })
    }

    /// Whether the folder has the same names. A save by renaming changes only its stamp.
    fn refresh(&mut self, folder: &Path) -> bool {
        if self.stamp.is_some() && self.stamp == Stamp::of(folder) {
            return true;
        }
        let Ok(now) = Self::list(folder, |_, _| {}) else { return false };
        if now.names == self.names {
            self.stamp = now.stamp;
        }
        now.names == self.names
    }
}

impl Record {
    /// Whether reading it all again would give the same.
    pub fn holds(&mut self) -> bool {
        self.folders_hold() && self.files.par_iter_mut().with_min_len(256).all(FileRecord::refresh)
    }

    /// Whether the folders have the same names, and the paths lead to the same places.
    pub fn folders_hold(&mut self) -> bool {
        self.paths.iter().all(|(written, resolved)| disk::as_listed(written) == *resolved)
            && self.folders.iter_mut().all(|(path, folder)| folder.refresh(path))
    }

    /// Hashes again the files that were too new for their stamps to be trusted, if they no longer
    /// are. That spares the next build.
    pub fn settle(&mut self) {
        let now = SystemTime::now();
        let mut new = Vec::from_iter(self.files.iter_mut().chain(&mut self.outputs));
        new.retain(|file| {
            !file.is_settled && file.stamp.is_some_and(|stamp| stamp.settles() < now)
        });
        new.into_par_iter().for_each(|file| _ = file.refresh());
    }

    /// Adds what was read later in the same build. A file that differs between them can never hold.
    pub fn merge(&mut self, later: Self) {
        self.files.extend(later.files);
        dedup(&mut self.files, |first, again| {
            if first.digest != again.digest {
                *first = FileRecord::unreadable(&again.path);
            }
        });
        self.outputs.extend(later.outputs);
        dedup(&mut self.outputs, |first, again| *first = again);
        self.folders.extend(later.folders);
        self.paths.extend(later.paths);
    }

    /// Takes in a later build that read only some of the files.
    pub fn update(&mut self, later: Self) {
        self.files.extend(later.files);
        dedup(&mut self.files, |first, again| *first = again);
        self.outputs = later.outputs;
        self.paths.extend(later.paths);
    }

    /// Allows for the build itself, which may have made its output and cache folders, and has filled
    /// the first. Returns false if anything else has changed there.
    pub fn accept_own_folders(&mut self, out: &Path, cache: &Path) -> bool {
        let made = [out, cache].map(disk::resolve);
        self.folders.remove(&made[0]);
        for parent in BTreeSet::from_iter(made.iter().filter_map(|folder| folder.parent())) {
            let Some(folder) = self.folders.get_mut(parent) else { continue };
            let mut allowed = vec![folder.names];
            for name in made
                .iter()
                .filter(|made| made.parent() == Some(parent))
                .filter_map(|made| made.file_name())
            {
                allowed.extend(Vec::from_iter(allowed.iter().map(|names| names.with_folder(name))));
            }
            match FolderRecord::list(parent, |_, _| {}) {
                Ok(now) if allowed.contains(&now.names) => folder.names = now.names,
                _ => return false,
            }
        }
        let Ok(listed) = FolderRecord::list(out, |_, _| {}) else { return false };
        self.folders.insert(out.to_owned(), FolderRecord { stamp: None, ..listed });
        true
    }

    /// The entries of folders that the system looks up to follow the paths and the links. Those that
    /// hold the project's `root` are left out: to replace one is to have another project.
    pub fn routes(&self, root: &Path) -> BTreeSet<PathBuf> {
        let root = disk::resolve(root);
        let folders = self.folders.values().filter(|folder| folder.role != FolderRole::Skipped);
        let paths = folders.flat_map(|folder| &folder.links).chain(self.paths.keys());
        paths.flat_map(|path| disk::route(path)).filter(|entry| !root.starts_with(entry)).collect()
    }

    /// Leaves out what has a path that cannot be stored. Returns whether the record is still whole.
    pub fn keep_storable(&mut self) -> bool {
        let count = |record: &Self| {
            record.files.len() + record.outputs.len() + record.folders.len() + record.paths.len()
        };
        let before = count(self);
        let is_text = |path: &Path| path.to_str().is_some();
        self.files.retain(|file| is_text(&file.path));
        self.outputs.retain(|file| is_text(&file.path));
        self.folders
            .retain(|path, folder| is_text(path) && folder.links.iter().all(|link| is_text(link)));
        self.paths.retain(|written, resolved| is_text(written) && is_text(resolved));
        count(self) == before
    }
}

/// Equal for two records that hold the same in any order.
impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let files = self.files.iter().chain(&self.outputs);
        let hashes = files.map(|file| {
            FxBuildHasher.hash_one((
                file.path.as_os_str(),
                file.digest,
                file.stamp,
                file.is_settled,
            ))
        });
        hashes.fold(0, u64::wrapping_add).hash(state);
        for (path, folder) in &self.folders {
            (path.as_os_str(), folder.stamp, folder.names).hash(state);
        }
        self.paths.hash(state);
    }
}

/// Leaves one record of each file, in the place of its first.
fn dedup(files: &mut Vec<FileRecord>, combine: impl Fn(&mut FileRecord, FileRecord)) {
    let mut places = FxHashMap::with_capacity_and_hasher(files.len(), FxBuildHasher);
    let firsts = Vec::from_iter(files.iter().map(|file| {
        let next = places.len();
        *places.entry(file.path.as_os_str()).or_insert(next)
    }));
    let mut unique = Vec::with_capacity(places.len());
    for (file, first) in files.drain(..).zip(firsts) {
        match unique.get_mut(first) {
            Some(earlier) => combine(earlier, file),
            None => unique.push(file),
        }
    }
    *files = unique;
}
