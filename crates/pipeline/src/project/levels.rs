//! Tiled and LDtk files are imported as the project loads, because their pictures become sprites.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{self, join, split};
use super::tree::{SourceFile, Tree};
use super::{Catalogue, Project, World};
use crate::build::steps::imports::Importer;
use crate::build::steps::level_files::LevelFile;
use crate::cache::Digest;
use crate::import::canonical;
use crate::import::level::summary::{LevelsSummary, PictureFile, PicturePart, Summary};
use crate::import::level::{self, FileLine, IDENTITY, Level, Warning, WorldMap};

/// A map or an LDtk project, in its place in a world.
pub struct PlacedLevel {
    pub source: LevelFile,
    pub offset: [f64; 2],
    /// For each of its [parts](Self::parts), its index among the project's level images.
    pub(super) images: Vec<Option<usize>>,
    /// For each of those, the catalogue index of the sprite that shows it.
    pub sprites: Vec<Option<usize>>,
    /// The digest of those sprites' ids and pivots.
    pub sprites_digest: Digest,
}

impl PlacedLevel {
    fn new(source: LevelFile, offset: [f64; 2]) -> Self {
        Self {
            source,
            offset,
            images: Vec::new(),
            sprites: Vec::new(),
            sprites_digest: Digest([0; 32]),
        }
    }

    pub fn summary(&self) -> &LevelsSummary {
        match &self.source.summary {
            Summary::Levels(summary) => summary,
            _ => unreachable!("only levels are placed"),
        }
    }

    /// Each different part of a picture that it uses.
    pub fn parts(&self) -> impl Iterator<Item = (&PictureFile, &PicturePart)> {
        self.summary()
            .pictures
            .iter()
            .flat_map(|file| file.parts.iter().map(move |part| (file, part)))
    }

    /// Looks up the sprites that show its pictures.
    pub(super) fn find_sprites(&mut self, catalogue: &Catalogue) {
        self.sprites = self.images.iter().map(|&image| catalogue.sprite_for(image?)).collect();
        let mut bytes = Vec::new();
        for index in &self.sprites {
            let sprite = index.map(|index| &catalogue.sprites[index]);
            let id_and_pivot = sprite.map(|sprite| (&sprite.id, sprite.style.pivot));
            bytes = postcard::to_extend(&id_and_pivot, bytes)
                .expect("text and numbers can be serialised");
        }
        self.sprites_digest = Digest::of(&bytes);
    }
}

impl Project {
    /// Imports the `saved` levels again, and returns their paths. Returns None if their changes
    /// affect anything else that was loaded, and the project must then be loaded again.
    pub(crate) fn replace_levels(
        &mut self,
        saved: &FxHashSet<OsString>,
        folder: &Path,
        importer: &Importer<'_>,
    ) -> Option<Vec<PathBuf>> {
        let tree = Mutex::new(Tree::new(folder, importer.inputs.clone()));
        let mut replaced = Vec::new();
        for World { levels, .. } in &mut self.worlds {
            let may_repeat = may_repeat_ids(levels);
            for (level, may_repeat) in levels.iter_mut().zip(may_repeat) {
                let old = &level.source;
                if !saved.contains(old.file.path.as_os_str()) {
                    continue;
                }
                match importer.level(&old.file, &tree) {
                    Ok(new) if new.loads_like(old) && !may_repeat => {
                        replaced.push(new.file.path.clone());
                        level.source = new;
                    }
                    _ => return None,
                }
            }
        }
        let levels = || self.worlds.iter().flat_map(|world| &world.levels);
        let is_included = |path: &PathBuf| levels().any(|level| level.source.depends_on(path));
        if replaced.iter().any(is_included) { None } else { Some(replaced) }
    }
}

