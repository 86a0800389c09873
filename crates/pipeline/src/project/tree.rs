//! The project's folders, each listed once.
//!
//! Files are found in listings, never by asking the system for a path. That makes letter case and
//! Unicode composition mean the same on every file system.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index;
use rustc_hash::FxHashMap;

use super::name_index::NameIndex;
use super::pattern::{join, same_but_for_extension, split};
use crate::disk;
use crate::disk::ledger::{self, Ledger};
use crate::hints::nearest;
use crate::import::canonical;
use crate::inputs::{FolderRole, Recorder};

const MAX_FOLDER_DEPTH: usize = 256;
/// A few links to links give a folder more names than could ever be listed.
const MAX_NAMES: usize = 1000;

#[derive(Clone)]
pub struct SourceFile {
    /// Relative to the manifest, in canonical spelling.
    pub name: String,
    pub path: PathBuf,
}

impl SourceFile {
    pub fn unreadable(&self, error: &io::Error) -> Diagnostic {
        let error = Diagnostic::error("unreadable", format!("cannot read this file: {error}"));
        error.in_file(&self.name).hint("check that it is there and may be read")
    }
}

/// Why a path was not found.
pub enum Miss {
    /// It exists with other letter case, spelt like this.
    WrongCase(String),
    Absent,
}

struct Entry {
    folded: String,
    name: String,
    on_disk: OsString,
    is_folder: bool,
}

struct Folder {
    name: String,
    /// With symbolic links resolved.
    path: PathBuf,
    /// Sorted by folded name.
    entries: Vec<Entry>,
    holds_sources: AtomicBool,
    is_searched: AtomicBool,
    is_passed_over: AtomicBool,
    /// For hints.
    spellings: OnceLock<NameIndex>,
}

impl Folder {
    fn like(&self, name: &str) -> &[Entry] {
        let folded = name.to_lowercase();
        let rest = &self.entries[self.entries.partition_point(|entry| entry.folded < folded)..];
        &rest[..rest.iter().take_while(|entry| entry.folded == folded).count()]
    }

    /// At least the entries whose names start like this, in any letter case.
    fn starting_with(&self, start: &str) -> &[Entry] {
        // Some other letters have another lower case at the end of a word.
        let start =
            start.split(|c: char| !c.is_ascii()).next().unwrap_or_default().to_ascii_lowercase();
        let rest = &self.entries[self.entries.partition_point(|entry| entry.folded < start)..];
        &rest[..rest.partition_point(|entry| entry.folded.starts_with(&start))]
    }

    fn file(&self, entry: &Entry) -> SourceFile {
        // `Path::join` would allocate twice.
        let mut path =
            PathBuf::with_capacity(self.path.as_os_str().len() + 1 + entry.on_disk.len());
        path.extend([self.path.as_os_str(), &entry.on_disk]);
        SourceFile { name: join(&self.name, &entry.name), path }
    }

    /// The files that a build wrote here, if this is the output of any.
    fn output_files(&self, inputs: &Recorder) -> Option<Ledger> {
        let read = |name| inputs.read_document(&self.path.join(name)).ok().map(|(_, bytes)| bytes);
        if !self.like(ledger::FILE_NAME).is_empty() {
            Some(Ledger::parse(&read(ledger::FILE_NAME).unwrap_or_default()))
        } else if !self.like(index::FILE_NAME).is_empty() {
            Ledger::from_index_json(&read(index::FILE_NAME)?)
        } else {
            None
        }
    }
}

pub struct Tree {
    root: PathBuf,
    folders: FxHashMap<String, Arc<Folder>>,
    /// How many names each real folder has been listed by.
    name_counts: FxHashMap<PathBuf, usize>,
    /// The entries that paths were followed through, or would have been if they were folders.
    followed: BTreeSet<PathBuf>,
    /// Whether a search has passed a limit. No other then goes into a folder.
    is_too_large: bool,
    /// Folders that could not be listed.
    pub errors: Vec<Diagnostic>,
    /// Files in output folders that no build wrote.
    pub strays: BTreeSet<String>,
    /// The hint that was found for each pattern that matches nothing.
    pub respelt_patterns: FxHashMap<String, Option<String>>,
    inputs: Arc<Recorder>,
}

