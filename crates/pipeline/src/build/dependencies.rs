//! A build's inputs as Make, Ninja and Cargo need them, which go by modification times.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Session;
use crate::disk;
use crate::inputs::FolderRole;

#[derive(Default)]
pub struct Dependencies {
    pub files: BTreeSet<PathBuf>,
    /// The folders in which a new file would matter.
    pub searched: BTreeSet<PathBuf>,
    /// The other folders in which a change of names would: a folder on the way to a source may
    /// come, be swapped for an older one, or be a link that is pointed elsewhere.
    pub on_the_way: BTreeSet<PathBuf>,
}

impl Dependencies {
    pub fn of(session: &Session) -> Self {
        let inputs = session.inputs();
        // A file that is not there is seen to come through its folder.
        let files = inputs.files.iter().filter(|file| file.digest.is_some() || file.path.exists());
        let mut all =
            Self { files: files.map(|file| file.path.to_path_buf()).collect(), ..Self::default() };
        let own = session.own_folders();
        for (path, folder) in inputs.folders.iter().filter(|(path, _)| !own.contains(path)) {
            match folder.role {
                FolderRole::Searched => all.searched.insert(path.clone()),
                FolderRole::OnTheWay | FolderRole::Skipped => all.on_the_way.insert(path.clone()),
            };
        }
        for entry in inputs.routes(disk::parent(&session.options.manifest)) {
            let folder = disk::parent(&entry);
            if folder.is_dir() && !all.searched.contains(folder) {
                all.on_the_way.insert(folder.to_owned());
            }
        }
        all
    }
}
