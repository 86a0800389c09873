//! A build's output: a list of artifacts, and the index that names them.
//!
//! Budgets and publishing work on the list. Packaging, `diff` and the preview get the same list
//! back from the index, with `Index::files`.

pub mod artifact;
pub(super) mod budget;
pub(super) mod content;
pub(super) mod files;
pub(super) mod index;
mod lines;
pub mod lock;
pub mod names;
pub mod publish;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::OnceLock;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::{FILE_NAME, Index};

use self::artifact::{Artifact, Data, Role};
use crate::disk;
use crate::export::{self, Exporter, sidecars};
use crate::project::FileNames;

pub struct Output<'a> {
    /// All but the index, by their final names.
    pub artifacts: BTreeMap<String, Artifact<'a>>,
    file_names: FileNames,
    index: Index,
    /// Made when it is first asked for, so that pages can be on their way to disk meanwhile.
    index_file: OnceLock<Artifact<'a>>,
}

impl<'a> Output<'a> {
    pub fn new(index: Index, file_names: FileNames) -> Self {
        Self { artifacts: BTreeMap::new(), file_names, index, index_file: OnceLock::new() }
    }

    /// Gives an artifact its final name, and lists it in the index.
    pub fn add(&mut self, mut artifact: Artifact<'a>) {
        if self.is_hashed(&artifact) {
            artifact.name = names::with_hash(&artifact.name, artifact.data.digest());
        }
        index::list(&mut self.index, &artifact);
        self.artifacts.insert(artifact.name.clone(), artifact);
    }

    pub fn is_hashed(&self, artifact: &Artifact<'_>) -> bool {
        self.file_names == FileNames::Hashed && !artifact.role.has_fixed_name()
    }

    /// Runs an export on what has been added so far, and adds its files.
    pub fn export(&mut self, exporter: &Exporter, settings: export::Settings<'_>) {
        // Most engines know only one rate for an animation.
        let mut animations = self.index.animations.clone();
        for animation in animations.values_mut() {
            *animation = animation.with_constant_rate();
        }
        std::mem::swap(&mut self.index.animations, &mut animations);
        let files = (exporter.write)(&export::Input { index: &self.index, settings });
        self.index.animations = animations;

        self.index.exports.entry(exporter.key.to_owned()).or_default();
        for export::File { name, bytes } in files {
            self.add(Artifact {
                name,
                role: Role::Export { key: exporter.key },
                data: Data::in_memory(bytes),
            });
        }
    }

    /// Adds the copied files. They come last, since they alone can take another file's name.
    pub fn add_files(&mut self, files: Vec<Artifact<'a>>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        if files.is_empty() {
            return errors;
        }
        let mut taken = BTreeSet::from_iter(self.artifacts.keys().map(|name| name.to_lowercase()));
        taken.insert(FILE_NAME.to_owned());
        for artifact in files {
            if !self.is_hashed(&artifact)
                && taken.contains(&artifact.name)
                && let Data::Source { file, .. } = artifact.data
            {
                let message = format!("the output has another file named `{}`", artifact.name);
                let error = Diagnostic::error("duplicate-id", message).in_file(&file.name);
                errors.push(error.hint("rename this one, or give its rule a `prefix`"));
            } else {
                self.add(artifact);
            }
        }
        errors
    }

    /// Adds the sidecars that the exports need.
    pub fn add_sidecars(&mut self) {
        for (name, sidecar) in sidecars::of(&self.index) {
            let role = Role::Sidecar { export: sidecar.export };
            self.add(Artifact { name, role, data: Data::in_memory(sidecar.text.into_bytes()) });
        }
    }

    /// Takes in what Godot has added to the sidecars in `out`, so that publishing loses none of it.
    pub fn merge_sidecars(&mut self, out: &Path) {
        for (name, sidecar) in sidecars::of(&self.index) {
            if let Ok(Ok(found)) = disk::read(&out.join(&name)).map(String::from_utf8)
                && let Some(artifact) = self.artifacts.get_mut(&name)
            {
                artifact.data = Data::in_memory(sidecar.merge(&found).into_bytes());
            }
        }
    }

    pub fn index(&self) -> &Artifact<'a> {
        self.index_file.get_or_init(|| {
            let expected_size = 300 * self.index.sprites.len();
            let data = Data::in_memory(lines::to_lines(&self.index, 2, expected_size));
            Artifact { name: FILE_NAME.to_owned(), role: Role::Index, data }
        })
    }

    /// Every artifact, with the index last.
    pub fn all(&self) -> impl Iterator<Item = &Artifact<'a>> {
        self.artifacts.values().chain([self.index()])
    }
}
