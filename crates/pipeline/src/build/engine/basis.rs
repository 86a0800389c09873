//! What a loaded project rests on: the files that were read for it, and the folders that were listed.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::disk::Stamp;
use crate::project::{Names, Project};

/// A stamp is absent where it would not show a change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Basis {
    files: Vec<(PathBuf, Option<Stamp>)>,
    folders: Vec<(PathBuf, Option<Stamp>, Names)>,
    /// The layout lock as it is written and where that led, since its folders are not listed.
    lock: Option<[PathBuf; 2]>,
}

impl Basis {
    /// `began` is when the loading did.
    pub fn new(manifest: &Path, project: &Project, began: SystemTime) -> Self {
        let out = disk::resolve(&project.settings.out);
        let markers = project
            .listed
            .iter()
            .filter(|folder| folder.path != out)
            .filter_map(|folder| folder.marker.as_deref());
        let files =
            project.consulted.iter().map(|file| &*file.path).chain(markers).chain([manifest]);
        let lock = project.settings.layout_lock.as_ref();
        let folders = project.listed.iter().map(|folder| {
            // A link may come to lead elsewhere, and leave its folder's stamp as it was.
            let stamp = Stamp::settled(&folder.path, began).filter(|_| folder.links.is_empty());
            (folder.path.clone(), stamp, folder.names)
        });
        let mut folders = Vec::from_iter(folders);
        folders.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self {
            files: files.map(|path| (path.to_owned(), Stamp::settled(path, began))).collect(),
            folders,
            lock: lock.map(|lock| [disk::parent(manifest).join(&lock.name), lock.path.clone()]),
        }
    }

    /// Whether loading again would give the same project. A save by renaming leaves a folder's names as they were.
    pub fn holds(&mut self) -> bool {
        let is_same = |(path, stamp, names): &mut (PathBuf, Option<Stamp>, Names)| {
            let now = Stamp::settled(path, SystemTime::now());
            if stamp.is_some() && *stamp == now {
                return true;
            }
            let Ok((found, has_links)) = Names::of(path) else { return false };
            *stamp = now.filter(|_| !has_links);
            found == *names
        };
        self.files.iter().all(|(path, stamp)| stamp.is_some() && *stamp == Stamp::of(path))
            && self.lock.iter().all(|[written, path]| disk::as_listed(written) == *path)
            && self.folders.iter_mut().all(is_same)
    }

    /// The same after a build, which may have made its output and cache folders. They hold no sources.
    pub fn after_build(mut self, out: &Path, cache: &Path) -> Option<Self> {
        let made = [out, cache].map(disk::resolve);
        self.folders.retain(|(path, ..)| *path != made[0]);
        for (path, _, names) in &mut self.folders {
            let within = made
                .iter()
                .filter(|made| made.parent() == Some(path))
                .filter_map(|made| made.file_name());
            let mut expected = vec![*names];
            within.for_each(|name| {
                expected
                    .extend(Vec::from_iter(expected.iter().map(|names| names.with_folder(name))))
            });
            if expected.len() > 1 {
                *names = Some(Names::of(path).ok()?.0).filter(|now| expected.contains(now))?;
            }
        }
        self.folders.push((out.to_owned(), None, Names::of(out).ok()?.0));
        Some(self)
    }
}