impl Tree {
    pub fn new(root: &Path, inputs: Arc<Recorder>) -> Self {
        Self {
            root: root.to_owned(),
            folders: FxHashMap::default(),
            name_counts: FxHashMap::default(),
            followed: BTreeSet::new(),
            is_too_large: false,
            errors: Vec::new(),
            strays: BTreeSet::new(),
            respelt_patterns: FxHashMap::default(),
            inputs,
        }
    }

    /// Finds a file. One that a pattern names may have its extension in any case.
    pub fn find(&mut self, path: &str, from_pattern: bool) -> Result<SourceFile, Miss> {
        let (folder, name) = split(path);
        let folder = self.folder(folder)?;
        folder.is_searched.store(true, Relaxed);
        let mut files = folder.like(name).iter().filter(|entry| !entry.is_folder);
        let exact = files.clone().find(|entry| entry.name == name);
        let loose = || {
            files.clone().find(|entry| from_pattern && same_but_for_extension(&entry.name, name))
        };
        let found = exact.or_else(loose).filter(|_| folder.name == split(path).0);
        match (found, files.next()) {
            (Some(entry), _) => {
                folder.holds_sources.store(true, Relaxed);
                Ok(folder.file(entry))
            }
            (None, Some(entry)) => Err(Miss::WrongCase(join(&folder.name, &entry.name))),
            (None, None) => Err(Miss::Absent),
        }
    }

    /// The files under a folder, to `depth` levels, but not hidden, temporary or generated ones.
    /// It may leave out those whose paths within the folder do not `start` like this.
    pub fn walk(&mut self, name: &str, start: &str, depth: usize) -> Result<Vec<SourceFile>, Miss> {
        let folder = self.folder(name)?;
        if folder.name != name {
            return Err(Miss::WrongCase(folder.name.clone()));
        }
        let mut files = Vec::new();
        self.collect(&mut vec![folder], start, depth, &mut files);
        Ok(files)
    }

    fn collect(
        &mut self,
        trail: &mut Vec<Arc<Folder>>,
        start: &str,
        depth: usize,
        files: &mut Vec<SourceFile>,
    ) {
        let folder = trail[trail.len() - 1].clone();
        folder.is_searched.store(true, Relaxed);
        let is_litter =
            |name: &str| name.starts_with('.') || name.starts_with("~$") || name.ends_with('~');
        for entry in folder.starting_with(start).iter().filter(|entry| !is_litter(&entry.name)) {
            if !entry.is_folder {
                files.push(folder.file(entry));
            } else if trail.len() < depth && !self.is_too_large {
                let inner =
                    self.list(join(&folder.name, &entry.name), &folder.path.join(&entry.on_disk));
                let is_loop = trail.iter().any(|outer| outer.path.starts_with(&inner.path));
                let written = inner.output_files(&self.inputs);
                if let Some(written) = &written {
                    let strays = inner.entries.iter().filter(|entry| {
                        !entry.is_folder
                            && !is_litter(&entry.name)
                            && !written.files.contains_key(&entry.name)
                    });
                    self.strays.extend(strays.map(|entry| inner.file(entry).name));
                }
                // Caches are tagged, and so is Cargo's `target`.
                inner
                    .is_passed_over
                    .store(written.is_some() || !inner.like("CACHEDIR.TAG").is_empty(), Relaxed);
                if !is_loop
                    && !inner.is_passed_over.load(Relaxed)
                    && self.may_enter(&inner, trail.len())
                {
                    trail.push(inner);
                    self.collect(trail, "", depth, files);
                    trail.pop();
                }
            }
        }
    }

    fn may_enter(&mut self, folder: &Folder, depth: usize) -> bool {
        let message = match self.name_counts[&folder.path] {
            _ if depth > MAX_FOLDER_DEPTH => "this folder is nested past the limit of 256",
            MAX_NAMES.. => "links lead to this folder in 1,000 ways, which is the limit",
            _ => return true,
        };
        let error = Diagnostic::error("too-many-folders", message).in_file(&folder.name);
        self.errors.push(
            error.hint("remove the links or folders that lead here, or search a narrower pattern"),
        );
        self.is_too_large = true;
        false
    }

    /// Notes that a file from [`Self::walk`] is a source.
    pub fn mark(&self, file: &SourceFile) {
        self.folders
            .get(split(&file.name).0)
            .inspect(|folder| folder.holds_sources.store(true, Relaxed));
    }

