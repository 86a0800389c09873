//! What a build depends on, for programs that go by modification times: Make, Ninja and Cargo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::build::{Options, Session};
use crate::disk;
use crate::disk::ledger;
use crate::project::Project;

#[derive(Default)]
pub struct Inputs {
    pub files: BTreeSet<PathBuf>,
    /// The folders in which a new file would matter.
    pub searched: BTreeSet<PathBuf>,
    /// The other folders in which a change of names would: a folder on the way to a source may
    /// come, be swapped for an older one, or be a link that is pointed elsewhere.
    pub on_the_way: BTreeSet<PathBuf>,
}

impl Inputs {
    pub fn of(session: &Session) -> Self {
        let mut inputs = Self::default();
        inputs.files.insert(disk::as_listed(&session.options.manifest));
        inputs.files.extend(session.linked.iter().filter(|path| path.is_file()).cloned());
        if let Some(project) = session.project() {
            inputs.files.extend(project.sources().map(|file| file.path.clone()));
            let out = disk::resolve(&project.settings.out);
            let cache = session.options.cache.as_deref().map(disk::resolve);
            for folder in &project.listed {
                if folder.path == out || Some(&folder.path) == cache.as_ref() {
                    continue;
                }
                let set =
                    if folder.is_searched { &mut inputs.searched } else { &mut inputs.on_the_way };
                set.insert(folder.path.clone());
                // A ledger marks its folder whatever it holds, but an index only if it is one.
                if let Some(marker) = &folder.marker
                    && !marker.ends_with(ledger::FILE_NAME)
                    && marker.is_file()
                {
                    inputs.files.insert(marker.clone());
                }
            }
        }
        for entry in routes(&session.options, session.project(), &session.linked) {
            let folder = disk::parent(&entry);
            if folder.is_dir() && !inputs.searched.contains(folder) {
                inputs.on_the_way.insert(folder.to_owned());
            }
        }
        inputs
    }
}

/// The entries that are looked up on the way to files which no listing leads to: the manifest, the
/// layout lock, the targets of symbolic links, and the files that models have `linked`.
pub fn routes(
    options: &Options,
    project: Option<&Project>,
    linked: &[PathBuf],
) -> BTreeSet<PathBuf> {
    let root = disk::parent(&options.manifest);
    let lock = project.and_then(|project| project.settings.layout_lock.as_ref());
    let lock = lock.map(|lock| root.join(&lock.name));
    let listed = project.into_iter().flat_map(|project| &project.listed);
    let links = listed.filter(|folder| !folder.is_passed_over).flat_map(|folder| &folder.links);
    let paths = links.chain(linked).chain(&lock).chain([&options.manifest]);

    // To replace a folder that holds the project is to have another project.
    let root = disk::resolve(root);
    let holds_project = |entry: &Path| root.starts_with(entry);
    paths.flat_map(|path| disk::route(path)).filter(|entry| !holds_project(entry)).collect()
}
