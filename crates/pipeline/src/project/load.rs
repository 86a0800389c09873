//! Finding the manifest, and the order in which a project is loaded.
//!
//! Loading goes on past every error that it can, and leaves out what was wrong, so that one run also
//! reports the errors of the later stages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;

use super::level_images::LevelImages;
use super::levels::Levels;
use super::style::StyleContext;
use super::tree::Tree;
use super::world_files::{self, FoundWorld};
use super::{
    Project, Settings, atlases, exports, files, material, previous_names, profile, sprites, worlds,
};
use crate::build::steps::imports::Importer;
use crate::disk;
use crate::inputs::Recorder;
use crate::manifest::document::{Diagnostics, Document, Location};
use crate::manifest::recovery;

pub const MANIFEST_NAME: &str = "assets.toml";

/// The `assets.toml` in `folder`, or in the nearest of its parents.
pub fn find_manifest(folder: &Path) -> Result<PathBuf, Diagnostic> {
    for ancestor in folder.ancestors() {
        let manifest = ancestor.join(MANIFEST_NAME);
        if manifest.is_file() {
            return Ok(manifest);
        }
    }
    let message = format!("there is no {MANIFEST_NAME} in {} or above it", folder.display());
    let hint = "run this in a project, or name one with `--manifest FILE`";
    Err(Diagnostic::error("no-manifest", message).hint(hint))
}

pub(super) fn read_manifest(path: &Path, inputs: &Recorder) -> Result<Document, Diagnostic> {
    let (_, bytes) = inputs.read_document(&inputs.resolve(path)).map_err(|cause| {
        let message = format!("cannot read {}: {cause}", path.display());
        let hint = format!("give the path of an {MANIFEST_NAME}");
        Diagnostic::error("no-manifest", message).hint(hint)
    })?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Document::new(name, &bytes)
}

impl Project {
    /// Loads as much of a project as is valid. `out` replaces the manifest's output folder.
    pub fn load(
        path: &Path,
        profile: &str,
        out: Option<&Path>,
        importer: &Importer<'_>,
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let document = match read_manifest(path, &importer.inputs) {
            Ok(document) => document,
            Err(error) => return (None, vec![error]),
        };
        let parsed = match document.parse() {
            Ok(parsed) => parsed,
            Err(errors) => return (None, errors),
        };
        let folder = disk::parent(path);
        let root = Location::root(&parsed);
        let mut diagnostics = Diagnostics::new(&document);
        let mut tree = Tree::new(folder, importer.inputs.clone());
        let manifest = recovery::read(&parsed, &mut diagnostics);

        let material = material::check(&manifest.material, &root.key("material"), &mut diagnostics);
        let profiles = profile::names(&manifest.profile).map(str::to_owned).collect();
        let profile =
            profile::check(profile, &manifest.profile, &root.key("profile"), &mut diagnostics);

        // Levels come before sprites, because the pictures that they place become sprites.
        let mut found_worlds =
            world_files::find(&manifest.world, &root.key("world"), &mut tree, &mut diagnostics);
        let tree = Mutex::new(tree);
        let take_levels =
            |(_, world): (_, &mut FoundWorld<'_>)| Levels::take(&mut world.files, &tree, importer);
        let mut world_levels: Vec<_> = found_worlds.par_iter_mut().map(take_levels).collect();
        let mut tree = tree.into_inner().expect("nothing panics with the lock");
        let mut level_images = LevelImages::default();
        for levels in &mut world_levels {
            diagnostics.list.append(&mut levels.diagnostics);
            for level in &mut levels.placed {
                level.images = level_images.add(level, &mut tree, importer, &mut diagnostics.list);
            }
        }

        let context =
            StyleContext { material: &material, atlases: &manifest.atlas, profile: &profile };
        let (catalogue, animated) = sprites::check(
            &manifest,
            &root,
            context,
            &level_images.list,
            &mut tree,
            importer,
            &mut diagnostics,
        );
        let atlases = atlases::check(&manifest, &catalogue, &profile, &root, &mut diagnostics);
        exports::check(&profile, &catalogue, &atlases, &root, &mut diagnostics);

        let files = files::find(&manifest.files, &root.key("files"), &mut tree, &mut diagnostics);

        let mut worlds = Vec::new();
        for ((name, found), levels) in found_worlds.into_iter().zip(world_levels) {
            // A pattern such as `{id}.json` may also match a tileset.
            if !(found.matches_pattern && found.files.is_empty() && levels.placed.is_empty()) {
                worlds.push(worlds::check(
                    name,
                    found,
                    levels.placed,
                    &catalogue,
                    &mut diagnostics,
                ));
            }
        }

        previous_names::check(&manifest, &root, &catalogue, &mut worlds, &mut diagnostics);

        let mut settings = Settings::new(&manifest.project, folder, &profile.name);
        // A `.` at the end of a path would keep its folder from being made.
        settings.out = out.unwrap_or(&settings.out).components().collect();
        if let Err(error) = check_output_folder(&settings.out, folder, &tree) {
            let location = root.key("project").key("out");
            if out.is_none() && location.is_written() {
                diagnostics.add(&location.span, error);
            } else {
                diagnostics.list.push(error);
            }
        }
        if let Some(lock) = &settings.layout_lock {
            // This records the links on the way to the lock as inputs.
            importer.inputs.resolve(&folder.join(&lock.name));
        }
        tree.record_roles();

        // Many maps may meet the same error in a tileset, and many worlds that in a pattern's table.
        let mut diagnostics = [diagnostics.list, tree.errors].concat();
        let mut seen = BTreeSet::new();
        diagnostics.retain(|diagnostic| seen.insert(diagnostic.to_string()));
        let project = Self {
            document,
            settings,
            profile,
            profiles,
            material,
            catalogue,
            atlases,
            files,
            worlds,
            animated,
        };
        (Some(project), diagnostics)
    }
}

/// The build deletes and replaces files in its output folder, so no source may be there.
fn check_output_folder(out: &Path, root: &Path, tree: &Tree) -> Result<(), Diagnostic> {
    let out = disk::resolve(out);
    let problem = if disk::resolve(root).starts_with(&out) {
        "holds the project itself".to_owned()
    } else if let Some(folder) = tree.sources_within(&out) {
        format!("holds sources, in `{folder}`")
    } else if out.ancestors().any(Path::is_file) {
        "is a file, or lies under one".to_owned()
    } else {
        return Ok(());
    };
    let message = format!("the output folder {} {problem}", out.display());
    let hint = "give the output a folder of its own, such as `build`";
    Err(Diagnostic::error("bad-output", message).hint(hint))
}