/// The levels of one world.
pub struct Levels {
    pub placed: Vec<PlacedLevel>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Levels {
    /// Takes the level editors' files out of `files`, and imports them.
    pub fn take(files: &mut Vec<SourceFile>, tree: &Mutex<Tree>, importer: &Importer<'_>) -> Self {
        let import =
            |file: &SourceFile| level::may_be_level(&file.name).then(|| importer.level(file, tree));
        let imported: Vec<_> = files.par_iter().map(import).collect();
        let mut named_alone = BTreeMap::new();
        let mut worlds = Vec::new();
        let mut diagnostics = Vec::new();
        for (file, imported) in std::mem::take(files).into_iter().zip(imported) {
            match imported {
                None => files.push(file),
                Some(Err(error)) => diagnostics.push(error),
                Some(Ok(level)) => match level.summary {
                    Summary::Other => files.push(file),
                    Summary::Included => {}
                    Summary::TiledWorld(maps) => worlds.push((file.name, maps)),
                    Summary::Levels(_) => {
                        named_alone.insert(file.name, level);
                    }
                },
            }
        }

        // A map that is in a Tiled world stands where that puts it, even if it is also named alone.
        let mut placed =
            place_world_maps(&worlds, &mut named_alone, tree, importer, &mut diagnostics);
        for (name, source) in named_alone {
            let level = PlacedLevel::new(source, [0.0; 2]);
            if !level.summary().has_content {
                diagnostics.push(empty_level(&name));
            }
            placed.push(level);
        }
        diagnostics.extend(duplicate_id_errors(&placed, importer));
        let warnings = placed.iter().flat_map(|level| &level.summary().warnings);
        diagnostics.extend(warnings.map(Warning::diagnostic));
        Self { placed, diagnostics }
    }
}

/// The maps of some Tiled worlds, each once.
fn place_world_maps(
    worlds: &[(String, Vec<WorldMap>)],
    named_alone: &mut BTreeMap<String, LevelFile>,
    tree: &Mutex<Tree>,
    importer: &Importer<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<PlacedLevel> {
    let mut first_by_file = BTreeMap::<&str, &WorldMap>::new();
    let mut placed = Vec::new();
    for (name, members) in worlds {
        let mut new = Vec::new();
        for member in members {
            match first_by_file.entry(&member.file) {
                Entry::Vacant(entry) => {
                    entry.insert(member);
                    new.push((member, named_alone.remove(&member.file)));
                }
                Entry::Occupied(first) if first.get().offset == member.offset => {}
                Entry::Occupied(first) => {
                    let FileLine { file, line } = &first.get().place;
                    let message =
                        format!("`{}` already has a place, at {file}:{line}", member.file);
                    let hint = "a map can stand in a world once, so place a copy of it";
                    diagnostics.push(member.place.error(message, hint));
                }
            }
        }
        let maps: Vec<_> = new
            .into_par_iter()
            .map(|(map, imported)| place_map(map, imported, tree, importer))
            .collect();
        let empty = maps.iter().flatten().filter(|map| !map.summary().has_content);
        if empty.count() == members.len() {
            diagnostics.push(empty_level(name));
        }
        for map in maps {
            match map {
                Ok(map) => placed.push(map),
                Err(error) => diagnostics.push(error),
            }
        }
    }
    placed
}

/// Imports a map of a Tiled world, unless it is `imported` already.
fn place_map(
    map: &WorldMap,
    imported: Option<LevelFile>,
    tree: &Mutex<Tree>,
    importer: &Importer<'_>,
) -> Result<PlacedLevel, Diagnostic> {
    let source = match imported {
        Some(source) => source,
        None => importer.level(&find_named_at(&map.place, &map.file, tree)?, tree)?,
    };
    if !matches!(source.summary, Summary::Levels(_)) {
        let message = format!("`{}` is not a map", map.file);
        return Err(map.place.error(message, "list only maps in a world"));
    }
    Ok(PlacedLevel::new(source, map.offset))
}

fn empty_level(file: &str) -> Diagnostic {
    let hint = "paint some tiles or add some objects, or leave the file out";
    Diagnostic::warning("empty-level", "this level has no tiles, pictures or objects")
        .in_file(file)
        .hint(hint)
}

/// For each level, whether only parsing it can show that its objects' ids are its own.
fn may_repeat_ids(placed: &[PlacedLevel]) -> Vec<bool> {
    let mut files_by_identity = FxHashMap::<&str, usize>::default();
    for identity in placed.iter().flat_map(|level| &level.summary().identities) {
        *files_by_identity.entry(identity).or_default() += 1;
    }
    let may_repeat = |level: &PlacedLevel| {
        let summary = level.summary();
        summary.has_repeated_ids
            || summary.identities.iter().any(|identity| files_by_identity[&**identity] > 1)
    };
    placed.iter().map(may_repeat).collect()
}

/// For each level, the first object whose id an earlier one has.
fn duplicate_id_errors(placed: &[PlacedLevel], importer: &Importer<'_>) -> Vec<Diagnostic> {
    let mut levels = Vec::<Level>::new();
    for (level, may_repeat) in placed.iter().zip(may_repeat_ids(placed)) {
        if may_repeat {
            levels.extend(importer.levels(&level.source));
        }
    }

    let mut seen = BTreeMap::new();
    let mut errors = Vec::new();
    for level in &levels {
        for object in &level.objects {
            let Some(id) = &object.id else { continue };
            let Some((file, line)) = seen.insert((&level.identity, id), (&level.file, object.line))
            else {
                continue;
            };
            let hint = if *file == level.file {
                "cut one of them and paste it again in the editor, for a new id".to_owned()
            } else {
                format!(
                    "both files are known as `{}`: leave one out, or give it its own `{IDENTITY}`",
                    level.identity
                )
            };
            let message = format!("the id {id} is already used at {file}:{line}");
            let error = Diagnostic::error("duplicate-object-id", message).hint(hint);
            errors.push(error.in_file(&level.file).at_line(object.line));
            break;
        }
    }
    errors
}

/// Finds a file that a level names.
pub fn find(tree: &mut Tree, name: &str) -> Result<SourceFile, Diagnostic> {
    let hint = "put the file back, or choose it again in the editor";
    tree.require(name, hint)
}

fn find_named_at(
    line: &FileLine,
    name: &str,
    tree: &Mutex<Tree>,
) -> Result<SourceFile, Diagnostic> {
    let mut tree = tree.lock().expect("nothing panics with the lock");
    find(&mut tree, name).map_err(|error| line.locate(error))
}

/// The name of the file that the file `from` refers to as `written`.
pub fn linked_name(from: &str, written: &str) -> Result<String, Diagnostic> {
    let hint = "move the file into the project, and choose it again in the editor";
    // The path is checked alone first, because an absolute path no longer looks so once it is joined.
    pattern::normalise(written).map_err(|error| error.hint(hint))?;
    pattern::normalise(&join(split(from).0, &canonical(written)))
}
