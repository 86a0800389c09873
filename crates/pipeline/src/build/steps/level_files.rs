//! The files that a level uses: tilesets, templates, pictures and other levels.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, RwLock};

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::imports::Importer;
use crate::build::engine::context::Stop;
use crate::cache::{Digest, encode};
use crate::import::has_extension;
use crate::import::level::summary::Summary;
use crate::import::level::{self, Contents, Files, Level};
use crate::inputs::Recorder;
use crate::project::tree::Tree;
use crate::project::{SourceFile, levels, pattern};

/// A question that parsing a level asked of another file, with its answer.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Dependency {
    Content(String, Digest),
    PictureSize(String, Option<[u32; 2]>),
    FilesBeside(String, Vec<String>),
    /// The Tiled projects that are nearest to a folder.
    TiledProjects(String, Vec<String>),
}

/// An editor's file as it was imported.
pub struct LevelFile {
    pub file: SourceFile,
    pub summary: Summary,
    pub(super) digest: Digest,
    pub(super) dependencies: Vec<Dependency>,
    /// Of the dependencies whose content it uses, by name.
    pub(super) paths: BTreeMap<String, PathBuf>,
    /// Its levels, if it has just been parsed and nothing has taken them.
    pub(super) parsed: Mutex<Option<Vec<Level>>>,
}

impl LevelFile {
    /// Whether a project loads the same with either of them.
    pub(crate) fn loads_like(&self, other: &Self) -> bool {
        self.dependencies == other.dependencies
            && self.paths == other.paths
            && encode(&self.summary) == encode(&other.summary)
    }

    pub(crate) fn depends_on(&self, path: &Path) -> bool {
        self.paths.values().any(|used| used == path)
    }

    /// Its levels with their objects, from the very files that it was imported from.
    pub(crate) fn levels(
        &self,
        inputs: &Recorder,
        shared: &SharedFiles,
    ) -> Result<Vec<Level>, Stop> {
        if let Some(levels) = lock(&self.parsed).take() {
            return Ok(levels);
        }
        let bytes = match inputs.read_document(&self.file.path) {
            Ok((digest, bytes)) if digest == self.digest => bytes,
            _ => return Err(Stop::SourceChanged),
        };
        match level::read(
            &self.file.name,
            &bytes,
            &mut RecordedFiles { level: self, inputs, shared, asked: 0 },
        ) {
            Ok(Some(Contents::Levels(levels))) => Ok(levels),
            _ => Err(Stop::SourceChanged),
        }
    }
}

impl Importer<'_> {
    /// Nothing if a file has changed meanwhile, which the build will meet too.
    pub fn levels(&self, file: &LevelFile) -> Vec<Level> {
        file.levels(&self.inputs, &self.shared).unwrap_or_default()
    }
}

/// Files that many levels may use, each opened once.
#[derive(Default)]
pub struct SharedFiles {
    digests: Mutex<FxHashMap<PathBuf, Digest>>,
    contents: Mutex<FxHashMap<PathBuf, HashedBytes>>,
    /// By name, so that the maps of one tileset do not all search for its pictures.
    picture_sizes: RwLock<FxHashMap<String, Option<[u32; 2]>>>,
    /// The nearest ones, by folder.
    tiled_projects: Mutex<FxHashMap<String, Vec<String>>>,
}

/// A file's bytes, with their digest.
type HashedBytes = (Digest, Arc<[u8]>);

impl SharedFiles {
    fn digest(&self, inputs: &Recorder, path: &Path) -> Option<Digest> {
        let mut digests = lock(&self.digests);
        if let Some(&digest) = digests.get(path) {
            return Some(digest);
        }
        let digest = inputs.recall(path).or_else(|| Some(self.read(inputs, path).ok()?.0))?;
        digests.insert(path.to_owned(), digest);
        Some(digest)
    }

    fn read(&self, inputs: &Recorder, path: &Path) -> io::Result<(Digest, Arc<[u8]>)> {
        let mut contents = lock(&self.contents);
        if let Some(known) = contents.get(path) {
            return Ok(known.clone());
        }
        let (digest, bytes) = inputs.read_document(path)?;
        Ok(contents.entry(path.to_owned()).or_insert((digest, bytes.into())).clone())
    }
}

/// The project's files as they are now. It lists what it is asked.
pub(super) struct LiveFiles<'a> {
    importer: &'a Importer<'a>,
    tree: &'a Mutex<Tree>,
    pub dependencies: Vec<Dependency>,
}

impl<'a> LiveFiles<'a> {
    pub fn new(importer: &'a Importer<'a>, tree: &'a Mutex<Tree>) -> Self {
        Self { importer, tree, dependencies: Vec::new() }
    }

    /// It stops at the first that differs, so it asks only what parsing would.
    pub fn are_as_listed(&self, dependencies: &[Dependency]) -> bool {
        dependencies.iter().all(|dependency| match dependency {
            Dependency::Content(name, digest) => self.find(name).is_some_and(|file| {
                self.importer.shared.digest(&self.importer.inputs, &file.path) == Some(*digest)
            }),
            Dependency::PictureSize(name, size) => self.size_of(name) == *size,
            Dependency::FilesBeside(name, names) => self.names_beside(name) == *names,
            Dependency::TiledProjects(folder, names) => self.projects_near(folder) == *names,
        })
    }

