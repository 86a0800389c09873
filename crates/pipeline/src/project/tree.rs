//! The project's folders, each listed once.
//!
//! Files are found in listings, never by asking the system for a path. That makes letter case and
//! Unicode composition mean the same on every file system.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::folder::{Entry, Folder};
use super::name_index::NameIndex;
use super::pattern::{eq_ignoring_extension_case, join, split};
use crate::disk;
use crate::hints::nearest;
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
        let message = format!("cannot read this file: {error}");
        Diagnostic::error("unreadable", message)
            .in_file(&self.name)
            .hint("check that it is there and may be read")
    }
}

/// Why a path was not found.
pub enum NotFound {
    /// It exists with other letter case, spelt like this.
    WrongCase(String),
    Absent,
}

enum Listing {
    Known(Arc<Folder>),
    /// With the error, if it could not be listed.
    New(Arc<Folder>, Option<Diagnostic>),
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
    pub(super) files_in_output: BTreeSet<String>,
    /// The hint that was found for each pattern that matches nothing.
    pub(super) spelling_hints: FxHashMap<String, Option<String>>,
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
            files_in_output: BTreeSet::new(),
            spelling_hints: FxHashMap::default(),
            inputs,
        }
    }

    /// Finds a file. One that a pattern names may have its extension in any case.
    pub fn find(&mut self, path: &str, from_pattern: bool) -> Result<SourceFile, NotFound> {
        let (folder_name, name) = split(path);
        let folder = self.folder(folder_name)?;
        folder.is_searched.store(true, Relaxed);
        let files = || folder.entries_named(name).iter().filter(|entry| !entry.is_folder);
        let mut found = files().find(|entry| entry.name == name);
        if found.is_none() && from_pattern {
            found = files().find(|entry| eq_ignoring_extension_case(&entry.name, name));
        }
        if let Some(entry) = found
            && folder.name == folder_name
        {
            folder.holds_sources.store(true, Relaxed);
            return Ok(folder.file(entry));
        }
        match files().next() {
            Some(entry) => Err(NotFound::WrongCase(join(&folder.name, &entry.name))),
            None => Err(NotFound::Absent),
        }
    }

    /// Finds a file that must exist. `hint` is for when no file has a similar name.
    pub(super) fn require(&mut self, path: &str, hint: &str) -> Result<SourceFile, Diagnostic> {
        let found = self.find(path, false);
        found.map_err(|not_found| not_found.into_error(path, || self.suggest_spelling(path), hint))
    }

    /// The files under a folder, `depth` folders deep, but not hidden, temporary or generated ones.
    /// It may leave out those whose paths within the folder do not `start` like this.
    pub fn walk(
        &mut self,
        name: &str,
        start: &str,
        depth: usize,
    ) -> Result<Vec<SourceFile>, NotFound> {
        let folder = self.folder(name)?;
        if folder.name != name {
            return Err(NotFound::WrongCase(folder.name.clone()));
        }
        let mut files = Vec::new();
        self.collect(&mut vec![folder], start, depth, &mut files);
        Ok(files)
    }

    fn collect(
        &mut self,
        ancestors: &mut Vec<Arc<Folder>>,
        start: &str,
        depth: usize,
        files: &mut Vec<SourceFile>,
    ) {
        let folder = ancestors[ancestors.len() - 1].clone();
        folder.is_searched.store(true, Relaxed);
        let mut entries = Vec::from_iter(folder.starting_with(start));
        entries.retain(|entry| !is_hidden_or_temporary(&entry.name));
        let mut listings = Vec::new();
        if ancestors.len() < depth && !self.is_too_large {
            let subfolders = Vec::from_iter(entries.iter().filter(|entry| entry.is_folder));
            let read = |entry: &&Entry| {
                self.read(join(&folder.name, &entry.name), &folder.path.join(&entry.on_disk))
            };
            listings = subfolders.into_par_iter().map(read).collect();
        }
        let mut listings = listings.into_iter();
        for entry in entries {
            if !entry.is_folder {
                files.push(folder.file(entry));
            } else if let Some(listing) = listings.next()
                && !self.is_too_large
            {
                let inner = self.keep(listing);
                let is_loop = ancestors.iter().any(|outer| outer.path.starts_with(&inner.path));
                let is_generated = self.check_generated(&inner);
                inner.is_skipped.store(is_generated, Relaxed);
                if !is_loop && !is_generated && self.may_enter(&inner, ancestors.len()) {
                    ancestors.push(inner);
                    self.collect(ancestors, "", depth, files);
                    ancestors.pop();
                }
            }
        }
    }

    /// Whether a folder is a build's output or a cache. Notes the files in an output that no build wrote.
    fn check_generated(&mut self, folder: &Folder) -> bool {
        let Some(written) = folder.output_files(&self.inputs) else {
            // Caches are tagged, and so is Cargo's `target`.
            return !folder.entries_named("CACHEDIR.TAG").is_empty();
        };
        for entry in &folder.entries {
            if !entry.is_folder
                && !is_hidden_or_temporary(&entry.name)
                && !written.files.contains_key(&entry.name)
            {
                self.files_in_output.insert(join(&folder.name, &entry.name));
            }
        }
        true
    }

    fn may_enter(&mut self, folder: &Folder, depth: usize) -> bool {
        let message = if depth > MAX_FOLDER_DEPTH {
            "this folder is nested past the limit of 256"
        } else if self.name_counts[&folder.path] >= MAX_NAMES {
            "links lead to this folder in 1,000 ways, which is the limit"
        } else {
            return true;
        };
        let hint = "remove the links or folders that lead here, or search a narrower pattern";
        self.errors
            .push(Diagnostic::error("too-many-folders", message).in_file(&folder.name).hint(hint));
        self.is_too_large = true;
        false
    }

    /// Notes that a file from [`Self::walk`] is a source.
    pub(super) fn mark_as_source(&self, file: &SourceFile) {
        let (folder_name, _) = split(&file.name);
        if let Some(folder) = self.folders.get(folder_name) {
            folder.holds_sources.store(true, Relaxed);
        }
    }

    /// Tells the record of inputs what each folder was listed for.
    pub(super) fn record_roles(&self) {
        for folder in self.folders.values() {
            let role = if folder.is_searched.load(Relaxed) {
                FolderRole::Searched
            } else if folder.is_skipped.load(Relaxed) {
                FolderRole::Skipped
            } else {
                FolderRole::OnTheWay
            };
            self.inputs.set_role(&folder.path, role);
        }
        self.inputs.forget_unused_links(&self.followed);
    }

    /// A folder within `outer` that holds sources.
    pub(super) fn sources_within(&self, outer: &Path) -> Option<&str> {
        let within = self
            .folders
            .values()
            .filter(|folder| folder.holds_sources.load(Relaxed) && folder.path.starts_with(outer));
        within.map(|folder| &*folder.name).min()
    }

    /// An absent path with its first wrong part corrected to something that exists.
    pub(super) fn suggest_spelling(&mut self, path: &str) -> Option<String> {
        if is_too_deep(path) {
            return None;
        }
        let (parent, name) = split(path);
        match self.folder(parent) {
            Ok(folder) => {
                let names = || NameIndex::new(folder.entries.iter().map(|entry| &entry.name));
                let near = folder.spellings.get_or_init(names).near(name);
                Some(join(&folder.name, nearest(name, near)?))
            }
            Err(_) => Some(join(&self.suggest_spelling(parent)?, name)),
        }
    }

    /// The folder of this name, or else of this name in other letter case.
    fn folder(&mut self, name: &str) -> Result<Arc<Folder>, NotFound> {
        if let Some(folder) = self.folders.get(name) {
            return Ok(folder.clone());
        }
        if is_too_deep(name) {
            return Err(NotFound::Absent);
        }
        let (parent, last) = split(name);
        if matches!(last, "" | "..") {
            return Ok(self.list(name.to_owned(), &self.root.join(name)));
        }
        let parent = self.folder(parent)?;
        self.followed.extend(
            parent.entries_named(last).iter().map(|entry| parent.path.join(&entry.on_disk)),
        );
        let folders = parent.entries_named(last).iter().filter(|entry| entry.is_folder);
        let entry = folders.min_by_key(|entry| entry.name != last).ok_or(NotFound::Absent)?;
        Ok(self.list(join(&parent.name, &entry.name), &parent.path.join(&entry.on_disk)))
    }

    fn list(&mut self, name: String, path: &Path) -> Arc<Folder> {
        self.keep(self.read(name, path))
    }

    fn keep(&mut self, listing: Listing) -> Arc<Folder> {
        match listing {
            Listing::Known(folder) => folder,
            Listing::New(folder, error) => {
                *self.name_counts.entry(folder.path.clone()).or_default() += 1;
                self.errors.extend(error);
                self.folders.insert(folder.name.clone(), folder.clone());
                folder
            }
        }
    }

    fn read(&self, name: String, path: &Path) -> Listing {
        let path = disk::follow_links(path);
        if let Some(folder) = self.folders.get(&name).filter(|folder| folder.path == path) {
            return Listing::Known(folder.clone());
        }
        let (folder, error) = Folder::read(name, path, &self.inputs);
        Listing::New(folder.into(), error)
    }
}

fn is_hidden_or_temporary(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name.ends_with('~')
}

fn is_too_deep(path: &str) -> bool {
    path.matches('/').count() > 2 * MAX_FOLDER_DEPTH
}

impl NotFound {
    /// The error for a manifest that names `path`, which is not there. `suggest` is asked for a
    /// likely spelling, and `fallback_hint` is used when there is none.
    pub(super) fn into_error(
        self,
        path: &str,
        suggest: impl FnOnce() -> Option<String>,
        fallback_hint: &str,
    ) -> Diagnostic {
        match self {
            Self::WrongCase(spelling) => {
                let message = format!(
                    "`{path}` is in the wrong letter case, which only some systems forgive"
                );
                Diagnostic::error("wrong-case", message).hint(format!("it is spelt `{spelling}`"))
            }
            Self::Absent => {
                let hint = match suggest() {
                    Some(spelling) => format!("did you mean `{spelling}`?"),
                    None => fallback_hint.to_owned(),
                };
                Diagnostic::error("missing-file", format!("`{path}` does not exist")).hint(hint)
            }
        }
    }
}
