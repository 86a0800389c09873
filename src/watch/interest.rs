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

/// The files that have patterns pass over a folder.
const MARKERS: [&str; 3] = [CACHE_TAG.0, ledger::FILE_NAME, index::FILE_NAME];

pub struct Interest {
    /// Folders are watched, never files, because editors save by replacing them.
    pub folders: BTreeSet<PathBuf>,
    /// Whether some file is known by two paths, only one of which hears of its changes.
    pub has_links: bool,
    sources: FxHashSet<OsString>,
    /// Those of the folders that are watched only for some `entries` of theirs.
    outskirts: BTreeSet<PathBuf>,
    entries: BTreeSet<PathBuf>,
    out: Option<PathBuf>,
    own_folders: Vec<PathBuf>,
}

impl Interest {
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
        // A change to a linked file is told under the path of its target.
        let target = |link: &PathBuf| Some(resolve(&parent(link).join(link.read_link().ok()?)));
        let targets =
            Vec::from_iter(links.into_iter().filter_map(target).filter(|target| !target.is_dir()));
        for file in inputs.paths.values().chain(&targets) {
            sources.insert(file.clone().into());
            folders.insert(parent(file).to_owned());
        }

        let outskirts = entries.iter().map(|entry| parent(entry));
        let outskirts = outskirts.filter(|folder| !folders.contains(*folder) && folder.is_dir());
        let outskirts = BTreeSet::from_iter(outskirts.map(Path::to_owned));
        Self {
            folders: &folders | &outskirts,
            has_links: !targets.is_empty(),
            sources,
            outskirts,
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

    /// Whether a name that came or went could change the project. The build's own writes cannot.
    pub fn could_matter(&self, path: &Path) -> bool {
        if self.outskirts.contains(parent(path)) && !self.folders.contains(path) {
            return self.entries.contains(path);
        }
        let is_own = self.own_folders.iter().any(|folder| path.starts_with(folder));
        let is_lost_output = self.out.as_deref() == Some(path) && !path.exists();
        self.is_source(path) || is_lost_output || !is_own
    }
}