    pub fn paths_of(&self, dependencies: &[Dependency]) -> BTreeMap<String, PathBuf> {
        let mut paths = BTreeMap::new();
        for dependency in dependencies {
            if let Dependency::Content(name, _) = dependency
                && let Some(file) = self.find(name)
            {
                paths.insert(name.clone(), file.path);
            }
        }
        paths
    }

    fn find(&self, name: &str) -> Option<SourceFile> {
        lock(self.tree).find(name, false).ok()
    }

    fn size_of(&self, name: &str) -> Option<[u32; 2]> {
        let sizes = &self.importer.shared.picture_sizes;
        if let Some(&size) = sizes.read().expect("nothing panics with the lock").get(name) {
            return size;
        }
        let size = self.find(name).and_then(|file| Some(self.importer.size(&file).ok()?.stored));
        sizes.write().expect("nothing panics with the lock").insert(name.to_owned(), size);
        size
    }

    fn names_beside(&self, name: &str) -> Vec<String> {
        self.names_in(pattern::split(name).0)
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let files = lock(self.tree).walk(folder, "", 1).unwrap_or_default();
        files.into_iter().map(|file| file.name).collect()
    }

    /// It looks only in the folders that the path goes through.
    fn projects_near(&self, folder: &str) -> Vec<String> {
        let known = &self.importer.shared.tiled_projects;
        if let Some(names) = lock(known).get(folder) {
            return names.clone();
        }
        let mut names = self.names_in(folder);
        names.retain(|name| has_extension(name, &["tiled-project"]));
        let (parent, last) = pattern::split(folder);
        if names.is_empty() && !matches!(last, "" | "..") {
            names = self.projects_near(parent);
        }
        lock(known).insert(folder.to_owned(), names.clone());
        names
    }
}

impl Files for LiveFiles<'_> {
    fn name(&self, from: &str, written: &str) -> Result<String, Diagnostic> {
        levels::linked_name(from, written)
    }

    fn read(&mut self, name: &str) -> Result<Arc<[u8]>, Diagnostic> {
        let file = levels::find(&mut lock(self.tree), name)?;
        let content = self.importer.shared.read(&self.importer.inputs, &file.path);
        let (digest, bytes) = content.map_err(|error| file.unreadable(&error))?;
        self.dependencies.push(Dependency::Content(name.to_owned(), digest));
        Ok(bytes)
    }

    fn picture_size(&mut self, name: &str) -> Option<[u32; 2]> {
        let size = self.size_of(name);
        self.dependencies.push(Dependency::PictureSize(name.to_owned(), size));
        size
    }

    fn siblings(&mut self, name: &str) -> Vec<String> {
        let names = self.names_beside(name);
        self.dependencies.push(Dependency::FilesBeside(name.to_owned(), names.clone()));
        names
    }

    fn tiled_projects(&mut self, name: &str) -> Vec<String> {
        let (folder, _) = pattern::split(name);
        let names = self.projects_near(folder);
        self.dependencies.push(Dependency::TiledProjects(folder.to_owned(), names.clone()));
        names
    }
}

/// Gives a level the answers that it had when it was imported, which it asks for in the same order.
struct RecordedFiles<'a> {
    level: &'a LevelFile,
    inputs: &'a Recorder,
    shared: &'a SharedFiles,
    asked: usize,
}

impl<'a> RecordedFiles<'a> {
    fn next(&mut self) -> Option<&'a Dependency> {
        self.asked += 1;
        self.level.dependencies.get(self.asked - 1)
    }
}

impl Files for RecordedFiles<'_> {
    fn name(&self, from: &str, written: &str) -> Result<String, Diagnostic> {
        levels::linked_name(from, written)
    }

    fn read(&mut self, name: &str) -> Result<Arc<[u8]>, Diagnostic> {
        let content =
            self.level.paths.get(name).and_then(|path| self.shared.read(self.inputs, path).ok());
        match (self.next(), content) {
            (Some(Dependency::Content(_, expected)), Some((digest, bytes)))
                if digest == *expected =>
            {
                Ok(bytes)
            }
            _ => Err(Diagnostic::error("unreadable", "this file has changed")),
        }
    }

    fn picture_size(&mut self, _: &str) -> Option<[u32; 2]> {
        match self.next() {
            Some(Dependency::PictureSize(_, size)) => *size,
            _ => None,
        }
    }

    fn siblings(&mut self, _: &str) -> Vec<String> {
        match self.next() {
            Some(Dependency::FilesBeside(_, names)) => names.clone(),
            _ => Vec::new(),
        }
    }

    fn tiled_projects(&mut self, _: &str) -> Vec<String> {
        match self.next() {
            Some(Dependency::TiledProjects(_, names)) => names.clone(),
            _ => Vec::new(),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with the lock")
}
