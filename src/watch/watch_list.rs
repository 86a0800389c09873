//! Which folders to watch, and which of the changes in them matter.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use assetc_pipeline::build::Session;
use assetc_pipeline::cache::CACHE_TAG;
use assetc_pipeline::disk::{ledger, parent, resolve};
use assetc_pipeline::inputs::FolderRole;
use assetc_runtime::index;
use rustc_hash::FxHashSet;

/// The files whose presence makes patterns skip a folder.
const MARKERS: [&str; 3] = [CACHE_TAG.0, ledger::FILE_NAME, index::FILE_NAME];

pub struct WatchList {
    /// Folders are watched, never files, because editors save by replacing them.
    pub folders: BTreeSet<PathBuf>,
    /// Whether a source is a link, whose changes are reported only under its target's path.
    pub has_links: bool,
    sources: FxHashSet<OsString>,
    /// The folders in which only `entries` matter.
    partly_watched: BTreeSet<PathBuf>,
    /// Single names that matter: the folders and links on the way to a source, and the markers.
    entries: BTreeSet<PathBuf>,
    out: Option<PathBuf>,
    own_folders: Vec<PathBuf>,
}

impl WatchList {
    pub fn new(session: &Session) -> Self {
        let inputs = session.inputs();
        let own_folders = session.own_folders();
        let mut folders = BTreeSet::new();
        let mut entries = inputs.routes(parent(&session.options.manifest));
        let mut links = Vec::from_iter(inputs.paths.values().filter(|path| path.is_symlink()));
        let mut markers = BTreeSet::new();
        for (path, folder) in &inputs.folders {
            if folder.role != FolderRole::Skipped {
                folders.insert(path.clone());
                links.extend(&folder.links);
            } else if !own_folders.contains(path) {
                markers.extend(MARKERS.map(|name| path.join(name)));
            }
        }

        let mut sources =
            FxHashSet::from_iter(inputs.files.iter().map(|file| file.path.as_os_str().to_owned()));
        for marker in &markers {
            sources.remove(marker.as_os_str());
        }
        entries.append(&mut markers);
        // A change to a linked file is reported under the path of its target.
        let mut targets = Vec::new();
        for link in links {
            let Ok(target) = link.read_link() else { continue };
            let target = resolve(&parent(link).join(target));
            if !target.is_dir() {
                targets.push(target);
            }
        }
        for file in inputs.paths.values().chain(&targets) {
            sources.insert(file.clone().into());
            folders.insert(parent(file).to_owned());
        }

        let mut partly_watched = BTreeSet::new();
        for entry in &entries {
            let folder = parent(entry);
            if !folders.contains(folder) && folder.is_dir() {
                partly_watched.insert(folder.to_owned());
            }
        }
        Self {
            folders: &folders | &partly_watched,
            has_links: !targets.is_empty(),
            sources,
            partly_watched,
            entries,
            out: session.project().map(|project| resolve(&project.settings.out)),
            own_folders,
        }
    }

    pub fn is_source(&self, path: &Path) -> bool {
        self.sources.contains(path.as_os_str())
    }

    pub fn sources_among(&self, paths: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        paths.iter().filter(|path| self.is_source(path)).cloned().collect()
    }

    /// Whether creating or removing this path could change the project. The build's own files cannot.
    pub fn could_matter(&self, path: &Path) -> bool {
        if self.partly_watched.contains(parent(path)) && !self.folders.contains(path) {
            return self.entries.contains(path);
        }
        let is_own = self.own_folders.iter().any(|folder| path.starts_with(folder));
        let is_lost_output = self.out.as_deref() == Some(path) && !path.exists();
        self.is_source(path) || is_lost_output || !is_own
    }
}
