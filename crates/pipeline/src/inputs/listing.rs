//! Listing a folder.

use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

/// A hash of a folder's names, in any order, with what each is and where each link leads.
#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct NamesHash(u64);

impl NamesHash {
    pub fn with_folder(self, name: &OsStr) -> Self {
        self.with(name, true, None)
    }

    fn with(self, name: &OsStr, is_folder: bool, target: Option<Option<PathBuf>>) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        Self(self.0.wrapping_add(hasher.hash_one((name, is_folder, target))))
    }
}

/// Visits each name, with whether it is a folder. Returns a hash of them all, and the symbolic links.
pub fn list(
    folder: &Path,
    mut visit: impl FnMut(OsString, bool),
) -> io::Result<(NamesHash, Vec<PathBuf>)> {
    let mut names = NamesHash::default();
    let mut links = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // A file may go between the listing and this question.
        let Ok(kind) = entry.file_type() else { continue };
        let mut target = None;
        if kind.is_symlink() {
            target = Some(entry.path().canonicalize().ok());
            links.push(entry.path());
        }
        let is_folder = kind.is_dir() || target.iter().flatten().any(|target| target.is_dir());
        let name = entry.file_name();
        names = names.with(&name, is_folder, target);
        visit(name, is_folder);
    }
    Ok((names, links))
}
