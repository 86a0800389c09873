//! Which folders to watch, and which of the changes in them matter.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use assetc_pipeline::build::Options;
use assetc_pipeline::build::engine::inputs;
use assetc_pipeline::cache::CACHE_TAG;
use assetc_pipeline::disk::{as_listed, ledger, parent, resolve};
use assetc_pipeline::project::Project;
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
    cache: Option<PathBuf>,
}

impl Interest {
    /// `linked` are the files that models link.
    pub fn new(options: &Options, project: Option<&Project>, linked: &[PathBuf]) -> Self {
        let manifest = as_listed(&options.manifest);
        let listed = project
            .iter()
            .flat_map(|project| &project.listed)
            .filter(|folder| !folder.is_passed_over);
        let target = |link: &PathBuf| Some(resolve(&parent(link).join(link.read_link().ok()?)));
        let mut files: Vec<_> = listed
            .clone()
            .flat_map(|folder| &folder.links)
            .chain([&manifest])
            .filter_map(target)
            .filter(|target| !target.is_dir())
            .collect();
        let has_links = !files.is_empty();
        files.push(manifest);
        files.extend(
            project.and_then(|project| Some(project.settings.layout_lock.as_ref()?.path.clone())),
        );

        let out = project.map(|project| resolve(&project.settings.out));
        let folders =
            listed.map(|folder| &*folder.path).chain(files.iter().map(|file| parent(file)));
        let folders = BTreeSet::from_iter(folders.map(Path::to_owned));

        let cache = options.cache.as_deref().map(resolve);
        let mut entries = inputs::routes(options, project, linked);
        for folder in project.iter().flat_map(|project| &project.listed) {
            let is_own = [&out, &cache].contains(&&Some(folder.path.clone()));
            if folder.is_passed_over && !is_own {
                entries.extend(MARKERS.map(|name| folder.path.join(name)));
            }
        }
        let outskirts = entries.iter().map(|entry| parent(entry));
        let outskirts = outskirts.filter(|folder| !folders.contains(*folder) && folder.is_dir());
        let outskirts = BTreeSet::from_iter(outskirts.map(Path::to_owned));
        let linked =
            Vec::from_iter(linked.iter().flat_map(|file| [as_listed(file), resolve(file)]));
        let sources =
            project.into_iter().flat_map(Project::sources).map(|file| &file.path).chain(&files);
        Self {
            folders: &folders | &outskirts,
            has_links,
            sources: sources.chain(&linked).map(|path| path.as_os_str().to_owned()).collect(),
            outskirts,
            entries,
            out,
            cache,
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
        let is_within = |folder: &Option<PathBuf>| {
            folder.as_ref().is_some_and(|folder| path.starts_with(folder))
        };
        let is_lost_output = self.out.as_deref() == Some(path) && !path.exists();
        self.is_source(path) || is_lost_output || !(is_within(&self.out) || is_within(&self.cache))
    }
}