    /// Tells the record of inputs what each folder was listed for.
    pub fn record_roles(&self) {
        for folder in self.folders.values() {
            let role = if folder.is_searched.load(Relaxed) {
                FolderRole::Searched
            } else if folder.is_passed_over.load(Relaxed) {
                FolderRole::Skipped
            } else {
                FolderRole::OnTheWay
            };
            self.inputs.set_role(&folder.path, role);
        }
        self.inputs.forget_unused_links(&self.followed);
    }

    /// A folder within `outer` that holds sources.
    pub fn sources_within(&self, outer: &Path) -> Option<&str> {
        let within = self
            .folders
            .values()
            .filter(|folder| folder.holds_sources.load(Relaxed) && folder.path.starts_with(outer));
        within.map(|folder| &*folder.name).min()
    }

    /// An absent path with its first wrong part respelt as something that exists.
    pub fn respell(&mut self, path: &str) -> Option<String> {
        let (parent, name) = split(Some(path).filter(|path| !is_too_deep(path))?);
        match self.folder(parent) {
            Ok(folder) => {
                let names = || NameIndex::new(folder.entries.iter().map(|entry| &entry.name));
                let near = folder.spellings.get_or_init(names).near(name);
                Some(join(&folder.name, nearest(name, near)?))
            }
            Err(_) => Some(join(&self.respell(parent)?, name)),
        }
    }

    /// The folder of this name, or else of this name in other letter case.
    fn folder(&mut self, name: &str) -> Result<Arc<Folder>, Miss> {
        if let Some(folder) = self.folders.get(name) {
            return Ok(folder.clone());
        }
        let (parent, last) =
            split(Some(name).filter(|name| !is_too_deep(name)).ok_or(Miss::Absent)?);
        if matches!(last, "" | "..") {
            return Ok(self.list(name.to_owned(), &self.root.join(name)));
        }
        let parent = self.folder(parent)?;
        self.followed
            .extend(parent.like(last).iter().map(|entry| parent.path.join(&entry.on_disk)));
        let folders = parent.like(last).iter().filter(|entry| entry.is_folder);
        let entry = folders.min_by_key(|entry| entry.name != last).ok_or(Miss::Absent)?;
        Ok(self.list(join(&parent.name, &entry.name), &parent.path.join(&entry.on_disk)))
    }

    fn list(&mut self, name: String, path: &Path) -> Arc<Folder> {
        let path = disk::follow_links(path);
        if let Some(folder) = self.folders.get(&name).filter(|folder| folder.path == path) {
            return folder.clone();
        }
        *self.name_counts.entry(path.clone()).or_default() += 1;
        let mut entries = Vec::new();
        let add = |on_disk: OsString, is_folder| {
            let name = canonical(&on_disk.to_string_lossy()).into_owned();
            entries.push(Entry { folded: name.to_lowercase(), name, on_disk, is_folder });
        };
        if let Err(error) = self.inputs.list(&path, add) {
            let error =
                Diagnostic::error("unreadable", format!("cannot list this folder: {error}"));
            self.errors.push(error.in_file(&name).hint("check its permissions"));
        }
        entries.sort_unstable_by(|a, b| (&a.folded, &a.on_disk).cmp(&(&b.folded, &b.on_disk)));
        let folder = Arc::new(Folder {
            name: name.clone(),
            path,
            entries,
            holds_sources: false.into(),
            is_searched: false.into(),
            is_passed_over: false.into(),
            spellings: OnceLock::new(),
        });
        self.folders.insert(name, folder.clone());
        folder
    }
}

fn is_too_deep(path: &str) -> bool {
    path.matches('/').count() > 2 * MAX_FOLDER_DEPTH
}

impl Miss {
    /// The error for a manifest that names `path`, which is not there. `respelt` is asked for a
    /// likely spelling, and `otherwise` is the hint when there is none.
    pub fn explain(
        self,
        path: &str,
        respelt: impl FnOnce() -> Option<String>,
        otherwise: &str,
    ) -> Diagnostic {
        match self {
            Self::WrongCase(right) => {
                let message = format!(
                    "`{path}` is in the wrong letter case, which only some systems forgive"
                );
                Diagnostic::error("wrong-case", message).hint(format!("it is spelt `{right}`"))
            }
            Self::Absent => Diagnostic::error("missing-file", format!("`{path}` does not exist"))
                .hint(respelt().map_or_else(
                    || otherwise.to_owned(),
                    |right| format!("did you mean `{right}`?"),
                )),
        }
    }
}
