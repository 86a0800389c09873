//! Tiled and LDtk files are imported as the project loads, because their pictures become sprites.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Catalogue;
use super::implicit::LevelImage;
use super::parts::Part;
use super::pattern::{self, join, split};
use super::tree::{SourceFile, Tree};
use crate::build::steps::imports::Importer;
use crate::build::steps::level_files::LevelFile;
use crate::cache::Digest;
use crate::import::art::ImageSize;
use crate::import::canonical;
use crate::import::level::summary::{LevelsSummary, PictureFile, PicturePart, Summary};
use crate::import::level::{self, FileLine, IDENTITY, Level, WorldMap};

/// A map or an LDtk project, in its place in a world.
pub struct PlacedLevel {
    pub source: LevelFile,
    pub offset: [f64; 2],
    /// For each of its [parts](Self::parts), the catalogue index of the sprite that shows it.
    pub sprites: Vec<Option<usize>>,
    /// The digest of those sprites' ids and pivots.
    pub sprites_digest: Digest,
}

impl PlacedLevel {
    fn new(source: LevelFile, offset: [f64; 2]) -> Self {
        Self { source, offset, sprites: Vec::new(), sprites_digest: Digest([0; 32]) }
    }

    fn summary(&self) -> &LevelsSummary {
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
}

/// The levels of one world.
pub struct Levels {
    placed: Vec<PlacedLevel>,
    /// Each different picture that they use.
    pub images: Vec<LevelImage>,
    /// For each level's parts, their indices in `images`. None if the picture cannot be read.
    image_indices: Vec<Vec<Option<usize>>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A picture file that levels use.
struct UsedFile {
    file: SourceFile,
    size: ImageSize,
    /// The index in [`Levels::images`] of each area and colour key seen so far.
    indices: FxHashMap<([u32; 4], Option<[u8; 3]>), usize>,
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
            if !level.summary().has_objects {
                diagnostics.push(no_objects(&name));
            }
            placed.push(level);
        }
        diagnostics.extend(duplicate_id_errors(&placed, importer));

        let mut levels =
            Self { placed, images: Vec::new(), image_indices: Vec::new(), diagnostics };
        levels.find_pictures(tree, importer);
        // Many maps may meet the same error in a tileset.
        let mut seen = BTreeSet::new();
        levels.diagnostics.retain(|diagnostic| seen.insert(diagnostic.to_string()));
        levels
    }

    fn find_pictures(&mut self, tree: &Mutex<Tree>, importer: &Importer<'_>) {
        // A file that cannot be read is None, so that it is reported once.
        let mut files: FxHashMap<&str, Option<UsedFile>> = FxHashMap::default();
        for level in &self.placed {
            let mut indices = Vec::new();
            for picture in &level.summary().pictures {
                let used = files.entry(&picture.name).or_insert_with(|| {
                    match UsedFile::open(picture, tree, importer) {
                        Ok(used) => Some(used),
                        Err(error) => {
                            self.diagnostics.push(error);
                            None
                        }
                    }
                });
                for part in &picture.parts {
                    indices.push(used.as_mut().map(|used| used.index_of(part, &mut self.images)));
                }
            }
            self.image_indices.push(indices);
        }
    }

    /// Gives each level the sprites that show its pictures.
    pub fn with_sprites(mut self, catalogue: &Catalogue) -> Vec<PlacedLevel> {
        let sprites = Vec::from_iter(self.images.iter().map(|image| catalogue.sprite_for(image)));
        self.placed.par_iter_mut().zip(self.image_indices).for_each(|(level, images)| {
            level.sprites = images.into_iter().map(|image| sprites[image?]).collect();
            let mut bytes = Vec::new();
            for index in &level.sprites {
                let sprite = index.map(|index| &catalogue.sprites[index]);
                let id_and_pivot = sprite.map(|sprite| (&sprite.id, sprite.style.pivot));
                bytes = postcard::to_extend(&id_and_pivot, bytes)
                    .expect("text and numbers can be serialised");
            }
            level.sprites_digest = Digest::of(&bytes);
        });
        self.placed
    }
}

impl UsedFile {
    fn open(
        picture: &PictureFile,
        tree: &Mutex<Tree>,
        importer: &Importer<'_>,
    ) -> Result<Self, Diagnostic> {
        let file = find_named_at(&picture.place, &picture.name, tree)?;
        let size = importer.size(&file)?;
        Ok(Self { file, size, indices: FxHashMap::default() })
    }

    /// Adds the part to `images`, if it is new.
    fn index_of(&mut self, part: &PicturePart, images: &mut Vec<LevelImage>) -> usize {
        *self.indices.entry((part.area, part.color_key)).or_insert_with(|| {
            images.push(level_image(&self.file, &self.size, part));
            images.len() - 1
        })
    }
}

fn level_image(file: &SourceFile, size: &ImageSize, picture: &PicturePart) -> LevelImage {
    let is_whole = picture.area == [0, 0, size.stored[0], size.stored[1]];
    let part = Part {
        frame: Some(0),
        area: if is_whole { None } else { Some(picture.area) },
        color_key: picture.color_key,
        has_guides: false,
        as_stored: size.is_transformed,
    };
    LevelImage { file: file.clone(), part, number: picture.number, pivot: picture.pivot }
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
        let empty = maps.iter().flatten().filter(|map| !map.summary().has_objects);
        if empty.count() == members.len() {
            diagnostics.push(no_objects(name));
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

fn no_objects(file: &str) -> Diagnostic {
    let hint = "only object layers and entities are imported: add some, or leave the file out";
    Diagnostic::warning("empty-level", "this level gives no objects").in_file(file).hint(hint)
}

/// For each level, the first object whose id an earlier one has.
fn duplicate_id_errors(placed: &[PlacedLevel], importer: &Importer<'_>) -> Vec<Diagnostic> {
    let mut files_by_identity = FxHashMap::<&str, usize>::default();
    for identity in placed.iter().flat_map(|level| &level.summary().identities) {
        *files_by_identity.entry(identity).or_default() += 1;
    }
    // Only these need to be parsed.
    let may_repeat = |level: &&PlacedLevel| {
        let summary = level.summary();
        summary.has_repeated_ids
            || summary.identities.iter().any(|identity| files_by_identity[&**identity] > 1)
    };
    let levels: Vec<Level> =
        placed.iter().filter(may_repeat).flat_map(|level| importer.levels(&level.source)).collect();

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
