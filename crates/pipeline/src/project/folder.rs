//! The listing of one folder.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index;

use super::SourceFile;
use super::name_index::NameIndex;
use super::pattern::join;
use crate::disk::ledger::{self, Ledger};
use crate::import::canonical;
use crate::inputs::Recorder;

pub struct Entry {
    lowercase: String,
    pub name: String,
    pub on_disk: OsString,
    pub is_folder: bool,
}

pub struct Folder {
    pub name: String,
    /// With symbolic links resolved.
    pub path: PathBuf,
    /// Sorted by lower-case name.
    pub entries: Vec<Entry>,
    pub holds_sources: AtomicBool,
    pub is_searched: AtomicBool,
    pub is_skipped: AtomicBool,
    /// The entries' names, for spelling hints.
    pub spellings: OnceLock<NameIndex>,
}

impl Folder {
    /// Lists a folder. One that cannot be listed is empty, and comes with an error.
    pub fn read(name: String, path: PathBuf, inputs: &Recorder) -> (Self, Option<Diagnostic>) {
        let mut entries = Vec::new();
        let add = |on_disk: OsString, is_folder| {
            let name = canonical(&on_disk.to_string_lossy()).into_owned();
            entries.push(Entry { lowercase: name.to_lowercase(), name, on_disk, is_folder });
        };
        let error = inputs.list(&path, add).err().map(|cause| {
            Diagnostic::error("unreadable", format!("cannot list this folder: {cause}"))
                .in_file(&name)
                .hint("check its permissions")
        });
        entries
            .sort_unstable_by(|a, b| (&a.lowercase, &a.on_disk).cmp(&(&b.lowercase, &b.on_disk)));
        let folder = Self {
            name,
            path,
            entries,
            holds_sources: false.into(),
            is_searched: false.into(),
            is_skipped: false.into(),
            spellings: OnceLock::new(),
        };
        (folder, error)
    }

    /// The entries that have this name, in any letter case.
    pub fn entries_named(&self, name: &str) -> &[Entry] {
        let lowercase = name.to_lowercase();
        let rest =
            &self.entries[self.entries.partition_point(|entry| entry.lowercase < lowercase)..];
        &rest[..rest.iter().take_while(|entry| entry.lowercase == lowercase).count()]
    }

    /// At least the entries whose names start like this, in any letter case.
    pub fn starting_with(&self, start: &str) -> &[Entry] {
        // Some other letters have another lower case at the end of a word.
        let start =
            start.split(|c: char| !c.is_ascii()).next().unwrap_or_default().to_ascii_lowercase();
        let rest = &self.entries[self.entries.partition_point(|entry| entry.lowercase < start)..];
        &rest[..rest.partition_point(|entry| entry.lowercase.starts_with(&start))]
    }

    pub fn file(&self, entry: &Entry) -> SourceFile {
        // `Path::join` would allocate twice.
        let mut path =
            PathBuf::with_capacity(self.path.as_os_str().len() + 1 + entry.on_disk.len());
        path.extend([self.path.as_os_str(), &entry.on_disk]);
        SourceFile { name: join(&self.name, &entry.name), path }
    }

    /// The files that a build wrote here, if this is the output of any.
    pub fn output_files(&self, inputs: &Recorder) -> Option<Ledger> {
        let read = |name| inputs.read_document(&self.path.join(name)).ok().map(|(_, bytes)| bytes);
        if !self.entries_named(ledger::FILE_NAME).is_empty() {
            Some(Ledger::parse(&read(ledger::FILE_NAME).unwrap_or_default()))
        } else if !self.entries_named(index::FILE_NAME).is_empty() {
            Ledger::from_index_json(&read(index::FILE_NAME)?)
        } else {
            None
        }
    }
}
